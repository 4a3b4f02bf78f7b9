/** The temporary file for the undo blocks or the parity of the staged log at `stagedPath`. */
export const getStagedPath = (stagedPath: string, part: 'record' | 'parity'): string =>
  stagedPath.replace(/\.dshv-[^.]*\.tmp$/, `.${part}$&`);

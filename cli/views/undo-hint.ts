/** The line that tells the user how to undo the run with the id `runId`. */
export const formatUndoHint = (runId: string): string => `To undo: dsh-vacuum restore --run ${runId}`;

/** DSH's encoding of session and project directory names. */

const escapeCodeUnit = (codeUnit: string): string =>
  `~${codeUnit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
const escapeName = (text: string): string => text.replace(/[^A-Za-z0-9._-]/g, escapeCodeUnit);

export const encodeSessionDirectoryName = (id: string): string =>
  id === '.' || id === '..' ? id.replace(/\./g, escapeCodeUnit) : escapeName(id);

export const decodeSessionDirectoryName = (directoryName: string): string =>
  directoryName.replace(/~([0-9A-F]{4})/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));

/** Lossy: a session's real `cwd` is in its header. */
export function encodeProjectDirectoryName(cwd: string | undefined): string {
  if (cwd === undefined) return '_no-cwd';
  const name = escapeName(cwd.replace(/[/\\:]+/g, '-')).replace(/^-+/, '') || 'root';
  return `--${name.slice(0, 251)}--`;
}

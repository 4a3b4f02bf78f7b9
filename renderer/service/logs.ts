import type { LogRef } from '../../core/app/protocol/api.ts';

/** The same for every generation of a session. */
export const getSessionKey = (log: { home: string; id: string }): string => `${log.home}\n${log.id}`;

export const toLogRef = ({ home, path }: LogRef): LogRef => ({ home, path });

/** Windows' "Copy as path" puts the path in quotes. */
export const stripQuotes = (inputText: string): string => inputText.trim().replace(/^(["'])(.*)\1$/, '$2');

export const getLastPathSegment = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** Falls back to `id` for an untitled session, and to the file name for a stray file. */
export const getDisplayName = (log: { title?: string; id: string; path: string }): string =>
  log.title?.trim() || log.id || getLastPathSegment(log.path);

export const getProjectName = ({ cwd }: { cwd?: string }): string => (cwd ? getLastPathSegment(cwd) : '');

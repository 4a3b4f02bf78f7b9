/** Reads and writes session logs without core/, so that a bug in its reader cannot mask a bug in its writer. */
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { splitFrames } from './split-frames.js';

export { splitFrames };

/** A header, an event or a packed row. */
export type Row = Record<string, any>;

export type Container = 'zstd' | 'plain';

/** One checksummed frame, as DSH writes for each flush. */
export const compressFrame = (text: string | Buffer) =>
  zstdCompressSync(text, { params: { [constants.ZSTD_c_checksumFlag]: 1 } });

export const toLines = (rows: Row[], newline = '\n') =>
  rows.map((row) => JSON.stringify(row) + newline).join('');

export const parseLines = (text: string): Row[] =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const getContainer = (path: string): Container => (path.endsWith('.jsonl') ? 'plain' : 'zstd');

/** The decoded bytes of each frame. A plain log counts as one. */
export function readFrames(path: string): Buffer[] {
  const file = readFileSync(path);
  if (getContainer(path) === 'plain') return [file];
  // A copy, because each result is a view of a 16 KB buffer that would otherwise stay alive.
  return splitFrames(file).map((frame) => Buffer.from(zstdDecompressSync(frame)));
}

export const readText = (path: string) => Buffer.concat(readFrames(path)).toString();

/** Every row, the header first. */
export const readRows = (path: string) => parseLines(readText(path));

const escapeName = (name: string) =>
  name.replace(/[^\w.-]/g, (unit) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`);

function getProjectDirectoryName(cwd?: string) {
  if (cwd === undefined) return '_no-cwd';
  const name = escapeName(cwd.replace(/[/\\:]+/g, '-')).replace(/^-+/, '') || 'root';
  return `--${name.slice(0, 251)}--`;
}

/** The path at which DSH stores the log with this header. */
export function getLogPath(home: string, { id, cwd, version }: Row, container: Container = 'zstd') {
  const name = `session${version ? `.v${version}` : ''}.jsonl${container === 'zstd' ? '.zstd' : ''}`;
  return join(home, 'sessions', getProjectDirectoryName(cwd), escapeName(id), name);
}

/** Moves a file's times a day back, well past the live window. */
export function backdateFile(path: string) {
  const yesterday = Math.floor(Date.now() / 1000) - 86_400;
  utimesSync(path, yesterday, yesterday);
}

/** Writes a file with DSH's modes, already past the live window. */
export function writeBackdatedFile(path: string, bytes: string | Buffer, flag: 'w' | 'a' = 'w') {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, bytes, { mode: 0o600, flag });
  backdateFile(path);
}

export interface WriteOptions {
  container?: Container;
  /** A number, or a function called for each frame. Default 3. */
  rowsPerFrame?: number | (() => number);
  newline?: string;
}

function encodeRows(rows: Row[], { container = 'zstd', rowsPerFrame = 3, newline }: WriteOptions) {
  if (container === 'plain') return Buffer.from(toLines(rows, newline));
  const frames: Buffer[] = [];
  for (let from = 0; from < rows.length;) {
    const to = from + (typeof rowsPerFrame === 'number' ? rowsPerFrame : rowsPerFrame());
    frames.push(compressFrame(toLines(rows.slice(from, to), newline)));
    from = to;
  }
  return Buffer.concat(frames);
}

/** Writes a log at the path that its header (`rows[0]`, any version) determines, and returns the path. */
export function writeLog(home: string, [header, ...events]: Row[], options: WriteOptions = {}) {
  const path = getLogPath(home, header!, options.container);
  writeBackdatedFile(path, Buffer.concat([encodeRows([header!], options), encodeRows(events, options)]));
  return path;
}

export function appendRows(path: string, rows: Row[], options: WriteOptions = {}) {
  writeBackdatedFile(path, encodeRows(rows, { ...options, container: getContainer(path) }), 'a');
}

/** Reads the stored header, or reconstructs a missing one. */
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, posix, win32 } from 'node:path';
import { NEWLINE } from '../../../base/bytes/ascii.ts';
import { isCount, type JsonObject } from '../../../base/bytes/json.ts';
import {
  decodeSessionDirectoryName,
  encodeProjectDirectoryName,
} from '../../../dsh/format/directory-names.ts';
import { PACKED_LISTS } from '../../../dsh/format/events.ts';
import {
  assertKnownHeaderFields,
  createHeaderError,
  type Header,
  interpretHeader,
} from '../../../dsh/format/header.ts';
import { getFormat, parseGenerationName } from '../../../dsh/format/versions.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import { PLUGIN_ORIGINAL_SUFFIX } from '../../../dsh/home/plugin-files.ts';
import { FrameWalker } from '../../../dsh/log/frames.ts';
import { openLogFile } from '../../../dsh/log/log-file.ts';
import { readHeader } from '../../../dsh/log/read-header.ts';
import { FindingCollector } from '../model/finding-collector.ts';
import { CHUNK } from '../model/row.ts';
import { readLines } from './lines.ts';
import { type ReadableLog, readRangeText } from './readable-ranges.ts';
import type { HeaderOrigin } from '../model/rule.ts';

/** Enough to get past the events that open a session and into the first reply. */
const ROWS_TO_SAMPLE = 200;

export interface FoundHeader {
  readonly header: Header;
  readonly origin: HeaderOrigin;
}

/** Stricter than `interpretHeader`, because the doctor also derives the log's path and the fork's cut from it. */
function interpretStoredHeader(row: JsonObject): Header {
  const header = interpretHeader(row);
  const { id, version, isSeeded, cwd, origin } = header;
  if (!['string', 'undefined'].includes(typeof row.parentSession))
    throw createHeaderError(row, 'parentSession');
  // The other origins exist from v4 on.
  if (version < 4 && origin !== undefined && origin !== 'subagent') throw createHeaderError(row, 'origin');
  if (id === '') throw createHeaderError(row, 'id');
  if (getFormat(version).seedMarker === 'isSeeded' && typeof isSeeded !== 'boolean')
    throw createHeaderError(row, 'isSeeded');
  if (cwd !== undefined && !posix.isAbsolute(cwd) && !win32.isAbsolute(cwd))
    throw createHeaderError(row, 'cwd');
  assertKnownHeaderFields(header);
  return header;
}

/** Undefined if the file has neither a header nor an event. */
export function findHeader(source: ReadableLog, log: LogEntry): FoundHeader | undefined {
  const sample: JsonObject[] = [];
  for (const { json = {} } of readLines(source, new FindingCollector())) {
    const stored = json.type === 'session' ? interpretStoredHeader(json) : undefined;
    if (stored && sample.length === 0) return { header: stored, origin: 'stored' };
    if (sample.push(json) === ROWS_TO_SAMPLE) break;
  }
  const createdAt = sample.map(({ time, time0 }) => time ?? time0).find(isCount);
  if (createdAt === undefined) return undefined;

  const hasChunks = sample.some(({ type }) => type === CHUNK || PACKED_LISTS.has(type));
  const version = hasChunks && getFormat(log.version).fragments === 'streams' ? 0 : log.version;
  const seeding = getFormat(version).seedMarker === 'isSeeded' && { isSeeded: false };
  const directory = dirname(log.file);
  const siblingHeader = readHeadersInDirectory(directory).find(({ id }) => id === log.id);
  if (siblingHeader?.version === version && siblingHeader.seedLength === undefined)
    return { header: siblingHeader, origin: 'copied' };
  if (siblingHeader && siblingHeader.seedLength === undefined && !siblingHeader.isSeeded) {
    const { isSeeded, ...fields } = siblingHeader;
    return { header: { ...fields, version, ...seeding }, origin: 'copied' };
  }
  const { cwd, isCertain } = inferCwd(dirname(directory));
  const header = {
    type: 'session',
    version,
    id: log.id,
    createdAt,
    cwd,
    ...seeding,
    delegationDepth: 0,
  } as const;
  return { header, origin: isCertain ? 'rebuilt' : 'guessed' };
}

/** DSH lists sessions by decoding each log's first frame, which must be exactly one line. */
export function isFirstFrameOneLine(source: ReadableLog): boolean {
  const end = new FrameWalker(source.file, 4096).findFrameEnd(0);
  const to = typeof end === 'number' ? Math.min(end, source.ranges[0]?.to ?? 0) : 0;
  if (to === 0) return true;
  let lineCount = 0;
  for (const block of readRangeText(source, { from: 0, to })) {
    if (lineCount++ > 0 || block.indexOf(NEWLINE) !== block.length - 1) return false;
  }
  return lineCount === 1;
}

function listEntryNames(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch {
    return [];
  }
}

/** Reads the header of every generation in a session directory, including the plugin's originals. */
function readHeadersInDirectory(directory: string): Header[] {
  return listEntryNames(directory).flatMap((name) => {
    const generation = parseGenerationName(basename(name, PLUGIN_ORIGINAL_SUFFIX));
    if (!generation) return [];
    try {
      using file = openLogFile({ file: join(directory, name), ...generation });
      return [readHeader(file).header];
    } catch {
      return [];
    }
  });
}

/** A project directory's name encodes `-` and the path separator alike, so check its other sessions, then the file system. */
function inferCwd(project: string): { cwd: string | undefined; isCertain: boolean } {
  const name = basename(project);
  if (name === encodeProjectDirectoryName(undefined)) return { cwd: undefined, isCertain: true };
  for (const session of listEntryNames(project)) {
    const sibling = readHeadersInDirectory(join(project, session)).find(
      ({ cwd }) => encodeProjectDirectoryName(cwd) === name,
    );
    if (sibling) return { cwd: sibling.cwd, isCertain: true };
  }
  const inner = name.replace(/^--|--$/g, '');
  const parts = decodeSessionDirectoryName(inner).split('-');
  const root = process.platform === 'win32' ? `${parts.shift()}:\\` : '/';
  const found = findExistingPath(root, parts);
  return { cwd: found ?? join(root, ...parts), isCertain: found !== undefined };
}

function findExistingPath(directory: string, parts: readonly string[]): string | undefined {
  if (parts.length === 0) return directory;
  for (let partCount = 1; partCount <= parts.length; partCount++) {
    const child = join(directory, parts.slice(0, partCount).join('-'));
    const found = child !== directory && existsSync(child) && findExistingPath(child, parts.slice(partCount));
    if (found) return found;
  }
  return undefined;
}

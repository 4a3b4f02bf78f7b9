import * as v from 'valibot';
import type { Api } from './api.ts';
import { FRAME_PATTERN, IDENTIFIER_PATTERN, MAX_TRACE_FRAMES } from './error-trace.ts';

export class BadRequestError extends Error {}

const MAX_PAGE_MESSAGES = 500;

const PARENT_SEGMENT = /(^|[\\/])\.\.([\\/]|$)/;

const text = v.pipe(v.string(), v.nonEmpty(), v.maxLength(4096));
const pathInHome = v.pipe(
  text,
  v.check((path) => !PARENT_SEGMENT.test(path), 'must stay inside the home'),
);
const logFields = { home: text, path: pathInHome };
// Not strict, so that a row of a list can be passed as a `LogRef`.
const logs = v.array(v.object(logFields));
const flag = v.optional(v.boolean());
const changeFields = { logs, preview: flag };
const index = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const pageFields = { offset: index, limit: index };
const page = v.nullish(v.strictObject(pageFields));
const operationRefs = v.array(v.object({ home: text, id: text }));
const identifier = v.pipe(v.string(), v.regex(IDENTIFIER_PATTERN));
const noArguments = v.nullish(v.never());

type RequestSchemas = {
  [Method in keyof Api]: v.GenericSchema<unknown, Parameters<Api[Method]> extends [infer R] ? R : unknown>;
};

const REQUEST_SCHEMAS: RequestSchemas = {
  getState: noArguments,
  refresh: noArguments,
  setVisible: v.strictObject({ isVisible: v.boolean() }),
  listSessions: noArguments,
  scan: noArguments,
  vacuum: v.strictObject({ logs }),
  approve: v.strictObject({ id: text, logs: v.optional(logs), tasks: v.optional(v.array(text)) }),
  postponeOffer: v.strictObject({ id: text }),
  cancelQueue: noArguments,
  cancel: noArguments,
  undo: v.strictObject({
    operations: operationRefs,
    discardLaterTurns: flag,
    preview: flag,
  }),
  restoreRuns: v.strictObject({ runs: v.array(v.object({ home: text, run: text })), preview: flag }),
  listRuns: page,
  listRunFiles: v.strictObject({ home: text, run: text, ...pageFields }),
  listBackups: page,
  getBackupTotals: noArguments,
  forget: v.strictObject({ ...changeFields, what: v.picklist(['originals', 'everything']), force: flag }),
  listFindings: noArguments,
  getFindingDescriptions: noArguments,
  checkHealth: noArguments,
  repair: v.strictObject({ ...changeFields, compat: flag }),
  quarantine: v.strictObject(changeFields),
  listQuarantined: noArguments,
  removeSuperseded: v.strictObject(changeFields),
  getUsage: noArguments,
  previewCleanup: noArguments,
  clean: v.strictObject({ items: v.array(v.object({ ...logFields, task: text })) }),
  listOfferedCleanup: v.strictObject({ task: text, ...pageFields }),
  deleteSessions: v.strictObject(changeFields),
  moveSessions: v.strictObject({ ...changeFields, to: text }),
  listTrash: page,
  getTrashTotals: noArguments,
  deletePermanently: v.strictObject({
    what: v.picklist(['trash', 'quarantine']),
    entries: operationRefs,
    preview: flag,
  }),
  searchMessages: v.strictObject({ query: text, continuation: v.optional(text) }),
  readHeader: v.object(logFields),
  readPage: v.object({
    ...logFields,
    before: v.optional(text),
    after: v.optional(text),
    around: v.optional(text),
    fromStart: v.optional(v.boolean()),
    limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MAX_PAGE_MESSAGES))),
  }),
  findInSession: v.object({
    ...logFields,
    query: text,
    endIndex: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
  }),
  prefetch: v.strictObject({ logs }),
  exportSession: v.object({ ...logFields, format: v.picklist(['md', 'jsonl']) }),
  // The settings store checks each value.
  updateSettings: v.record(v.string(), v.unknown()),
  answerPluginImport: v.strictObject({ accept: v.boolean() }),
  setPaused: v.strictObject({ paused: v.boolean() }),
  chooseDirectory: noArguments,
  dismissFailure: noArguments,
  dismissNotices: noArguments,
  getAbout: noArguments,
  getDiagnostics: noArguments,
  reportPageError: v.strictObject({
    name: identifier,
    code: v.optional(identifier),
    frames: v.pipe(v.array(v.pipe(v.string(), v.regex(FRAME_PATTERN))), v.maxLength(MAX_TRACE_FRAMES)),
  }),
};

export function parseCall(name: string, input: unknown): { method: keyof Api; request: unknown } {
  if (!Object.hasOwn(REQUEST_SCHEMAS, name)) throw new BadRequestError(`There is no method "${name}".`);
  const method = name as keyof Api;
  const parsed = v.safeParse(REQUEST_SCHEMAS[method], input, { abortEarly: true });
  if (parsed.success) return { method, request: parsed.output };
  const [issue] = parsed.issues;
  throw new BadRequestError(`${method}: ${v.getDotPath(issue) ?? 'the request'}: ${issue.message}`);
}

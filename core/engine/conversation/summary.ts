/** Computes a `SessionHeader` in one pass over the log. After an append, only the new frames are decoded. */
import { readCacheEntries, writeCacheEntries } from '../../store/catalog/catalog.ts';
import { MiB } from '../../base/bytes/limits.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { computeChecksum } from '../../dsh/log/checksum.ts';
import { type ParserObserver, getEntryMessage } from './message-parser.ts';
import { type IndexedLog, indexSpans } from './frame-index.ts';
import { readLinesFrom } from './line-source.ts';
import { readArchivedFlag, readHeaderFields } from './header-fields.ts';
import type { OpenLog } from './open-log.ts';
import { type LineEnd, LinePart } from './position.ts';
import { iterateEntriesFrom } from './iterate-entries.ts';
import type { Message, SessionHeader } from './types.ts';

type CountedField = 'title' | 'lastActivityAt' | 'model' | 'turns' | 'messages' | 'usage' | 'damaged';
type SessionCounts = { -readonly [Key in keyof Pick<SessionHeader, CountedField>]: SessionHeader[Key] };

/** `counts` for everything before `span`, which starts at `offset`. `checksum` covers the bytes before `offset`. */
interface Checkpoint {
  readonly span: number;
  readonly offset: number;
  readonly checksum: number;
  readonly counts: SessionCounts;
}

interface Summary {
  readonly revision: string;
  readonly header: Omit<SessionHeader, 'id' | 'version' | 'bytes' | 'inDatabase' | 'isArchived'>;
  readonly checkpoint?: Checkpoint;
}

const INITIAL_CHECKPOINT: Checkpoint = {
  span: 0,
  offset: 0,
  checksum: 0,
  counts: {
    lastActivityAt: null,
    turns: 0,
    messages: 0,
    usage: { inputTokens: 0, outputTokens: 0 },
    damaged: false,
  },
};

export async function readSessionHeader(log: OpenLog): Promise<SessionHeader> {
  // The cache key omits the revision, because the summary of an earlier revision can be extended after an append.
  const entry = { path: log.path, revision: '' };
  let summary = (await readCacheEntries<Summary>(log.home, 'summary', [entry])).get(log.path);
  if (summary?.revision !== log.revision) {
    summary = await computeSummary(await indexSpans(log), summary?.checkpoint);
    await writeCacheEntries(log.home, 'summary', [{ log: entry, value: summary }]);
  }
  return toSessionHeader(log, summary);
}

/** Like `readSessionHeader`, but skips the catalog for a small log, which is faster to read again. */
export async function readSessionHeaderOnce(log: OpenLog): Promise<SessionHeader> {
  return log.size < MiB
    ? toSessionHeader(log, await computeSummary(await indexSpans(log)))
    : readSessionHeader(log);
}

const toSessionHeader = async (log: OpenLog, { header }: Summary): Promise<SessionHeader> => ({
  id: log.id,
  version: log.version,
  bytes: log.size,
  ...header,
  ...(await readArchivedFlag(log)),
  ...(log.inDatabase && { inDatabase: true }),
});

async function computeSummary(log: IndexedLog, previousCheckpoint?: Checkpoint): Promise<Summary> {
  const checkpoint =
    previousCheckpoint && isCheckpointValid(log, previousCheckpoint)
      ? previousCheckpoint
      : INITIAL_CHECKPOINT;
  const lastSpan = log.spans.length - 1;
  const counts = { ...checkpoint.counts };
  let countsBeforeLastSpan: SessionCounts | undefined;
  const updateCounts = (
    { span }: LineEnd,
    change: Partial<SessionCounts>,
    mayChange = span === lastSpan,
  ): void => {
    if (mayChange) countsBeforeLastSpan ??= { ...counts };
    if (mayChange || span >= checkpoint.span) Object.assign(counts, change);
  };
  const observer: ParserObserver = {
    onTurn: (position) => updateCounts(position, { turns: counts.turns + 1 }),
    onTitle: (title, position) => updateCounts(position, { title }),
  };

  const startPosition = { span: checkpoint.span, end: 0 };
  const entries = iterateEntriesFrom(log, startPosition, (span) => readLinesFrom(log, span), observer);
  // Yielding to the event loop lets the CLI handle Ctrl-C.
  for await (const entry of iterateWithYield(entries)) {
    const { cursor } = entry;
    updateCounts(
      cursor,
      countMessage(counts, getEntryMessage(entry)),
      cursor.span === lastSpan || cursor.part === LinePart.openAttempt,
    );
  }

  const summary = { revision: log.revision, header: { ...readHeaderFields(log), ...counts } };
  if (lastSpan === 0) return summary;
  const offset = log.spans[lastSpan] ?? 0;
  const checksum = computeChecksum(log, checkpoint.offset, offset, checkpoint.checksum);
  return {
    ...summary,
    checkpoint: { span: lastSpan, offset, checksum, counts: countsBeforeLastSpan ?? counts },
  };
}

/** Compares the checksum of the old bytes, since neither inode nor mtime proves that the log was only appended to. */
const isCheckpointValid = (log: IndexedLog, { span, offset, checksum }: Checkpoint): boolean =>
  log.spans[span] === offset && computeChecksum(log, 0, offset) === checksum;

function countMessage(counts: SessionCounts, message: Message): Partial<SessionCounts> {
  const { model, usage } = message.kind === 'assistant' ? message : {};
  return {
    messages: counts.messages + 1,
    lastActivityAt: message.time ?? counts.lastActivityAt,
    damaged: counts.damaged || message.kind === 'damage',
    ...(model && { model }),
    usage: {
      inputTokens: counts.usage.inputTokens + (usage?.inputTokens ?? 0),
      outputTokens: counts.usage.outputTokens + (usage?.outputTokens ?? 0),
    },
  };
}

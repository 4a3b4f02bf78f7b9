/** The oracle for format v4: DSH 0.2.0's session model and stream readers. It has no file loader. */
import { readRows, type Row } from '../support/log-file.ts';
import { importFromOracle } from './install.ts';

const { Session, decodeSeqRanges } = await importFromOracle('dsh-0.2.0', 'dsh-session');
const llm = await importFromOracle('dsh-0.2.0', 'dsh-llm');

/** The session model needs an interpreter for this event, which is in a package that is not installed. */
const IMAGE_OFFLOAD_STUB = { type: 'image/offload', project: () => new Map() };

function readStream(stream: Row[]) {
  const chunks = llm.expandAssistantStream(stream);
  return {
    blocks: llm.assembleAssistantStream(stream).blocks(),
    text: llm.joinAssistantStreamText(stream),
    firstTokenAt: llm.assistantStreamFirstTokenTime(stream),
    firstVisibleAt: chunks.find(({ chunk }: Row) => llm.isVisibleChunk(chunk))?.time,
    endedAt: chunks.at(-1)?.time,
    usage: llm.lastAssistantStreamChunk(stream, 'usage'),
  };
}

/** The model's context, and all that DSH reads from each stream. Throws if DSH refuses the events. */
export function loadV4Snapshot(path: string) {
  const [{ type, ...header }, ...rows] = readRows(path) as [Row, ...Row[]];
  const events = rows.map((row) =>
    row.sourceEventSeqs ? { ...row, sourceEventSeqs: decodeSeqRanges(row.sourceEventSeqs, row.seq) } : row,
  );
  const inherited = events.findLast(({ data }) => data.inherited)?.seq ?? 0;
  return {
    streams: events.flatMap(({ data }) => (data.stream ? [readStream(data.stream)] : [])),
    messages: Session.fromRestore(header.id, events, header, inherited, 'detached', [
      IMAGE_OFFLOAD_STUB,
    ]).deriveMessages() as Row[],
  };
}

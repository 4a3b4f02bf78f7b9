import type { Row } from '../log-file.ts';
import { getLastTime } from '../seqs.ts';
import { hasType, hasTypePrefix, type DamageKind } from './target.ts';

const END_SEED = { type: 'session/end-seed', data: {} };

const createClosingEvents = ({ turn, step }: Row) => [
  { type: 'step/end', data: { turn, step } },
  { type: 'turn/end', data: { turn, reason: { kind: 'interrupted' } } },
  END_SEED,
];

function createInterruptedResult({ seq, sourceEventSeqs, data: { turn, step, message } }: Row) {
  const { source } = message;
  const text = [{ type: 'text', text: 'Interrupted; the outcome is unknown.' }];
  const content = [{ type: 'tool-result', toolCallId: source.callId, isError: true, content: text }];
  const placeholder = {
    id: `interrupted-tool-result-${source.callId}-${seq}`,
    role: 'user',
    source,
    content,
  };
  const error = { name: 'ToolOutcomeUnknownError', code: 'TOOL_OUTCOME_UNKNOWN' };
  return {
    type: 'tool/result',
    data: { turn, step, message: placeholder, error },
    surfaceOp: 'append',
    sourceEventSeqs,
  };
}

/** Kinds that renumber come first, so that the others see the final seqs. */
export const EVENT_KINDS = {
  // DSH writes the next two near seq 0. Here they follow turn 1, because 0.1.5 derives the system message's
  // id from an early seq, and the messages would differ even after a correct repair.
  'descriptor-v2': {
    expect: 'whole',
    onlyVersion: 0,
    compat: true,
    rows(log) {
      const parentSession = 'session-00000000-0000-4000-8000-000000000000';
      Object.assign(log.header, { parentSession, origin: 'subagent', delegationDepth: 1 });
      const descriptor = { version: 2, mode: 'one-shot', provider: 'spawn', label: 'child' };
      log.insertBefore(log.findRows('turn/start')[1]!, 'subagent/descriptor', descriptor);
    },
  },
  'preset-origin': {
    expect: 'whole',
    onlyVersion: 0,
    compat: true,
    rows: (log) =>
      log.insertBefore(log.findRows('turn/start')[1]!, 'permission/preset', {
        preset: 'workspace-write',
        origin: 'default',
      }),
  },
  'unknown-event': {
    expect: 'whole',
    compat: true,
    rows: (log) => log.insertBefore(log.findRows('step/end')[1]!, 'example-plugin/usage', { requests: 1 }),
  },
  'range-seqs': {
    expect: 'whole',
    onlyVersion: 0,
    compat: true,
    rows(log) {
      for (const row of log.findRows('assistant/message')) {
        row.sourceEventSeqs = [[row.sourceEventSeqs[0], row.sourceEventSeqs.at(-1)]];
      }
    },
  },
  'missing-message-id': { expect: 'partial', rows: (log) => delete log.findRows('user/message')[1]!.data.id },
  'lone-surrogate': {
    expect: 'healthy',
    rows: (log) => (log.findRows('user/message')[1]!.data.content[0].text += '\ud83d'),
  },
  'null-stream': {
    expect: 'whole',
    onlyVersion: 3,
    rows: (log) => delete log.findRows('assistant/message')[1]!.data.stream,
  },
  'seq-gap': {
    expect: 'partial',
    rows({ batches }) {
      const [, second, third] = [...batches.keys()].filter((index) => hasType('turn/start')(batches[index]!));
      batches.splice(second!, third! - second!);
    },
  },
  'packed-overlap': {
    expect: 'whole',
    onlyVersion: 0,
    rows(log) {
      const getPrecedingRow = (index: number) => log.batches[index - 1]!.at(-1)!;
      const index = log.choose((batch, k) =>
        [batch[0]!, getPrecedingRow(k)].every((row) => row.type === 'reasoning-chunks'),
      );
      const [earlier, row] = [getPrecedingRow(index), log.batches[index]![0]!];
      const lastGap = earlier.data.dt.at(-1);
      row.data.texts.unshift(...earlier.data.texts.slice(-2));
      row.data.dt.unshift(lastGap, row.time0 - getLastTime(earlier));
      row.time0 = getLastTime(earlier) - lastGap;
      row.seq0 -= 2;
    },
  },
  'duplicate-row': {
    expect: 'whole',
    rows(log) {
      const batch = log.batches[log.choose(hasType('user/message'))]!;
      const index = batch.findIndex((row) => row.type === 'user/message');
      batch.splice(index, 0, batch[index]!);
    },
  },
  'duplicate-frame': {
    expect: 'whole',
    rows(log) {
      const index = log.choose(hasType('assistant/message'));
      log.batches.splice(index, 0, log.batches[index]!);
    },
  },
  'closer-collision': {
    expect: 'whole',
    rows(log) {
      const index = log.chooseMidAnswer();
      log.collide(index, createClosingEvents(log.batches[index]![0]!.data));
    },
  },
  'tool-closer-collision': {
    expect: 'whole',
    rows(log) {
      const index = log.choose(hasTypePrefix('tool/result'));
      const result = log.batches[index]![0]!;
      log.collide(index, [createInterruptedResult(result), ...createClosingEvents(result.data)]);
    },
  },
  'end-seed-collision': {
    expect: 'whole',
    rows: (log) =>
      log.collide(
        log.choose((batch, index) => index > 1 && hasTypePrefix('turn/start')(batch)),
        [END_SEED],
      ),
  },
} satisfies Record<string, DamageKind>;

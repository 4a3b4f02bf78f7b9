import { crc32 } from 'node:zlib';
import { isCount, isObject, type JsonObject } from '../../base/bytes/json.ts';
import type { FormatDefinition } from '../format/definition.ts';
import type { Citation, LogEvent } from '../format/events.ts';
import { createProblem, type Problem } from './violation.ts';

const INVALID_SURFACE_OP = createProblem('invalid-surface-op', 'has no valid surfaceOp');

/** Compact JSON, because it is stored for each large log. */
export interface SurfaceState {
  /** For each node, its seq minus that of the previous node. */
  readonly seqDeltas: readonly number[];
  /** For each node, the CRC-32 of a tool result's `callId`, or 0. */
  readonly callChecksums: readonly number[];
}

const computeCallChecksum = (callId: unknown): number => crc32(JSON.stringify([callId]));

/** The events that form the model's context, as DSH tracks them while loading. */
export class Surface {
  readonly #format: FormatDefinition;
  /** Seqs, in surface order. */
  readonly nodes: number[] = [];
  /** The `callId` of each tool result on the surface. */
  readonly #callIdBySeq = new Map<number, unknown>();

  /** Replaces `#callIdBySeq` for the nodes that `setState` added. */
  readonly #callChecksumBySeq = new Map<number, number>();

  constructor(format: FormatDefinition) {
    this.#format = format;
  }

  getState(): SurfaceState {
    const { nodes } = this;
    return {
      seqDeltas: nodes.map((seq, index) => seq - (nodes[index - 1] ?? 0)),
      callChecksums: nodes.map((seq) =>
        this.#callIdBySeq.has(seq)
          ? computeCallChecksum(this.#callIdBySeq.get(seq))
          : (this.#callChecksumBySeq.get(seq) ?? 0),
      ),
    };
  }

  /** Call before the first `apply`. */
  setState({ seqDeltas, callChecksums }: SurfaceState): void {
    let seq = 0;
    seqDeltas.forEach((delta, index) => {
      this.nodes.push((seq += delta));
      this.#callChecksumBySeq.set(seq, callChecksums[index] ?? 0);
    });
  }

  /** Applies `event` to the surface, and returns the problem for which DSH's loader rejects it, if any. */
  apply(event: LogEvent): Problem | undefined {
    const { type, seq, surfaceOp, sourceEventSeqs } = event;
    if (!this.#format.surfaceRoles.has(type) && type !== 'steering/message') {
      // DSH skips an unknown ignorable event without checking its fields.
      if (event.ignorable || (surfaceOp === undefined && sourceEventSeqs === undefined)) return undefined;
      return createProblem(
        'unexpected-surface-fields',
        'has surfaceOp or sourceEventSeqs but is not a surface event',
      );
    }
    if (type === 'tool/result') this.#callIdBySeq.set(seq, getCallId(event));
    const citationProblem = describeCitationProblem(event);
    if (isObject(surfaceOp) && !citationProblem) return this.#replaceRange(event, surfaceOp);
    this.nodes.push(seq);
    if (citationProblem) return createProblem('invalid-citations', citationProblem);
    return surfaceOp === 'append' ? undefined : INVALID_SURFACE_OP;
  }

  #hasCallId(seq: number, callId: unknown): boolean {
    const checksum = this.#callChecksumBySeq.get(seq);
    return checksum === undefined
      ? this.#callIdBySeq.get(seq) === callId
      : checksum === computeCallChecksum(callId);
  }

  #replaceRange(event: LogEvent, operation: JsonObject): Problem | undefined {
    const [startKey, endKey] = this.#format.replaceKeys;
    if (operation.op !== 'replace' || Object.keys(operation).length !== 3) return INVALID_SURFACE_OP;
    const startIndex = this.nodes.lastIndexOf(operation[startKey] as number);
    const endIndex = this.nodes.lastIndexOf(operation[endKey] as number);
    if (startIndex < 0 || endIndex < startIndex)
      return createProblem('replaced-range-missing', 'replaces events that are not on the surface');

    const removedSeqs = this.nodes.splice(startIndex, endIndex - startIndex + 1, event.seq);
    const isSameCall =
      removedSeqs.length === 1 && this.#hasCallId(removedSeqs[0] as number, getCallId(event));
    for (const seq of removedSeqs) this.#callIdBySeq.delete(seq);
    if (event.type === 'tool/result' && !isSameCall)
      return createProblem(
        'replaced-result-mismatch',
        'replaces events other than one result with the same callId',
      );
    const uncitedSeq = findUncitedSeq(removedSeqs, event.sourceEventSeqs ?? []);
    return uncitedSeq === undefined
      ? undefined
      : createProblem(
          'replaced-events-uncited',
          `omits the replaced event ${uncitedSeq} from sourceEventSeqs`,
        );
  }
}

function getCallId({ data }: LogEvent): unknown {
  return isObject(data.message) && isObject(data.message.source) ? data.message.source.callId : data.callId;
}

function findUncitedSeq(seqs: readonly number[], citations: readonly Citation[]): number | undefined {
  const citedSeqs = new Set(citations);
  const ranges = citations.filter((citation) => Array.isArray(citation));
  return seqs.find(
    (seq) => !citedSeqs.has(seq) && !ranges.some(([first, last]) => first <= seq && seq <= last),
  );
}

function describeCitationProblem({ type, seq, sourceEventSeqs: citations }: LogEvent): string | undefined {
  if (citations === undefined) return undefined;
  if (!Array.isArray(citations)) return 'has sourceEventSeqs that is not an array';
  if (citations.length === 0 && type !== 'assistant/message') return 'has empty sourceEventSeqs';
  let previousSeq = -1;
  let isIncreasing = true;
  let hasRanges = false;
  for (const citation of citations) {
    const isRange = Array.isArray(citation);
    const first = isRange ? citation[0] : citation;
    const last = isRange ? citation[1] : citation;
    if (!isCount(first) || !isCount(last) || last < first || (isRange && citation.length !== 2))
      return 'has malformed sourceEventSeqs';
    if (last >= seq) return `cites seq ${last}, which is not below its own seq ${seq}`;
    isIncreasing &&= first > previousSeq;
    hasRanges ||= isRange;
    previousSeq = last;
  }
  if (isIncreasing || (!hasRanges && new Set(citations).size === citations.length)) return undefined;
  return 'has duplicate seqs or unordered ranges in sourceEventSeqs';
}

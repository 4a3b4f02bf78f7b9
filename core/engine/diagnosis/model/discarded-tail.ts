/** DSH does not refuse a row that it cannot decode if no `turn/end` follows: it discards the log from that row on. */
import { getRelease, type ReleaseId } from '../../../dsh/releases/index.ts';
import type { Finding } from './findings.ts';

/** Follows the stored rows as DSH's decoder does. */
export class DiscardedTail {
  #nextLine = 2;
  #nextSeq = 0;
  #firstBadLine: number | undefined;
  #hasLaterTurnEnd = false;

  /** `seq` is undefined if the row's envelope is invalid. `count` is its number of events. */
  addRow(line: number, type: unknown, seq: number | undefined, count: number): void {
    if (line !== this.#nextLine || seq !== this.#nextSeq)
      this.#firstBadLine ??= Math.min(line, this.#nextLine);
    this.#hasLaterTurnEnd ||= this.#firstBadLine !== undefined && seq !== undefined && type === 'turn/end';
    this.#nextLine = line + 1;
    this.#nextSeq += count;
  }

  /**
   * Removes the refusal from each finding in the tail, for the releases that discard it. In a compressed log, only a
   * release that migrates the log does.
   */
  correctEffects(finding: Finding, log: { version: number; isPlain: boolean }, target: ReleaseId): Finding {
    const firstLine = this.#firstBadLine ?? this.#nextLine;
    const { severity, place, effects, message } = finding;
    if (this.#hasLaterTurnEnd || severity !== 'damage' || (place.line ?? 0) < firstLine) return finding;
    const isDiscardedBy = (release: ReleaseId): boolean =>
      effects[release] === 'refuses' && (log.isPlain || log.version < getRelease(release).formatVersion);
    const remainingEffects = Object.entries(effects).filter(
      ([release]) => !isDiscardedBy(release as ReleaseId),
    );
    const consequence = `; DSH ${target} opens the session, but discards everything from line ${firstLine} on.`;
    return {
      ...finding,
      effects: Object.fromEntries(remainingEffects),
      message: isDiscardedBy(target) ? message.replace(/\.$/, consequence) : message,
    };
  }
}

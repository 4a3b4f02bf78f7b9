import { NotRenumberableError } from '../../../base/errors/failure.ts';
import { isDshEvent, type LogEvent } from '../../../dsh/format/events.ts';
import { toSafeIdentifier } from '../../../dsh/format/identifier.ts';
import { assertRenumberable } from '../../../dsh/format/references.ts';
import { defineFinding, type FindingDetails } from '../model/finding-definitions.ts';
import { CHUNK } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';

const OVERSIZED = defineFinding({
  kind: 'oversized',
  severity: 'note',
  defectClass: undefined,
  remedy: 'vacuum',
  loss: 'nothing',
  message: 'The log is so large that DSH is slow to open it',
  description: {
    en: 'It is large enough to make DSH slow or run out of memory.',
    'zh-CN': '它的体积足以让 DSH 变慢或耗尽内存。',
  },
});

const MIN_OPEN_MS = 1000;
/** A vacuumed log has about two fragments per event. With fewer than this, a vacuum gains little. */
const MIN_FRAGMENTS_PER_EVENT = 5;

/** Returns the remedy and advice if `event` keeps a vacuum from joining the fragments of a v0 or v1 log. */
function findJoinObstacle(event: LogEvent): FindingDetails | undefined {
  try {
    assertRenumberable(event);
    return undefined;
  } catch (error) {
    if (!(error instanceof NotRenumberableError)) throw error;
    const cause = `${toSafeIdentifier(event.type) ?? 'an event'} keeps a vacuum from joining its fragments`;
    const isFromPlugin =
      error.lossless === 'unknown-source' || (error.lossless === 'unknown-event' && !isDshEvent(event.type));
    return isFromPlugin
      ? { detail: `a plugin's ${cause}; run "dsh-vacuum repair --compat" first` }
      : { detail: cause, remedy: 'none' };
  }
}

const createStage: StageFactory = ({ collector, format, output, target, isMigrated }, next) => {
  let textBytes = 0;
  let eventCount = 0;
  let chunkCount = 0;
  let obstacle: FindingDetails | undefined;
  return {
    push(row) {
      textBytes += row.end - row.start;
      if (row.type === CHUNK) chunkCount += row.count;
      else if (row.event) {
        eventCount++;
        if (format.fragments === 'events' && obstacle?.remedy !== 'none')
          obstacle = findJoinObstacle(row.event) ?? obstacle;
      }
      next(row);
    },
    end() {
      const { msPerMegabyte, msPerThousandFragments, migrationFactor } = target.openCost;
      const fragmentCount = chunkCount + output.validator.streamFragments;
      const nativeMs = (textBytes / 1e6) * msPerMegabyte + (fragmentCount / 1000) * msPerThousandFragments;
      if (nativeMs * (isMigrated ? migrationFactor : 1) < MIN_OPEN_MS) return;
      const canShrink = fragmentCount >= MIN_FRAGMENTS_PER_EVENT * eventCount;
      collector.addFinding(
        OVERSIZED,
        canShrink ? obstacle : { detail: 'it has few fragments to join', remedy: 'none' },
      );
    },
  };
};

export const oversizedRule = { findings: [OVERSIZED], phase: 'order', createStage } satisfies Rule;

/** Diagnoses a log that differs from its parity file. Blocking. */
import { LogError } from '../../base/errors/failure.ts';
import { createReadReporter, type TaskControl } from '../../base/workers/control.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { openLogFile, type Patch } from '../../dsh/log/log-file.ts';
import type { ReleaseId } from '../../dsh/releases/index.ts';
import { findSectorDamage } from '../parity/sector-damage.ts';
import { createFinding, sortBySeverity } from './model/finding-definitions.ts';
import type { Finding } from './model/findings.ts';
import { BAD_SECTOR } from './rules/bad-sector.ts';
import type { SearchableFile } from './salvage/bit-correction/bit-corrector.ts';
import { analyzeLog, type LogAnalysis } from './analyze-log.ts';

export interface ParityInput {
  readonly log: LogEntry;
  readonly parityPath: string;
  readonly control: TaskControl;
  readonly release?: ReleaseId;
}

/**
 * Returns the analysis of the log as parity rebuilds it, plus a `bad-sector` finding. Returns undefined if parity
 * has nothing to rebuild, or if the difference may be an edit that left the log valid.
 */
export function analyzeWithParity({
  log,
  parityPath,
  control,
  release,
}: ParityInput): LogAnalysis | undefined {
  const onRead = createReadReporter(control);
  const analyzeFile = (patches?: readonly Patch[]): LogAnalysis => {
    using patchedFile = openLogFile({ ...log, patches });
    const searchableFile: SearchableFile = { ...patchedFile, hasParity: !patches };
    return analyzeLog(searchableFile, log, onRead, undefined, release);
  };
  using file = openLogFile(log);
  const damage = findSectorDamage(file, parityPath, onRead);
  if (!damage) return undefined;
  const { patches, isExact, isMediaFault } = damage;
  const damageFinding = findDamageFinding(analyzeFile);
  if (!damageFinding && !isMediaFault) return undefined;

  const analysis = analyzeFile(patches);
  const finding: Finding = {
    ...createFinding(BAD_SECTOR, {
      place: { offset: patches[0]?.offset },
    }),
    effects: damageFinding?.effects ?? {},
    count: patches.length,
    ...(!isExact && {
      remedy: 'rewrite',
      message: 'Bytes of the file have changed on disk, and parity can rebuild some of them.',
    }),
  };
  return { ...analysis, findings: [finding, ...analysis.findings] };
}

/** Returns the most severe damage finding of the unpatched log, or undefined if it is still valid. */
function findDamageFinding(analyzeUnpatched: () => LogAnalysis): Finding | undefined {
  try {
    return sortBySeverity(analyzeUnpatched().findings).find(({ severity }) => severity === 'damage');
  } catch (error) {
    if (error instanceof LogError) return createFinding(BAD_SECTOR);
    throw error;
  }
}

/** The commands that resolve a report's findings. A command is suggested only if some finding has it as its remedy. */
import type { Diagnosis, Finding } from '../../core/engine/diagnosis/model/findings.ts';
import type { ReleaseId } from '../../core/dsh/releases/index.ts';
import { formatTargetArgument } from '../target-option.ts';
import { pluralize } from '../terminal/text.ts';

const isConvertible = ({ severity, remedy }: Finding): boolean =>
  severity === 'compat' && remedy === 'rewrite';

const isRepairable = ({ severity, remedy }: Finding): boolean =>
  severity === 'damage' && remedy !== 'move' && remedy !== 'none';

/** Whether `repair --compat` rewrites the log for the target. */
export const needsConversion = ({ findings }: Diagnosis): boolean =>
  findings.some(isConvertible) && !findings.some(({ remedy }) => remedy === 'quarantine');

export const formatCompatCommand = (target: ReleaseId): string =>
  `dsh-vacuum repair --compat${formatTargetArgument(target)}`;

export function formatRepairAdvice(files: readonly Diagnosis[], target: ReleaseId): string[] {
  const damagedFiles = files.filter(({ findings }) => findings.some(isRepairable));
  const conversion = `convert the logs that DSH ${target} refuses: ${formatCompatCommand(target)}`;
  if (damagedFiles.length === 0) return files.some(needsConversion) ? [`To ${conversion}`] : [];
  return files.some(needsConversion)
    ? [`To repair the damage and ${conversion}`]
    : [`To repair the damage: dsh-vacuum repair${formatTargetArgument(target)}`];
}

export function formatMoveAdvice(files: readonly Diagnosis[]): string[] {
  const sessionIds = new Set(files.filter(({ cwdMissing }) => cwdMissing).map(({ id }) => id));
  if (sessionIds.size === 0) return [];
  const sessions = pluralize(sessionIds.size, 'session');
  return [
    `The project directory of ${sessions} is missing. To attach one to another: dsh-vacuum move SESSION --to DIR`,
  ];
}

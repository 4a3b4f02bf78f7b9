import type { Diagnosis, Effect, Finding, Loss, Remedy } from '../../core/engine/diagnosis/model/findings.ts';
import type { RunReport } from '../../core/base/errors/records.ts';
import type { ReleaseId } from '../../core/dsh/releases/index.ts';
import { pluralize, formatCount, sanitizeTerminalText } from '../terminal/text.ts';
import { EVENTS_COLUMN, LOG_COLUMNS, STATUS_COLUMN } from './columns.ts';
import { formatResultTable } from './untouched.ts';

const EFFECTS: Record<Effect, string> = {
  'breaks-list': 'cannot list any session',
  refuses: 'cannot open this session',
  hides: 'omits this session from its list',
};

const REMEDIES: Record<Remedy, string> = {
  rewrite: 'rewrite the log, keeping the original',
  rebuild: 'rebuild the exact bytes from parity',
  rename: 'rename it to the expected path',
  quarantine: 'move it to the quarantine',
  trim: 'none needed; "repair --session" trims it, so that it can be vacuumed',
  move: 'attach the session to its project: dsh-vacuum move SESSION --to DIR',
  vacuum: 'vacuum it',
  none: 'none',
};

const LOSSES: Record<Loss, string> = {
  nothing: 'nothing',
  timings: 'token timings, no text',
  metadata: 'a record or field that is not part of the conversation',
  'damaged-part': 'the damaged part',
  file: 'this file, until it is restored',
};

function formatLocation({ place, count }: Finding): string {
  const { frame, offset, line, expectedSeq, actualSeq } = place;
  const parts = Object.entries({
    frame,
    byte: offset,
    line,
    'expected seq': expectedSeq,
    'found seq': actualSeq,
  });
  const location = parts
    .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${value}`))
    .join(', ');
  return location && (count > 1 ? `${location}; ${formatCount(count)} occurrences` : location);
}

function formatEffect({ effects }: Finding, target: ReleaseId, isSuperseded: boolean): string {
  const effect = effects[target];
  if (effect) return `DSH ${target} ${EFFECTS[effect]}`;
  return isSuperseded
    ? `DSH ${target} does not read this file`
    : `none on opening the session in DSH ${target}`;
}

function formatCondition({ severity, remedy }: Finding): string {
  if (remedy !== 'rewrite' || severity === 'damage') return '';
  return ` (only with "repair ${severity === 'compat' ? '--compat' : '--session'}")`;
}

function formatFinding(
  finding: Finding,
  { findings, superseded = false }: Diagnosis,
  target: ReleaseId,
): string[] {
  const isQuarantined = findings.some(({ remedy }) => remedy === 'quarantine');
  const { kind, severity, message, remedy, loss, lostEvents } = finding;
  const isOffered = remedy !== 'none' && (!isQuarantined || remedy === 'quarantine');
  const metadata = {
    where: formatLocation(finding),
    effect: formatEffect(finding, target, superseded),
    remedy: isOffered && REMEDIES[remedy] + formatCondition(finding),
    loses:
      isOffered &&
      severity !== 'note' &&
      LOSSES[loss] + (lostEvents ? ` (${pluralize(lostEvents, 'event')})` : ''),
  };
  const lines = Object.entries(metadata).flatMap(([name, text]) =>
    text ? `    ${`${name}:`.padEnd(8)}${text}` : [],
  );
  return [`  ${kind}: ${message}`, ...lines];
}

/** Returns a table of the logs, the details of each finding, and `summary`. */
export async function formatFindings(
  { files, home }: RunReport<Diagnosis>,
  target: ReleaseId,
  summary: readonly string[],
): Promise<string[]> {
  if (files.length === 0) return [`No session logs in ${sanitizeTerminalText(home)}.`];
  const details = files
    .filter(({ findings }) => findings.length > 0)
    .flatMap((file) => [
      '',
      file.path,
      ...file.findings.flatMap((finding) => formatFinding(finding, file, target)),
    ]);
  return [
    ...(await formatResultTable([...LOG_COLUMNS, EVENTS_COLUMN, STATUS_COLUMN], files)),
    ...details.map(sanitizeTerminalText),
    '',
    ...summary,
  ];
}

/** Returns text such as "2 healthy, 1 damaged". */
export function formatStatusCounts(files: readonly Diagnosis[]): string {
  return [...Map.groupBy(files, ({ status }) => status)]
    .map(([status, group]) => `${formatCount(group.length)} ${status}`)
    .join(', ');
}

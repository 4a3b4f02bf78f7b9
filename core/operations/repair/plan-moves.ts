import { join, posix } from 'node:path';
import type { LogEntry } from '../../dsh/home/logs.ts';
import type { DiagnosedLog } from '../doctor/check-home.ts';
import { isUnrepairable } from '../doctor/path-checker.ts';
import { doesPathExist } from '../../transaction/quarantine/file-trees.ts';
import type { Move } from '../../transaction/quarantine/move.ts';

const { basename, dirname } = posix;

export const needsMove = (diagnosed: DiagnosedLog): boolean =>
  isUnrepairable(diagnosed) || diagnosed.renamedTo !== undefined;

/**
 * Plans the moves for `diagnosedLogs`. Quarantine moves come first, because they free paths for the renames.
 * A directory moves as a whole if all of its logs have the same destination.
 */
export function planMoves(
  home: string,
  diagnosedLogs: readonly DiagnosedLog[],
  allLogs: readonly LogEntry[],
): Move[] {
  const logsByDirectory = Map.groupBy(allLogs, ({ path }) => dirname(path));
  const retainedLogs = diagnosedLogs
    .filter((diagnosed) => !isUnrepairable(diagnosed))
    .toSorted((a, b) => b.log.version - a.log.version);
  /** A directory that receives a renamed log never moves, so that the rename can be undone. */
  const renamesByDestination = Map.groupBy(
    diagnosedLogs.filter(({ renamedTo }) => renamedTo),
    ({ renamedTo = '' }) => dirname(renamedTo),
  );

  const createMove = (diagnosed: DiagnosedLog): Move => {
    const { log, findings, renamedTo, identity } = diagnosed;
    const cause = findings.find(({ remedy }) => remedy === 'quarantine') ?? findings[0];
    const successor = retainedLogs.find((other) => other.identity?.id === (identity?.id ?? log.id));
    const changesWhatDshReads = successor && cause?.kind !== 'duplicate-folder';
    return {
      id: renamedTo && identity ? identity.id : log.id,
      path: log.path,
      renamedTo,
      why: cause?.kind ?? 'requested',
      logs: [log],
      ...(changesWhatDshReads && { listed: successor.listed }),
    };
  };

  const movesByDirectory = Map.groupBy(diagnosedLogs.filter(needsMove).map(createMove), ({ path }) =>
    dirname(path),
  );
  const moves = [...movesByDirectory].flatMap(([path, group]): Move[] => {
    const first = group[0] as Move;
    const renamedTo = first.renamedTo && dirname(first.renamedTo);
    const hasSameDestination = (move: Move): boolean =>
      move.renamedTo === (renamedTo && `${renamedTo}/${basename(move.path)}`);
    const isFree =
      !renamedTo ||
      (!doesPathExist(join(home, renamedTo)) && renamesByDestination.get(renamedTo)?.length === group.length);
    const isWhole =
      group.length === logsByDirectory.get(path)?.length &&
      group.every(hasSameDestination) &&
      isFree &&
      !renamesByDestination.has(path);
    return isWhole ? [{ ...first, path, renamedTo, logs: group.flatMap(({ logs }) => logs) }] : group;
  });
  return moves.sort((a, b) => Number(a.renamedTo !== undefined) - Number(b.renamedTo !== undefined));
}

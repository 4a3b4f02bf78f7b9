import type { ReactNode } from 'react';
import type { Diagnosis } from '../../core/app/protocol/api.ts';
import { Detail } from '../ui/Detail.tsx';

/** Shows the path of a file that a repair would move, since a title does not identify a stray file or a duplicate. */
export function MovedPath({ log }: { log: Diagnosis }): ReactNode {
  const isMoved = log.findings.some(({ remedy }) => remedy === 'quarantine' || remedy === 'rename');
  return isMoved && <Detail>{log.path}</Detail>;
}

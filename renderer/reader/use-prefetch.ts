import { debounce } from 'es-toolkit';
import { useEffect, useEffectEvent } from 'react';
import type { LogRef, SessionRow } from '../../core/app/protocol/api.ts';
import { api } from '../service/connection.ts';
import { toLogRef } from '../service/logs.ts';
import { useAppState } from '../state/app-state.ts';

const RECENT_SESSIONS = 5;
/** Longer than the pointer takes to cross a row. */
const PREFETCH_DEBOUNCE_MS = 80;

/** Errors are ignored: opening the session reports them. */
const prefetchLogs = (logs: readonly LogRef[]): void =>
  void api.prefetch({ logs: logs.map(toLogRef) }).catch(() => undefined);

/** Prefetches the session under the pointer or keyboard focus. This also starts the reader's worker threads. */
export const prefetchDebounced = debounce((log: LogRef) => prefetchLogs([log]), PREFETCH_DEBOUNCE_MS);

/** Prefetches the most recently modified sessions after each scan. */
export function usePrefetch(rows: readonly SessionRow[]): void {
  const scannedAt = useAppState((state) => state.scannedAt);
  const prefetchRecent = useEffectEvent(() => {
    const recent = rows.filter((row) => !row.superseded).sort((a, b) => b.modifiedAt - a.modifiedAt);
    prefetchLogs(recent.slice(0, RECENT_SESSIONS));
  });
  useEffect(() => {
    if (scannedAt !== null) prefetchRecent();
  }, [scannedAt]);
}

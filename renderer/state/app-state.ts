import { create } from 'zustand';
import type { Api, AppState } from '../../core/app/protocol/api.ts';

interface ServiceState {
  /** Null until the service has responded. */
  readonly appState: AppState | null;
  /** Loaded once, because the doctor's rules that define them cannot run in a browser. */
  readonly findingDescriptions?: Awaited<ReturnType<Api['getFindingDescriptions']>>;
  readonly isStopped: boolean;
}

export const useServiceStore = create<ServiceState>(() => ({ appState: null, isStopped: false }));

export const getAppState = (): AppState | null => useServiceStore.getState().appState;

/** Renders again only when the result of `select` changes. `App` mounts callers once `appState` is set. */
export function useAppState<Slice>(select: (state: AppState) => Slice): Slice {
  return useServiceStore(({ appState }) => select(appState as AppState));
}

/** The service runs one job at a time. */
export const useBusy = (): boolean => useAppState((state) => state.job !== null);

/** The status `unknown` blocks every operation that `running` blocks. */
export const useDshRunning = (): boolean => useAppState(({ dsh }) => dsh === 'running' || dsh === 'unknown');

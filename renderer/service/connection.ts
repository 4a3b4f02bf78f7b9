import type { Api, AppState } from '../../core/app/protocol/api.ts';
import { createApiClient } from '../../core/app/protocol/client.ts';
import { useServiceStore } from '../state/app-state.ts';
import { navigateTo } from '../state/navigation.ts';
import { openBridge } from './transport.ts';

const setAppState = (appState: AppState): void => useServiceStore.setState({ appState });
const markStopped = (): void => useServiceStore.setState({ isStopped: true });

export const api: Api = createApiClient(openBridge(markStopped), {
  stateChanged: setAppState,
  showView: navigateTo,
});

export function loadAppState(): void {
  api
    .getFindingDescriptions()
    .then((findingDescriptions) => useServiceStore.setState({ findingDescriptions }), markStopped);
  api.getState().then(setAppState, markStopped);
}

/** The service polls DSH and the homes only while a window is visible. */
export function reportVisibility(): void {
  const sendVisibility = (): void => void api.setVisible({ isVisible: !document.hidden }).catch(markStopped);
  document.addEventListener('visibilitychange', sendVisibility);
  if (document.hidden) sendVisibility();
}

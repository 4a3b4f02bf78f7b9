import type { AppState, Bridge, View } from '../../../../core/app/protocol/api.ts';
import { createApiClient } from '../../../../core/app/protocol/client.ts';
import { connectWindow } from '../../../../core/app/service/connect-window.ts';
import type { Service } from '../../../../core/app/service/service.ts';

/** Creates the window's RPC client over either transport. */
export function createClient(bridge: Bridge) {
  const states: AppState[] = [];
  const views: View[] = [];
  const api = createApiClient(bridge, {
    stateChanged: (state) => void states.push(state),
    showView: (view) => void views.push(view),
  });
  return { api, states, views };
}

/** An in-process window. Its calls are still serialized and validated. */
export function openWindow(service: Service) {
  let listener: (message: string) => void;
  const connection = connectWindow(service, (message) => listener(message));
  const client = createClient({ post: connection.receive, onMessage: (given) => (listener = given) });
  return { ...client, close: connection.close };
}

/** The window's end of the connection. `service/message-sender.ts` and `service/connect-window.ts` are the other. */
import { createBirpc } from 'birpc';
import type { Api, AppState, Bridge, WindowEvents } from './api.ts';

/** Starts each part of a long message but the last. No JSON text starts with it. */
export const CONTINUATION_PREFIX = '+';

/** `WindowEvents` as sent. An `offer` or `queue` that has not changed is omitted, because each may be megabytes. */
export interface WireEvents extends Omit<WindowEvents, 'stateChanged'> {
  stateChanged(changes: Partial<AppState>): void;
}

export function createApiClient(bridge: Bridge, { stateChanged, showView }: WindowEvents): Api {
  let state: AppState | undefined;
  let receivedText = '';
  return createBirpc<Api, WireEvents>(
    {
      stateChanged: (changes) =>
        stateChanged((state = { offer: state?.offer, queue: state?.queue, ...changes } as AppState)),
      showView,
    },
    {
      post: (message: string) => bridge.post(message),
      on: (listener) =>
        bridge.onMessage((part) => {
          if (part.startsWith(CONTINUATION_PREFIX)) return void (receivedText += part.slice(1));
          const message = receivedText + part;
          receivedText = '';
          listener(message);
        }),
      serialize: JSON.stringify,
      deserialize: JSON.parse,
      // A job responds only when it ends, which may take minutes.
      timeout: -1,
    },
  );
}

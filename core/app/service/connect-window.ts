import { createBirpc } from 'birpc';
import * as v from 'valibot';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { InvalidSettingsError, SettingsFileError } from '../../store/settings/issues.ts';
import type { Api, ApiError, AppState, View } from '../protocol/api.ts';
import type { WireEvents } from '../protocol/client.ts';
import { BadRequestError, parseCall } from '../protocol/requests.ts';
import type { AppLog } from './app-log.ts';
import { createMessageSender } from './message-sender.ts';
import type { Service } from './service.ts';

/** Enough for a selection of about 50,000 sessions. */
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

const callMessage = v.pipe(
  v.string(),
  v.maxLength(MAX_MESSAGE_BYTES),
  v.parseJson(),
  v.object({ t: v.literal('q'), i: v.optional(v.string()), m: v.string(), a: v.array(v.unknown()) }),
);

export interface WindowConnection {
  /** Returns false if `message` is not a well-formed call. */
  receive(message: unknown): boolean;
  showView(view: View): void;
  close(): void;
}

/** Connects a page to `service` over any transport, and validates every call. */
export function connectWindow(service: Service, send: (message: string) => void): WindowConnection {
  let deliverCall: (call: unknown) => void;
  let polling: Disposable | undefined;
  let isClosed = false;
  function setPolling(shouldPoll: boolean): void {
    if (shouldPoll && !isClosed) return void (polling ??= service.startPolling());
    polling?.[Symbol.dispose]();
    polling = undefined;
  }
  const api: Api = { ...service.api, setVisible: async ({ isVisible }) => setPolling(isVisible) };
  const page = createBirpc<WireEvents>(
    {},
    {
      post: createMessageSender(send),
      on: (listener) => void (deliverCall = listener),
      eventNames: ['stateChanged', 'showView'],
      resolver: (name) => (request) => callApiMethod(api, name, request, service.appLog),
      // The page may have closed before the response is sent.
      onGeneralError: () => true,
    },
  );
  let sentState: AppState | undefined;
  const unsubscribe = service.subscribe((state) => {
    const { offer, queue, ...changes } = state;
    void page.stateChanged({
      ...changes,
      ...(offer !== sentState?.offer && { offer }),
      ...(queue !== sentState?.queue && { queue }),
    });
    sentState = state;
  });
  setPolling(true);

  return {
    receive(message) {
      const parsed = v.safeParse(callMessage, message);
      if (parsed.success) deliverCall(parsed.output);
      return parsed.success;
    },
    showView: (view) => void page.showView(view),
    close() {
      unsubscribe();
      isClosed = true;
      setPolling(false);
      page.$close();
    },
  };
}

async function callApiMethod(api: Api, name: string, input: unknown, appLog: AppLog): Promise<unknown> {
  try {
    const { method, request } = parseCall(name, input);
    return await api[method](request as never);
  } catch (error) {
    const apiError = toApiError(error);
    if (apiError.code === 'failed') appLog.writeError('api', error);
    throw apiError;
  }
}

function toApiError(error: unknown): ApiError {
  const message = getErrorMessage(error);
  if (error instanceof InvalidSettingsError)
    return { code: 'invalid-settings', message, issues: error.issues };
  if (error instanceof SettingsFileError) return { code: 'settings-file', message };
  return { code: error instanceof BadRequestError ? 'bad-request' : 'failed', message };
}

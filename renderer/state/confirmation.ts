import type { ReactNode } from 'react';
import { create } from 'zustand';

interface ConfirmationRequest {
  readonly title: string;
  readonly body: ReactNode;
  readonly confirmLabel: string;
  readonly isIrreversible?: boolean;
}

interface PendingConfirmation extends ConfirmationRequest {
  respond(isConfirmed: boolean): void;
}

export const useConfirmationStore = create<{ pending?: PendingConfirmation }>(() => ({}));

/** Opens the confirmation dialog. A request that is still pending is declined. */
export function askConfirmation(request: ConfirmationRequest): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  function respond(isConfirmed: boolean): void {
    useConfirmationStore.setState({ pending: undefined });
    resolve(isConfirmed);
  }
  useConfirmationStore.getState().pending?.respond(false);
  useConfirmationStore.setState({ pending: { ...request, respond } });
  return promise;
}

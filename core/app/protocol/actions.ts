import type { RunRef, View } from './api.ts';

/** A command from a tray item or a notification. Its result is shown as a notification. */
export type ServiceAction =
  | { readonly do: 'scan' }
  | { readonly do: 'cancel' }
  | { readonly do: 'approve'; readonly id: string }
  | { readonly do: 'undo'; readonly runs: readonly RunRef[] }
  | { readonly do: 'pause'; readonly paused: boolean }
  | { readonly do: 'open-at-login'; readonly openAtLogin: boolean };

export type Action =
  | ServiceAction
  | { readonly do: 'show'; readonly view: View }
  | { readonly do: 'copy-diagnostics' }
  | { readonly do: 'quit' };

export const createShowAction = (view: View): Action => ({ do: 'show', view });

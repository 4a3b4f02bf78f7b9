import { createErrorTrace } from '../../core/app/protocol/error-trace.ts';
import { api } from '../service/connection.ts';

/** Writes `error` to the application log. A failed call is ignored, since reporting it would recurse. */
export function reportPageError(error: unknown): void {
  api.reportPageError(createErrorTrace(error)).catch(() => undefined);
}

export function reportUncaughtErrors(): void {
  // `error` is null for the browser's own warnings, such as a ResizeObserver loop.
  addEventListener('error', ({ error }) => error && reportPageError(error));
  addEventListener('unhandledrejection', ({ reason }) => reportPageError(reason));
}

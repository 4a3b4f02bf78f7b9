import { type TaskControl, throwIfStopped } from '../../base/workers/control.ts';
import { defineTask } from '../../base/workers/task.ts';
import type { LogRef } from '../../dsh/home/log-ref.ts';
import { exportToDirectory } from './export-file.ts';
import { findText } from './find.ts';
import { indexSpans } from './frame-index.ts';
import { type OpenLog, openSessionLog } from './open-log.ts';
import { readPage } from './page.ts';
import { readSessionHeader } from './summary.ts';
import type { ExportFormat, FindRequest, PageRequest } from './types.ts';

type ScanRequest = LogRef & { readonly control: TaskControl };

function openCancellableLog(request: ScanRequest): OpenLog & Disposable {
  throwIfStopped(request.control);
  return openSessionLog(request, () => throwIfStopped(request.control));
}

export const readPageTask = defineTask(async (request: LogRef & PageRequest) => {
  using log = openSessionLog(request);
  return readPage(await indexSpans(log), request);
});

/** Loads the spans of the last page into this worker's cache. */
export const prefetchTask = defineTask(async (logRef: LogRef) => {
  using log = openSessionLog(logRef);
  readPage(await indexSpans(log), {});
});

export const readHeaderTask = defineTask(async (request: ScanRequest) => {
  using log = openCancellableLog(request);
  return await readSessionHeader(log);
});

export const findTextTask = defineTask(async (request: ScanRequest & FindRequest) => {
  using log = openCancellableLog(request);
  return findText(await indexSpans(log), request.query, request.endIndex);
});

export const exportLogTask = defineTask(
  async (request: ScanRequest & { readonly format: ExportFormat; readonly directory: string }) => {
    using log = openCancellableLog(request);
    return await exportToDirectory(log, request);
  },
);

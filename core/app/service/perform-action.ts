import type { ServiceAction } from '../protocol/actions.ts';
import type { JobResult } from '../protocol/api.ts';
import type { ApiDependencies, ServiceApi } from './create-api.ts';
import { summarizeJob } from './job-runner.ts';
import { measureAndOffer } from './weekly-run.ts';

/** Performs a tray or notification action. No window may be open, so each job's result is a notification. */
export async function performAction(
  action: ServiceAction,
  api: ServiceApi,
  dependencies: ApiDependencies,
): Promise<void> {
  const { showNotification, queueRunner, preferences, getState } = dependencies;
  const notifyResult = (result: JobResult): void =>
    showNotification({ of: 'result', job: summarizeJob(result) });
  const notifyPendingWork = (): void => {
    const { offer, queue, unmeasuredCount } = getState();
    if (offer) showNotification({ of: 'offer', offer });
    else showNotification(queue ? { of: 'queued', queue } : { of: 'nothing-to-save', unmeasuredCount });
  };

  switch (action.do) {
    case 'scan': {
      await preferences.refreshHomes();
      const hasMeasured = await measureAndOffer(
        dependencies,
        preferences.existingHomes,
        'user',
        async (job) => {
          const result = await job;
          if (result.outcome !== 'done') notifyResult(result);
          return result.outcome === 'done';
        },
      );
      // `onSavedStateChanged` already shows a notification for a new offer.
      if (hasMeasured && !getState().offer) notifyPendingWork();
      return;
    }
    case 'approve': {
      const result = await queueRunner.approve({ id: action.id });
      const { queue } = getState();
      if (result) return notifyResult(result);
      // If `action.id` is stale, the current offer is shown instead.
      return result === null && queue ? showNotification({ of: 'queued', queue }) : notifyPendingWork();
    }
    case 'undo': {
      // A notification cannot ask for confirmation, so undoing later vacuums is left to the window.
      const { runs } = action;
      const preview = await api.restoreRuns({ runs, preview: true });
      if (preview.outcome !== 'done') return notifyResult(preview);
      if (preview.laterVacuumCount > 0)
        return showNotification({ of: 'later-vacuums', count: preview.laterVacuumCount });
      return notifyResult(await api.restoreRuns({ runs }));
    }
    case 'cancel':
      return api.cancel();
    case 'pause':
      return api.setPaused(action);
    case 'open-at-login':
      return api.updateSettings({ openAtLogin: action.openAtLogin });
  }
}

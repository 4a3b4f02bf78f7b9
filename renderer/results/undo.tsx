import { sumBy } from 'es-toolkit';
import type { JobResult, OperationRef, RunRef, UndoResult } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { api } from '../service/connection.ts';
import { askConfirmation } from '../state/confirmation.ts';
import { FileResults } from './FileResults.tsx';

type SendUndo = (options: { preview: boolean; discardLaterTurns: boolean }) => Promise<UndoResult>;

interface UndoPlan {
  readonly preview: UndoResult;
  /** How many later turns the undo would discard. */
  readonly turnCount: number;
}

async function previewUndo(sendUndo: SendUndo): Promise<UndoPlan> {
  const preview = await sendUndo({ preview: true, discardLaterTurns: false });
  const turnCount = sumBy(preview.files, ({ laterTurns = 0 }) => laterTurns);
  if (turnCount === 0) return { preview, turnCount };
  return { preview: await sendUndo({ preview: true, discardLaterTurns: true }), turnCount };
}

function confirmUndo({ t }: Formatters, { preview, turnCount }: UndoPlan): Promise<boolean> {
  // Restoring a newer generation hides the turns added to an older one; the engine does not count them.
  const isQuarantineRestore = preview.files.some(({ undoes }) => undoes?.[0]?.operation === 'quarantine');
  const turnCost = isQuarantineRestore ? 'hide' : 'discard';
  const cost = turnCount > 0 ? turnCost : 'later';
  const count = turnCount > 0 ? turnCount : preview.laterVacuumCount;
  return askConfirmation({
    title: t(`undo.${cost}Title`, { count }),
    body: (
      <>
        <p>{t(`undo.${cost}Body`)}</p>
        <FileResults files={preview.files} />
      </>
    ),
    confirmLabel: t(`undo.${cost}Action`, { count }),
    isIrreversible: turnCount > 0,
  });
}

/**
 * Previews the undo, asks for confirmation if it affects later turns or vacuums, then runs it. Resolves to
 * null if declined. A log can change while the dialog is open, so the preview repeats until its counts do
 * not exceed the confirmed ones.
 */
async function previewAndUndo(formatters: Formatters, sendUndo: SendUndo): Promise<JobResult | null> {
  let confirmed = { turnCount: 0, vacuumCount: 0 };
  for (;;) {
    const { preview, turnCount } = await previewUndo(sendUndo);
    // With `dsh-running`, the logs that DSH locks can still be restored.
    const canProceed = preview.outcome === 'done' || preview.outcome === 'dsh-running';
    if (!canProceed || preview.totals.changed === 0) return preview;
    const vacuumCount = preview.laterVacuumCount;
    if (turnCount <= confirmed.turnCount && vacuumCount <= confirmed.vacuumCount) {
      return sendUndo({ preview: false, discardLaterTurns: turnCount > 0 });
    }
    if (!(await confirmUndo(formatters, { preview, turnCount }))) return null;
    confirmed = { turnCount, vacuumCount };
  }
}

export const undoOperations = (
  formatters: Formatters,
  operations: readonly OperationRef[],
): Promise<JobResult | null> => previewAndUndo(formatters, (options) => api.undo({ operations, ...options }));

/** For runs that vacuum, move or trash, whose undo keeps every later turn. */
export const undoRuns = (formatters: Formatters, runs: readonly RunRef[]): Promise<JobResult | null> =>
  previewAndUndo(formatters, ({ preview }) => api.restoreRuns({ runs, preview }));

import './cleanup.css';
import { sumBy, xor } from 'es-toolkit';
import { type ReactNode, useState } from 'react';
import type { CleanupPart, Savings } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { getTotalSaving } from '../../core/app/protocol/i18n/savings.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useAppState, useBusy } from '../state/app-state.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Stat, Stats } from '../ui/Stats.tsx';
import { type ListItems, PartItems } from './PartItems.tsx';
import { describeTask } from './tasks.ts';

export interface PlanPart extends Savings {
  readonly name: string;
  readonly label: string;
  readonly about: string;
  readonly details: ReactNode;
}

/** Returns one part for each task, largest first. */
export const createTaskParts = (
  formatters: Formatters,
  parts: readonly CleanupPart[],
  listItems: ListItems,
): PlanPart[] =>
  parts
    .toSorted((a, b) => getTotalSaving(b) - getTotalSaving(a))
    .map((part) => ({
      ...part,
      ...describeTask(formatters, part.task),
      name: part.task,
      details: <PartItems part={part} listItems={listItems} />,
    }));

function describeSizes({ t, formatBytes }: Formatters, { savedBytes, trashedBytes }: Savings): string {
  return [
    savedBytes > 0 && t('cleanup.partNow', { size: formatBytes(savedBytes) }),
    savedBytes < 0 && t('cleanup.partUsesMore', { size: formatBytes(-savedBytes) }),
    trashedBytes > 0 && t('cleanup.partViaTrash', { size: formatBytes(trashedBytes) }),
  ]
    .filter(Boolean)
    .join(' · ');
}

function PlanTotals({ parts }: { parts: readonly PlanPart[] }): ReactNode {
  const { t, formatBytes } = useFormatters();
  const retentionDays = useAppState(({ settings }) => settings.trashRetentionDays);
  return (
    <Stats>
      <Stat
        label={t('cleanup.freedNow')}
        value={formatBytes(sumBy(parts, (part) => part.savedBytes))}
        note={t('cleanup.freedNowNote')}
      />
      <Stat
        label={t('cleanup.freedViaTrash')}
        value={formatBytes(sumBy(parts, (part) => part.trashedBytes))}
        note={t('cleanup.retention', { count: retentionDays })}
      />
    </Stats>
  );
}

interface PlanDialogProps {
  readonly title: string;
  readonly parts: readonly PlanPart[];
  readonly confirmLabel: string;
  /** Receives the `name` of each checked part. */
  readonly onConfirm: (names: ReadonlySet<string>) => void;
  readonly onClose: () => void;
  readonly children?: ReactNode;
}

/** Lists `parts` with a checkbox each, and the totals of the checked ones. */
export function PlanDialog({
  title,
  parts,
  confirmLabel,
  onConfirm,
  onClose,
  children,
}: PlanDialogProps): ReactNode {
  const formatters = useFormatters();
  const { t, joinSentences } = formatters;
  const isBusy = useBusy();
  const [excludedNames, setExcludedNames] = useState<readonly string[]>([]);
  const checkedParts = parts.filter(({ name }) => !excludedNames.includes(name));

  function confirmPlan(): void {
    onClose();
    onConfirm(new Set(checkedParts.map(({ name }) => name)));
  }

  return (
    <Dialog
      title={title}
      closeLabel={t('common.cancel')}
      onClose={onClose}
      action={
        <Button variant="primary" disabled={isBusy || checkedParts.length === 0} onClick={confirmPlan}>
          {confirmLabel}
        </Button>
      }
    >
      <PlanTotals parts={checkedParts} />
      <p className="muted">{joinSentences([t('cleanup.rechecked'), t('work.cleanupGuarantee')])}</p>
      <ul className="card item-list">
        {parts.map((part) => (
          <li key={part.name}>
            <label className="item-title plan-part">
              <input
                type="checkbox"
                checked={checkedParts.includes(part)}
                onChange={() => setExcludedNames(xor(excludedNames, [part.name]))}
              />
              {part.label} <span className="plan-part-sizes">{describeSizes(formatters, part)}</span>
            </label>
            <div className="plan-part-details">
              <p className="muted facts">{part.about}</p>
              {part.details}
            </div>
          </li>
        ))}
      </ul>
      {children}
    </Dialog>
  );
}

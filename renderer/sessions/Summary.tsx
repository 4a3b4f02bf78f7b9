import { sumBy } from 'es-toolkit';
import type { ReactNode } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useUsage } from '../service/lists.ts';
import { useAppState } from '../state/app-state.ts';
import { Stat, Stats } from '../ui/Stats.tsx';
import { computeSavings, meetsVacuumThresholds } from './rows.ts';

const getReduction = (before: number, after: number): number => (before > 0 ? 1 - after / before : 0);

function ReclaimableStat({ sessionCount }: { sessionCount: number }): ReactNode {
  const { t, formatBytes } = useFormatters();
  const bytes = useAppState((state) => state.reclaimableBytes);
  const unmeasuredCount = useAppState((state) => state.unmeasuredCount);
  const size = formatBytes(Math.abs(bytes));
  const value = bytes < 0 ? t('common.sizeMore', { size }) : size;
  return (
    <Stat
      label={t(bytes < 0 ? 'sessions.wouldUse' : 'sessions.canFree')}
      value={unmeasuredCount > 0 ? `≥ ${value}` : value}
      note={[
        t(bytes < 0 ? 'sessions.originalsOf' : 'sessions.canFreeFrom', { count: sessionCount }),
        ...(unmeasuredCount > 0 ? [t('sessions.unmeasured', { count: unmeasuredCount })] : []),
      ].join(' · ')}
      highlighted={bytes > 0}
    />
  );
}

/** A vacuum removes events only from v0 and v1 logs, and stream fragments from later ones. */
export function Summary({ rows }: { rows: readonly SessionRow[] }): ReactNode {
  const { t, formatBytes, formatPercent } = useFormatters();
  const usages = useUsage().value;
  const eligibleRows = rows.filter(meetsVacuumThresholds);
  const savings = computeSavings(eligibleRows);
  const eventReduction = getReduction(savings.loadedEventsBefore, savings.loadedEventsAfter);
  const fragmentReduction = getReduction(savings.streamFragmentsBefore, savings.streamFragmentsAfter);
  return (
    <Stats>
      <Stat
        label={t('sessions.onDisk')}
        value={usages ? formatBytes(sumBy(usages, (usage) => usage.bytes)) : '–'}
        note={t('sessions.onDiskNote', {
          count: rows.filter((row) => !row.superseded).length,
          size: formatBytes(sumBy(rows, (row) => row.bytes)),
        })}
      />
      <ReclaimableStat sessionCount={eligibleRows.length} />
      {fragmentReduction > 0 && (
        <Stat
          label={t('sessions.fragmentReduction')}
          value={formatPercent(fragmentReduction)}
          note={t(eventReduction > 0 ? 'sessions.inNewerLogs' : 'sessions.sameEvents')}
        />
      )}
      {eventReduction > 0 && (
        <Stat
          label={t('sessions.eventReduction')}
          value={formatPercent(eventReduction)}
          note={t('sessions.eventReductionNote')}
        />
      )}
    </Stats>
  );
}

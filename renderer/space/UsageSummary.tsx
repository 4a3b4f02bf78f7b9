import { sumBy } from 'es-toolkit';
import { Info } from 'lucide-react';
import type { ReactNode } from 'react';
import type { HomeUsage } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { Banner } from '../ui/Banner.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Stat, Stats } from '../ui/Stats.tsx';
import type { CategoryTotals } from './usage.ts';

const MAX_UNCOUNTED_PATHS = 5;

function UncountedPaths({ usages }: { usages: readonly HomeUsage[] }): ReactNode {
  const { t } = useFormatters();
  const entries = usages.flatMap(({ home, uncountedPaths }) =>
    uncountedPaths.map(({ path, cause }) => ({ path: `${home}/${path}`, cause })),
  );
  return [...Map.groupBy(entries, ({ cause }) => cause)].map(([cause, group]) => (
    <Banner key={cause} tone="warning" icon={Info} title={t(`space.uncounted.${cause}`)}>
      {group.slice(0, MAX_UNCOUNTED_PATHS).map(({ path }) => (
        <Detail key={path}>{path}</Detail>
      ))}
      {group.length > MAX_UNCOUNTED_PATHS && '…'}
    </Banner>
  ));
}

interface UsageSummaryProps {
  readonly usages: readonly HomeUsage[];
  readonly categories: readonly CategoryTotals[];
}

export function UsageSummary({ usages, categories }: UsageSummaryProps): ReactNode {
  const { t, formatBytes } = useFormatters();
  const sumField = (key: Exclude<keyof CategoryTotals, 'category' | 'largestParts'>): number =>
    sumBy(categories, (totals) => totals[key]);
  const trashBytes = sumField('viaTrashBytes') + sumField('inTrashBytes');
  return (
    <div className="section">
      <Stats>
        <Stat
          label={t('space.total')}
          value={formatBytes(sumField('bytes'))}
          note={t('common.files', { count: sumField('fileCount') })}
        />
        <Stat
          label={t('space.freeableNow')}
          value={formatBytes(sumField('freeableNowBytes'))}
          note={t('space.freeableNowNote')}
          highlighted={sumField('freeableNowBytes') > 0}
        />
        <Stat
          label={t('space.freeableViaTrash')}
          value={formatBytes(trashBytes)}
          note={t('space.freeableViaTrashNote', { size: formatBytes(sumField('inTrashBytes')) })}
          highlighted={trashBytes > 0}
        />
      </Stats>
      {sumField('unmeasuredBytes') > 0 && (
        <p className="muted facts">
          {t('space.totalUnmeasured', { size: formatBytes(sumField('unmeasuredBytes')) })}
        </p>
      )}
      <UncountedPaths usages={usages} />
    </div>
  );
}

import { type ReactNode, useState } from 'react';
import type { CleanupPart, PageRequest, Savings } from '../../core/app/protocol/api.ts';
import { getTotalSaving } from '../../core/app/protocol/i18n/savings.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { runAndReportErrors } from '../state/feedback.ts';
import { Button } from '../ui/Button.tsx';
import { type PathSize, PathSizes } from './PathSizes.tsx';

const PAGE_SIZE = 50;

export type ListItems = (
  request: PageRequest & { task: string },
) => Promise<readonly (Savings & { path: string })[]>;

/** The paths of one cleanup task, fetched a page at a time once the section is expanded. */
export function PartItems({ part, listItems }: { part: CleanupPart; listItems: ListItems }): ReactNode {
  const { t } = useFormatters();
  const [items, setItems] = useState<readonly PathSize[]>([]);
  const remainingCount = part.itemCount - items.length;

  async function loadNextPage(): Promise<void> {
    const page = await listItems({ task: part.task, offset: items.length, limit: PAGE_SIZE });
    setItems([...items, ...page.map((item) => ({ path: item.path, bytes: getTotalSaving(item) }))]);
  }

  return (
    <details className="facts" onToggle={() => items.length === 0 && runAndReportErrors(loadNextPage())}>
      <summary>{t('cleanup.items', { count: part.itemCount })}</summary>
      <PathSizes items={items} />
      {items.length > 0 && remainingCount > 0 && (
        <Button variant="quiet" onClick={() => runAndReportErrors(loadNextPage())}>
          {t('common.showMore', { count: remainingCount })}
        </Button>
      )}
    </details>
  );
}

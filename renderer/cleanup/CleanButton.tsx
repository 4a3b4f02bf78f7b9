import { partition, sumBy } from 'es-toolkit';
import { type ReactNode, useState } from 'react';
import type {
  CleanupPart,
  CleanupRef,
  FileResult,
  JobResult,
  Savings,
  UsageCategory,
} from '../../core/app/protocol/api.ts';
import { CATEGORY_BY_TASK } from '../../core/app/protocol/usage.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { describeReason } from '../results/describe.ts';
import { api } from '../service/connection.ts';
import { useDshRunning } from '../state/app-state.ts';
import { runJob } from '../state/feedback.ts';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import type { ListItems } from './PartItems.tsx';
import { createTaskParts, PlanDialog } from './PlanDialog.tsx';
import { describeTask } from './tasks.ts';

type PreviewItem = FileResult & CleanupRef & Savings;

function RetainedItems({ items, isOpen }: { items: readonly PreviewItem[]; isOpen?: boolean }): ReactNode {
  const formatters = useFormatters();
  if (items.length === 0) return null;
  return (
    <details open={isOpen}>
      <summary>{formatters.t('cleanup.retained', { count: items.length })}</summary>
      <ItemList items={items} getKey={({ home, task, path }) => `${home} ${task} ${path}`}>
        {(item) => (
          <Item title={describeTask(formatters, item.task).label}>
            <Facts>{[describeReason(formatters, item)]}</Facts>
            <Detail>{item.path}</Detail>
            <Detail>{item.message}</Detail>
          </Item>
        )}
      </ItemList>
    </details>
  );
}

function CleanDialog({ items, onClose }: { items: readonly PreviewItem[]; onClose: () => void }): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const isDshRunning = useDshRunning();
  const [candidates, retainedItems] = partition(
    items,
    ({ status }) => status === 'would-trash' || status === 'would-remove',
  );
  if (candidates.length === 0) {
    return (
      <Dialog title={t('cleanup.nothingTitle')} closeLabel={t('common.close')} onClose={onClose}>
        <p>{t('cleanup.nothingBody')}</p>
        <RetainedItems items={retainedItems} isOpen />
      </Dialog>
    );
  }

  const candidatesByTask = Map.groupBy(candidates, ({ task }) => task);
  const parts = Array.from(candidatesByTask, ([task, group]): CleanupPart => ({
    task,
    itemCount: group.length,
    savedBytes: sumBy(group, (item) => item.savedBytes),
    trashedBytes: sumBy(group, (item) => item.trashedBytes),
  }));
  const listItems: ListItems = async ({ task, offset, limit }) =>
    candidatesByTask.get(task)?.slice(offset, offset + limit) ?? [];

  function cleanTasks(tasks: ReadonlySet<string>): void {
    const checkedItems = candidates.filter(({ task }) => tasks.has(task));
    runJob(api.clean({ items: checkedItems.map(({ home, path, task }) => ({ home, path, task })) }));
  }

  return (
    <PlanDialog
      title={t('cleanup.title')}
      parts={createTaskParts(formatters, parts, listItems)}
      confirmLabel={t(isDshRunning ? 'cleanup.confirmQueued' : 'cleanup.confirm')}
      onConfirm={cleanTasks}
      onClose={onClose}
    >
      <RetainedItems items={retainedItems} />
    </PlanDialog>
  );
}

/** Previews the cleanup tasks of `category`, or all of them, and cleans exactly the confirmed candidates. */
export function CleanButton({ category }: { category?: UsageCategory }): ReactNode {
  const { t } = useFormatters();
  const [previewItems, setPreviewItems] = useState<readonly PreviewItem[]>();

  async function openPreview(): Promise<JobResult | null> {
    const preview = await api.previewCleanup();
    if (preview.outcome !== 'done') return preview;
    const items = preview.files.map(({ task = '', trashedBytes = 0, ...file }) => ({
      ...file,
      task,
      trashedBytes,
    }));
    setPreviewItems(items.filter(({ task }) => !category || CATEGORY_BY_TASK[task] === category));
    return null;
  }

  return (
    <>
      <ChangeButton
        variant={category ? 'plain' : 'primary'}
        aria-label={category && t('cleanup.cleanCategory', { name: t(`space.category.${category}`) })}
        worksBesideDsh
        change={openPreview}
      >
        {t(category ? 'cleanup.clean' : 'cleanup.cleanAll')}
      </ChangeButton>
      {previewItems && <CleanDialog items={previewItems} onClose={() => setPreviewItems(undefined)} />}
    </>
  );
}

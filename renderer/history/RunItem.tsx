import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { WithHome, PastRun } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { JOB_KIND_BY_OPERATION } from '../../core/app/protocol/job-kinds.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { describeJob, describeJobDetails } from '../results/describe.ts';
import { FileResults } from '../results/FileResults.tsx';
import { undoOperations, undoRuns } from '../results/undo.tsx';
import { api } from '../service/connection.ts';
import { useBackups } from '../service/lists.ts';
import { getDisplayName } from '../service/logs.ts';
import { useAppState } from '../state/app-state.ts';
import { runAndReportErrors } from '../state/feedback.ts';
import { Badge } from '../ui/Badge.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Facts, Item } from '../ui/ItemList.tsx';

const FILE_PAGE_SIZE = 100;

function describeRun(formatters: Formatters, run: PastRun): string {
  const { t, formatBytes, joinSentences } = formatters;
  const { operation, outcome, totals } = run;
  if (run.dryRun && outcome === 'done') {
    const couldFree = (operation === 'scan' || operation === 'vacuum') && totals.savedBytes > 0;
    return joinSentences([
      t('history.checked', { count: totals.files }),
      couldFree && t('history.couldFree', { size: formatBytes(totals.savedBytes) }),
    ]);
  }
  const kind = JOB_KIND_BY_OPERATION[operation];
  return joinSentences([
    describeJob(formatters, { ...run, kind, outcome: outcome ?? 'done' }),
    describeJobDetails(formatters, run),
  ]);
}

function RunFiles({
  run: { home, run, files: firstPage, fileCount },
}: {
  run: WithHome<PastRun>;
}): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const [files, setFiles] = useState(firstPage);
  async function loadNextPage(): Promise<void> {
    const page = await api.listRunFiles({ home, run, offset: files.length, limit: FILE_PAGE_SIZE });
    setFiles([...files, ...page]);
  }
  const restorableLogs = useBackups().items?.filter((log) => log.home === home && log.restorable);
  const operationIds = new Map(
    restorableLogs?.map(({ path, operations }) => [
      path,
      operations.find((operation) => operation.run === run)?.id,
    ]),
  );
  return (
    <FileResults
      files={files.map((file) => ({ ...file, home }))}
      paging={{ loadMore: files.length < fileCount ? () => runAndReportErrors(loadNextPage()) : undefined }}
      renderAction={(file) => {
        const id = operationIds.get(file.path);
        if (file.status !== 'vacuumed' || id === undefined) return null;
        return (
          <ChangeButton
            variant="quiet"
            worksBesideDsh
            aria-label={t('sessions.restoreNamed', { name: getDisplayName(file) })}
            change={() => undoOperations(formatters, [{ home, id }])}
          >
            {t('sessions.restore')}
          </ChangeButton>
        );
      }}
    />
  );
}

export function RunItem({ run }: { run: WithHome<PastRun> }): ReactNode {
  const formatters = useFormatters();
  const { t, formatDateTime } = formatters;
  const hasSeveralHomes = useAppState((state) => state.homes.length > 1);
  const [showFiles, setShowFiles] = useState(false);
  const { home, operation, dryRun } = run;
  const hasNothingToUndo = operation === 'vacuum' && !dryRun && run.totals.changed > 0 && !run.restorable;
  return (
    <div className="run" tabIndex={-1}>
      <Item
        title={
          <>
            {t(`history.operation.${operation}`)}
            {dryRun && operation !== 'scan' && operation !== 'doctor' && <Badge>{t('history.dryRun')}</Badge>}
            {!run.outcome && <Badge tone="warning">{t('history.unfinished')}</Badge>}
            {hasNothingToUndo && <Badge>{t('history.nothingToUndo')}</Badge>}
          </>
        }
        actions={
          run.restorable && (
            <ChangeButton
              icon={Undo2}
              worksBesideDsh
              change={() => undoRuns(formatters, [{ home, run: run.run }])}
            >
              {t('history.restoreRun')}
            </ChangeButton>
          )
        }
      >
        <p>{describeRun(formatters, run)}</p>
        {run.outcome === 'error' && <Detail>{run.message}</Detail>}
        <Facts>
          {[
            formatDateTime(Date.parse(run.startedAt)),
            t(`history.trigger.${run.trigger}`),
            hasSeveralHomes && home,
          ]}
        </Facts>
      </Item>
      {run.files.length > 0 && (
        <details onToggle={(event) => setShowFiles(event.currentTarget.open)}>
          <summary className="facts">{t('common.files', { count: run.fileCount })}</summary>
          {showFiles && <RunFiles run={run} />}
        </details>
      )}
    </div>
  );
}

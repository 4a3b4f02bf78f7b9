import type { ComponentProps, ReactNode } from 'react';
import type { FileResult } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useSessionNames } from '../service/lists.ts';
import { getDisplayName, getProjectName } from '../service/logs.ts';
import { Badge } from '../ui/Badge.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import { describeReason, isProblem, STATUS_TONES } from './describe.ts';

const getSortRank = (file: FileResult): number => Number(STATUS_TONES[file.status] === 'good');

interface FileResultsProps {
  readonly files: readonly (FileResult & { home: string })[];
  readonly renderAction?: (file: FileResult) => ReactNode;
  readonly paging?: ComponentProps<typeof ItemList>['paging'];
}

/** Lists the result for each file, unchanged files first. */
export function FileResults({ files, renderAction, paging }: FileResultsProps): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes, formatDateTime } = formatters;
  const addSessionName = useSessionNames();
  return (
    <ItemList
      paging={paging}
      items={files.map(addSessionName).sort((a, b) => getSortRank(a) - getSortRank(b))}
      getKey={(file) => `${file.home} ${file.path} ${file.status} ${file.undoes?.[0]?.id}`}
    >
      {(file) => (
        <Item
          title={getDisplayName(file)}
          actions={
            <>
              {renderAction?.(file)}
              <Badge tone={STATUS_TONES[file.status]}>{t(`status.${file.status}`)}</Badge>
            </>
          }
        >
          <Facts>
            {[
              getProjectName(file),
              file.bytesBefore !== file.bytesAfter &&
                `${formatBytes(file.bytesBefore)} → ${formatBytes(file.bytesAfter)}`,
              describeReason(formatters, file),
              !!file.laterTurns && t('undo.laterTurns', { count: file.laterTurns }),
            ]}
          </Facts>
          {!isProblem(file.status) &&
            file.undoes?.map(({ id, operation, at }) => (
              <Facts key={id}>
                {[t(`undo.operation.${operation}`), at && formatDateTime(Date.parse(at))]}
              </Facts>
            ))}
          {(!file.title || file.status.includes('quarantine')) && <Detail>{file.path}</Detail>}
          {isProblem(file.status) && <Detail>{file.message}</Detail>}
        </Item>
      )}
    </ItemList>
  );
}

import type { ReactNode } from 'react';
import type { ApiError } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { Detail } from '../ui/Detail.tsx';
import { describeFieldIssue } from './describe-issues.ts';

/** Translates a rejected settings update. Any other error is shown as its English `message`. */
export function ErrorText({ error }: { error: Partial<ApiError> }): ReactNode {
  const formatters = useFormatters();
  const { code, message, issues = [] } = error;
  if (code === 'settings-file') return formatters.t('settings.fileInvalid');
  if (issues.length === 0) return <Detail>{message}</Detail>;
  return issues.map((issue) => (
    <span key={issue.key}>
      {describeFieldIssue(formatters, issue)} <Detail>{issue.detail}</Detail>
    </span>
  ));
}

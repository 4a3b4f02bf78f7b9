import type { ReactNode } from 'react';
import { ErrorBoundary as BaseErrorBoundary, type FallbackProps } from 'react-error-boundary';
import { reportPageError } from '../about/report-page-errors.ts';
import { getErrorMessage } from '../state/feedback.ts';
import { ErrorState } from './EmptyState.tsx';

function Fallback({ error, resetErrorBoundary }: FallbackProps): ReactNode {
  return <ErrorState message={getErrorMessage(error)} onRetry={resetErrorBoundary} />;
}

/** Confines a rendering error to one page, so that the progress bar and Cancel stay usable. */
export function ErrorBoundary({ children }: { children: ReactNode }): ReactNode {
  return (
    <BaseErrorBoundary FallbackComponent={Fallback} onError={reportPageError}>
      {children}
    </BaseErrorBoundary>
  );
}

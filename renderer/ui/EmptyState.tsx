import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import type { Tone } from './Badge.tsx';
import { Button } from './Button.tsx';
import { Detail } from './Detail.tsx';

interface EmptyStateProps {
  readonly icon: LucideIcon;
  readonly tone?: Tone;
  readonly title: string;
  readonly children?: ReactNode;
  readonly action?: ReactNode;
}

export function EmptyState({ icon: Icon, tone, title, children, action }: EmptyStateProps): ReactNode {
  return (
    <div className="empty-state">
      <span className={`emblem tone-${tone ?? 'neutral'}`}>
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

/** Fades in after a delay, so that a fast response causes no flicker. */
export function Loading({ label }: { label?: string }): ReactNode {
  const { t } = useFormatters();
  return (
    <div className="empty-state loading" role="status">
      <LoaderCircle className="spinning" />
      <p>{label ?? t('common.loading')}</p>
    </div>
  );
}

interface ErrorStateProps {
  readonly title?: string;
  readonly message: string;
  readonly onRetry: () => void;
}

export function ErrorState({ title, message, onRetry }: ErrorStateProps): ReactNode {
  const { t } = useFormatters();
  return (
    <EmptyState
      icon={CircleAlert}
      tone="danger"
      title={title ?? t('common.cannotShow')}
      action={<Button onClick={onRetry}>{t('common.retry')}</Button>}
    >
      <Detail>{message}</Detail>
    </EmptyState>
  );
}

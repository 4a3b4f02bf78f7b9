import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';

export function ServiceStopped(): ReactNode {
  const { t } = useFormatters();
  return (
    <>
      <h1 className="visually-hidden">DSH Vacuum</h1>
      <EmptyState
        icon={Unplug}
        title={t('stopped.title')}
        action={<Button onClick={() => location.reload()}>{t('common.retry')}</Button>}
      >
        {t('stopped.body')}
        <code className="command">dsh-vacuum ui</code>
      </EmptyState>
    </>
  );
}

import { type LucideIcon, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import type { Tone } from './Badge.tsx';
import { IconButton } from './Button.tsx';

interface BannerProps {
  readonly tone: Tone;
  readonly icon: LucideIcon;
  readonly title: string;
  readonly children?: ReactNode;
  readonly actions?: ReactNode;
  readonly onDismiss?: () => void;
}

export function Banner({ tone, icon: Icon, title, children, actions, onDismiss }: BannerProps): ReactNode {
  const { t } = useFormatters();
  return (
    <div className={`banner tone-${tone}`} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon />
      <div className="banner-content">
        <div className="banner-text">
          <strong>{title}</strong> {children}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </div>
      {onDismiss && <IconButton icon={X} label={t('common.dismiss')} onClick={onDismiss} />}
    </div>
  );
}

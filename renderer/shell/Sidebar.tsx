import {
  Archive,
  HeartPulse,
  History,
  LayoutDashboard,
  type LucideIcon,
  MessagesSquare,
  Settings,
  TextSearch,
  Trash2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useAppState } from '../state/app-state.ts';
import { navigateTo, type PageName, PAGES, useNavigationStore } from '../state/navigation.ts';
import { Badge } from '../ui/Badge.tsx';
import { AppFacts } from './AppFacts.tsx';
import appIcon from '../../build/icons/app.svg';

const ICONS: Record<PageName, LucideIcon> = {
  sessions: MessagesSquare,
  search: TextSearch,
  space: LayoutDashboard,
  trash: Trash2,
  health: HeartPulse,
  history: History,
  backups: Archive,
  settings: Settings,
};

function PageLink({ page, problems }: { page: PageName; problems: number }): ReactNode {
  const { t } = useFormatters();
  const isCurrent = useNavigationStore((state) => state.page) === page;
  const Icon = ICONS[page];
  const name = t(`pages.${page}`);
  return (
    <button
      type="button"
      aria-current={isCurrent ? 'page' : undefined}
      title={name}
      onClick={() => navigateTo(page)}
    >
      <Icon />
      <span className="page-name">{name}</span>
      {problems > 0 && (
        <Badge tone="danger">
          <span aria-hidden>{problems}</span>
          <span className="visually-hidden">{t('sidebar.problems', { count: problems })}</span>
        </Badge>
      )}
    </button>
  );
}

export function Sidebar(): ReactNode {
  const { t } = useFormatters();
  const damaged = useAppState((state) => state.damaged);
  return (
    <aside className="sidebar">
      <div className="brand">
        <img src={appIcon} alt="" />
        <span>DSH Vacuum</span>
      </div>
      <nav aria-label={t('sidebar.pages')}>
        {PAGES.map((page) => (
          <PageLink key={page} page={page} problems={page === 'health' ? damaged : 0} />
        ))}
      </nav>
      <AppFacts className="in-sidebar" />
    </aside>
  );
}

import type { ComponentType, ReactNode } from 'react';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { BackupsPage } from '../backups/BackupsPage.tsx';
import { HealthPage } from '../health/HealthPage.tsx';
import { HistoryPage } from '../history/HistoryPage.tsx';
import { Reader } from '../reader/Reader.tsx';
import { SearchPage } from '../search/SearchPage.tsx';
import { SessionsPage } from '../sessions/SessionsPage.tsx';
import { SettingsPage } from '../settings/SettingsPage.tsx';
import { SpacePage } from '../space/SpacePage.tsx';
import { useAppState } from '../state/app-state.ts';
import { type PageName, useNavigationStore } from '../state/navigation.ts';
import { TrashPage } from '../trash/TrashPage.tsx';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';
import { WelcomePage } from '../welcome/WelcomePage.tsx';

const COMPONENTS: Record<PageName, ComponentType> = {
  sessions: SessionsPage,
  search: SearchPage,
  space: SpacePage,
  trash: TrashPage,
  health: HealthPage,
  history: HistoryPage,
  backups: BackupsPage,
  settings: SettingsPage,
};

/** The page stays mounted under the reader, which preserves its scroll position and selection. */
export function CurrentPage(): ReactNode {
  const name = useNavigationStore((state) => state.page);
  const session = useNavigationStore((state) => state.session);
  const firstRun = useAppState((state) => state.firstRun && state.job === null);
  const Content = firstRun && name === 'sessions' ? WelcomePage : COMPONENTS[name];
  return (
    <div className="layers">
      <div className="layer" inert={session !== null}>
        <ErrorBoundary key={name}>
          <Content />
        </ErrorBoundary>
      </div>
      {session && (
        <div className="layer">
          <Reader key={getLogKey(session)} session={session} />
        </div>
      )}
    </div>
  );
}

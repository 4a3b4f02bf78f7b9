import './shell.css';
import { type ReactNode, useLayoutEffect } from 'react';
import { useLanguage } from '../i18n/use-formatters.ts';
import { useServiceStore } from '../state/app-state.ts';
import { Loading } from '../ui/EmptyState.tsx';
import { AppFacts } from './AppFacts.tsx';
import { Banners } from './Banners.tsx';
import { Confirmation } from './Confirmation.tsx';
import { CurrentPage } from './CurrentPage.tsx';
import { ServiceStopped } from './ServiceStopped.tsx';
import { Sidebar } from './Sidebar.tsx';
import { StatusBar } from './StatusBar.tsx';

export function App(): ReactNode {
  const isStopped = useServiceStore((state) => state.isStopped);
  const isConnected = useServiceStore((state) => state.appState !== null);
  const language = useLanguage();
  useLayoutEffect(() => void (document.documentElement.lang = language), [language]);
  if (isStopped || !isConnected)
    return <main className="alone">{isStopped ? <ServiceStopped /> : <Loading />}</main>;
  return (
    <div className="app">
      <Sidebar />
      <main>
        <Banners />
        <CurrentPage />
        <StatusBar />
        <AppFacts className="in-footer" />
      </main>
      <Confirmation />
    </div>
  );
}

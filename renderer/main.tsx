import './styles/index.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { reportUncaughtErrors } from './about/report-page-errors.ts';
import { loadAppState, reportVisibility } from './service/connection.ts';
import { App } from './shell/App.tsx';
import { retainFocus } from './shell/retain-focus.ts';
import { reportBackgroundJobs } from './state/feedback.ts';

reportUncaughtErrors();
reportBackgroundJobs();
loadAppState();
reportVisibility();

const root = document.getElementById('root') as HTMLElement;
retainFocus(root);
createRoot(root).render(
  <StrictMode>
    <App />
  </StrictMode>,
);

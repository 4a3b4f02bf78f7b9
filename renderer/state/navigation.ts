import { create } from 'zustand';
import type { LogRef } from '../../core/app/protocol/api.ts';

export const PAGES = [
  'sessions',
  'search',
  'space',
  'trash',
  'health',
  'history',
  'backups',
  'settings',
] as const;
export type PageName = (typeof PAGES)[number];

/** A message that contains `query`. */
export interface SearchHit {
  readonly query: string;
  readonly cursor: string;
}

/** The fields of a list row that the reader's header shows before the log is read. */
export interface SessionStub extends LogRef {
  readonly id: string;
  readonly title?: string;
  readonly cwd?: string;
  /** The reader opens at this message instead of the last. */
  readonly hit?: SearchHit;
}

interface NavigationState {
  readonly page: PageName;
  /** The session open in the reader, which covers `page`. */
  readonly session: SessionStub | null;
}

const getPageFromHash = (): PageName => PAGES.find((name) => location.hash === `#${name}`) ?? 'sessions';

export const useNavigationStore = create<NavigationState>(() => ({
  page: getPageFromHash(),
  session: history.state as SessionStub | null,
}));

/** Stores `session` in the history entry, so that a reload reopens the reader. */
function setReaderSession(session: SessionStub | null): void {
  history.replaceState(session, '');
  useNavigationStore.setState({ session });
}

export const openReader = ({ home, path, id, title, cwd, hit }: SessionStub): void =>
  setReaderSession({ home, path, id, title, cwd, hit });
export const closeReader = (): void => setReaderSession(null);

export function navigateTo(page: PageName): void {
  history.replaceState(null, '', `#${page}`);
  useNavigationStore.setState({ page, session: null });
}

addEventListener('hashchange', () => navigateTo(getPageFromHash()));

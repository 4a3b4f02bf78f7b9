import './reader.css';
import { MessageSquareDashed } from 'lucide-react';
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { useStore } from 'zustand';
import { useFormatters } from '../i18n/use-formatters.ts';
import { toLogRef } from '../service/logs.ts';
import { type SessionStub, closeReader } from '../state/navigation.ts';
import { EmptyState, ErrorState, Loading } from '../ui/EmptyState.tsx';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';
import { useShortcut } from '../ui/use-shortcut.ts';
import { type Conversation, openConversation } from './conversation.ts';
import { FindBar } from './FindBar.tsx';
import type { CurrentMatch } from './highlight.ts';
import { MessageList } from './MessageList.tsx';
import { ReaderHeader } from './ReaderHeader.tsx';

interface BodyProps {
  readonly conversation: Conversation;
  readonly match: CurrentMatch | undefined;
  readonly onStart: () => void;
  readonly onLatest: () => void;
}

function Body(props: BodyProps): ReactNode {
  const { conversation, onLatest } = props;
  const { t } = useFormatters();
  const { messages, error, resetCount } = useStore(conversation.store);
  if (messages?.length) return <MessageList key={resetCount} {...props} />;
  if (error !== undefined)
    return <ErrorState title={t('reader.cannotRead')} message={error} onRetry={onLatest} />;
  return messages ? <EmptyState icon={MessageSquareDashed} title={t('reader.empty')} /> : <Loading />;
}

export function Reader({ session }: { session: SessionStub }): ReactNode {
  const [conversation] = useState(() => openConversation(toLogRef(session)));
  const [match, setMatch] = useState<CurrentMatch>();
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  const root = useRef<HTMLDivElement>(null);

  const hitCursor = session.hit?.cursor;
  useEffect(() => void conversation.jumpTo(hitCursor), [conversation, hitCursor]);
  useLayoutEffect(() => root.current?.focus(), []);
  // Not a layout effect: the underlying page is inert until the reader has unmounted.
  useEffect(() => () => opener?.focus({ preventScroll: true }), [opener]);
  useShortcut((event) => event.key === 'Escape' && !document.querySelector(':popover-open'), closeReader);

  function showMatch(found: CurrentMatch | undefined): void {
    setMatch(found);
    const isLoaded = conversation.store.getState().messages?.some(({ cursor }) => cursor === found?.cursor);
    if (found && !isLoaded) void conversation.jumpTo(found.cursor);
  }

  function showStart(): void {
    setMatch(undefined);
    void conversation.jumpToStart();
  }

  function showLatest(): void {
    setMatch(undefined);
    void conversation.jumpTo();
  }

  return (
    <div ref={root} className="reader" tabIndex={-1}>
      <ReaderHeader session={session}>
        <FindBar log={session} hit={session.hit} onShow={showMatch} />
      </ReaderHeader>
      <ErrorBoundary>
        <Body conversation={conversation} match={match} onStart={showStart} onLatest={showLatest} />
      </ErrorBoundary>
    </div>
  );
}

import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDownToLine, ArrowUpToLine, CircleAlert } from 'lucide-react';
import {
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { useStore } from 'zustand';
import type { PagedMessage } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { Banner } from '../ui/Banner.tsx';
import { Button } from '../ui/Button.tsx';
import { Detail } from '../ui/Detail.tsx';
import { ExpandedKeysContext } from './Collapsible.tsx';
import type { Conversation } from './conversation.ts';
import { type CurrentMatch, scrollToHighlight } from './highlight.ts';
import { MessageView } from './MessageView.tsx';

/** The next page is requested when the viewport is within this many messages of the loaded range's end. */
const LOOKAHEAD_MESSAGES = 25;
const EDGE_PX = 44;
const ESTIMATED_HEIGHT = 120;

interface MessageListProps {
  readonly conversation: Conversation;
  readonly match: CurrentMatch | undefined;
  readonly onStart: () => void;
  readonly onLatest: () => void;
}

export function MessageList({ conversation, match, onStart, onLatest }: MessageListProps): ReactNode {
  const { t } = useFormatters();
  const loadedRange = useStore(conversation.store);
  const messages = loadedRange.messages as readonly PagedMessage[];
  const matchIndex = messages.findIndex(({ cursor }) => cursor === match?.cursor);
  const defaultIndex = loadedRange.opensAtStart ? 0 : messages.length;
  const scroller = useRef<HTMLDivElement>(null);
  const [expandedKeys] = useState(() => new Set<string>());
  // eslint-disable-next-line react-hooks/incompatible-library -- the React Compiler is not used
  const virtualizer = useVirtualizer({
    count: messages.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => messages[index]?.cursor ?? index, [messages]),
    estimateSize: () => ESTIMATED_HEIGHT,
    // Starting near the target avoids rendering Markdown for messages that would be scrolled past.
    initialOffset: () => ESTIMATED_HEIGHT * (matchIndex >= 0 ? matchIndex : defaultIndex),
    // Preserves the scroll position when earlier pages are prepended.
    anchorTo: 'end',
    // Disables sticking to the end, where expanding a section would scroll its heading out of view.
    scrollEndThreshold: -1,
    paddingStart: EDGE_PX,
    paddingEnd: EDGE_PX,
    // A message must be measured while it is still above the view, or its true height would shift the text.
    overscan: 6,
  });
  const items = virtualizer.getVirtualItems();

  const scrollToTarget = useEffectEvent((isFirstRender: boolean) => {
    if (match && matchIndex >= 0) {
      const onSettled = (): void => scrollToHighlight(scroller.current);
      virtualizer.scrollToIndex(matchIndex, { align: 'center', onSettled });
    } else if (isFirstRender && !loadedRange.opensAtStart) virtualizer.scrollToEnd();
  });
  const hasRendered = useRef(false);
  useLayoutEffect(() => {
    scrollToTarget(!hasRendered.current);
    hasRendered.current = true;
  }, [match]);

  // Focuses the list for keyboard scrolling, unless the focus is in the header's search box.
  useEffect(() => {
    if (!document.activeElement?.closest('.reader-header')) scroller.current?.focus();
  }, []);

  const nearStart = (items[0]?.index ?? Infinity) < LOOKAHEAD_MESSAGES;
  const nearEnd = (items.at(-1)?.index ?? -Infinity) >= messages.length - LOOKAHEAD_MESSAGES;
  useEffect(() => {
    if (nearStart) void conversation.loadMore('earlier');
    if (nearEnd) void conversation.loadMore('later');
  }, [conversation, nearStart, nearEnd, messages]);

  const showsFirst = !loadedRange.hasEarlier && (virtualizer.scrollOffset ?? 0) <= EDGE_PX;
  const showsLast = !loadedRange.hasLater && items.at(-1)?.index === messages.length - 1;
  return (
    <div className="conversation">
      {loadedRange.error !== undefined && (
        <Banner
          tone="danger"
          icon={CircleAlert}
          title={t('reader.cannotReadMore')}
          actions={<Button onClick={onLatest}>{t('common.retry')}</Button>}
        >
          <Detail>{loadedRange.error}</Detail>
        </Banner>
      )}
      <div
        ref={scroller}
        className="messages"
        role="region"
        aria-label={t('reader.conversation')}
        tabIndex={0}
        onKeyDown={(event) => {
          if (event.key !== 'Home' && event.key !== 'End') return;
          event.preventDefault();
          (event.key === 'Home' ? onStart : onLatest)();
        }}
      >
        <div className="message-column" style={{ height: virtualizer.getTotalSize() }}>
          <p className="conversation-start">
            {t(loadedRange.hasEarlier ? 'common.loading' : 'reader.start')}
          </p>
          <ExpandedKeysContext value={expandedKeys}>
            {items.map(({ key, index, start }) => {
              const message = messages[index] as PagedMessage;
              return (
                <div key={key} ref={virtualizer.measureElement} data-index={index} style={{ top: start }}>
                  <MessageView
                    message={message}
                    previousMessage={messages[index - 1]}
                    match={index === matchIndex ? match : undefined}
                  />
                </div>
              );
            })}
          </ExpandedKeysContext>
        </div>
      </div>
      {items.length > 0 && (
        <div className="jump-buttons">
          {!showsLast && (
            <Button icon={ArrowDownToLine} onClick={onLatest}>
              {t('reader.latest')}
            </Button>
          )}
          {!showsFirst && (
            <Button icon={ArrowUpToLine} onClick={onStart}>
              {t('reader.goToStart')}
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

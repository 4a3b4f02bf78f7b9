import { createStore, type StoreApi } from 'zustand';
import type { PagedMessage, LogRef } from '../../core/app/protocol/api.ts';
import { api } from '../service/connection.ts';
import { getErrorMessage } from '../state/feedback.ts';

/** Beyond this count, messages at the opposite end are dropped, which bounds memory. */
const MAX_LOADED_MESSAGES = 1000;

/** The consecutive messages of a conversation that are in memory. */
export interface LoadedRange {
  /** Null until the first page has arrived. */
  readonly messages: readonly PagedMessage[] | null;
  readonly hasEarlier: boolean;
  readonly hasLater: boolean;
  /** Incremented when `messages` is replaced rather than extended, which invalidates the scroll position. */
  readonly resetCount: number;
  /** Whether `messages` was last replaced by the first page, so that the list opens at its top. */
  readonly opensAtStart?: boolean;
  readonly error?: string;
}

export interface Conversation {
  readonly store: StoreApi<LoadedRange>;
  /** Loads the page that contains the cursor `around`, or the last page. */
  jumpTo(around?: string): Promise<void>;
  jumpToStart(): Promise<void>;
  loadMore(direction: 'earlier' | 'later'): Promise<void>;
}

export function openConversation(log: LogRef): Conversation {
  const store = createStore<LoadedRange>(() => ({
    messages: null,
    hasEarlier: false,
    hasLater: false,
    resetCount: 0,
  }));
  let latestRequestId = 0;
  let isLoading = false;

  /** Ignores the response if a newer request has been sent. */
  async function loadPage(cursor: {
    before?: string;
    after?: string;
    around?: string;
    fromStart?: boolean;
  }): Promise<void> {
    const requestId = ++latestRequestId;
    isLoading = true;
    const page = await api.readPage({ ...log, ...cursor }).catch(getErrorMessage);
    if (requestId !== latestRequestId) return;
    isLoading = false;

    if (typeof page === 'string') return store.setState({ error: page });
    const { messages, hasEarlier, hasLater, resetCount } = store.getState();
    if (page.restarted || !messages || !(cursor.before ?? cursor.after)) {
      return store.setState({
        ...page,
        resetCount: resetCount + 1,
        opensAtStart: cursor.fromStart,
        error: undefined,
      });
    }
    const exceedsLimit = messages.length + page.messages.length > MAX_LOADED_MESSAGES;
    store.setState(
      cursor.before
        ? {
            messages: [...page.messages, ...messages].slice(0, MAX_LOADED_MESSAGES),
            hasEarlier: page.hasEarlier,
            hasLater: hasLater || exceedsLimit,
          }
        : {
            messages: [...messages, ...page.messages].slice(-MAX_LOADED_MESSAGES),
            hasEarlier: hasEarlier || exceedsLimit,
            hasLater: page.hasLater,
          },
    );
  }

  return {
    store,
    jumpTo: (around) => loadPage({ around }),
    jumpToStart: () => loadPage({ fromStart: true }),
    async loadMore(direction) {
      const { messages, hasEarlier, hasLater, error } = store.getState();
      if (isLoading || error !== undefined) return;
      if (direction === 'earlier' && hasEarlier) await loadPage({ before: messages?.[0]?.cursor });
      if (direction === 'later' && hasLater) await loadPage({ after: messages?.at(-1)?.cursor });
    },
  };
}

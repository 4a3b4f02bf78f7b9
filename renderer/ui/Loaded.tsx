import type { ReactNode } from 'react';
import type { ListState } from '../service/lists.ts';
import { ErrorState, Loading } from './EmptyState.tsx';

interface LoadedProps<Item> {
  readonly list: ListState<Item>;
  readonly children: (items: readonly Item[]) => ReactNode;
}

export function Loaded<Item>({ list, children }: LoadedProps<Item>): ReactNode {
  if (list.error !== undefined) return <ErrorState message={list.error} onRetry={list.retry} />;
  return list.items ? children(list.items) : <Loading />;
}

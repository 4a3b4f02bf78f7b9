import { type ReactNode, useState } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { Button } from './Button.tsx';

const INITIAL_ITEM_COUNT = 20;
const ITEM_COUNT_INCREMENT = 100;

interface ItemListProps<Item> {
  readonly items: readonly Item[];
  readonly getKey: (item: Item) => string;
  /** For a list that the service pages. Without it, `items` is the whole list. */
  readonly paging?: { readonly loadMore: (() => void) | undefined };
  readonly children: (item: Item) => ReactNode;
}

/** Shows the first page or the first `INITIAL_ITEM_COUNT` items, and more on request. */
export function ItemList<Item>({ items, getKey, paging, children }: ItemListProps<Item>): ReactNode {
  const { t } = useFormatters();
  const [visibleCount, setVisibleCount] = useState(INITIAL_ITEM_COUNT);
  const visibleItems = paging ? items : items.slice(0, visibleCount);
  const hiddenCount = items.length - visibleItems.length;
  const showMore =
    hiddenCount > 0 ? () => setVisibleCount(visibleCount + ITEM_COUNT_INCREMENT) : paging?.loadMore;
  return (
    <ul className="card item-list">
      {visibleItems.map((item) => (
        <li key={getKey(item)}>{children(item)}</li>
      ))}
      {showMore && (
        <li className="item-list-more">
          <Button variant="quiet" onClick={showMore}>
            {hiddenCount > 0 ? t('common.showMore', { count: hiddenCount }) : t('common.loadMore')}
          </Button>
        </li>
      )}
    </ul>
  );
}

interface ItemProps {
  readonly title: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

export function Item({ title, actions, children }: ItemProps): ReactNode {
  return (
    <div className="item">
      <div className="item-text">
        <div className="item-title">{title}</div>
        {children}
      </div>
      {actions && <div className="actions">{actions}</div>}
    </div>
  );
}

/** Short facts on one line, with a dot between them. */
export function Facts({ children }: { children: readonly (string | false | null | undefined)[] }): ReactNode {
  return <p className="muted facts">{children.filter(Boolean).join(' · ')}</p>;
}

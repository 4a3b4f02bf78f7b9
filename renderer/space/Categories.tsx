import type { ReactNode } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { CleanButton } from '../cleanup/CleanButton.tsx';
import { PathSizes } from '../cleanup/PathSizes.tsx';
import { useFormatters } from '../i18n/use-formatters.ts';
import { meetsVacuumThresholds } from '../sessions/rows.ts';
import { VacuumButton } from '../sessions/VacuumButton.tsx';
import { navigateTo } from '../state/navigation.ts';
import { Button } from '../ui/Button.tsx';
import { Item, ItemList } from '../ui/ItemList.tsx';
import { Section } from '../ui/Page.tsx';
import type { CategoryTotals } from './usage.ts';

interface CategoryProps {
  readonly totals: CategoryTotals;
  /** The rows of `current-logs`. */
  readonly rows: readonly SessionRow[];
}

function CategoryAction({ totals: { category, bytes, inTrashBytes }, rows }: CategoryProps): ReactNode {
  const { t } = useFormatters();
  switch (category) {
    case 'current-logs':
      return <VacuumButton rows={rows.filter(meetsVacuumThresholds)} />;
    case 'own-data':
      return inTrashBytes > 0 && <Button onClick={() => navigateTo('trash')}>{t('space.openTrash')}</Button>;
    case 'other':
      return null;
    default:
      // Leftovers include orphan sessions and empty directories, which have no size here before a preview.
      return (bytes > 0 || category === 'leftovers') && <CleanButton category={category} />;
  }
}

function Savings({ totals }: Pick<CategoryProps, 'totals'>): ReactNode {
  const { t, formatBytes } = useFormatters();
  const sizes = [
    ['freeable', totals.freeableNowBytes],
    ['viaTrash', totals.viaTrashBytes],
    ['inTrash', totals.inTrashBytes],
    ['unmeasured', totals.unmeasuredBytes],
  ] as const;
  const nonzeroSizes = sizes.filter(([, bytes]) => bytes > 0);
  if (nonzeroSizes.length === 0) return <span className="muted facts">{t('space.nothingToFree')}</span>;
  return nonzeroSizes.map(([key, bytes]) => (
    <span key={key} className={key === 'unmeasured' ? 'muted facts' : 'saving facts'}>
      {t(`space.${key}`, { size: formatBytes(bytes) })}
    </span>
  ));
}

function Category({ totals, rows }: CategoryProps): ReactNode {
  const { t, formatBytes } = useFormatters();
  const { category, bytes, largestParts } = totals;
  const about = t(`space.about.${category}`);
  return (
    <div className="category" data-category={category}>
      <Item
        title={
          <>
            <span className="swatch" />
            {t(`space.category.${category}`)}
            <span className="category-size">{formatBytes(bytes)}</span>
            <Savings totals={totals} />
          </>
        }
        actions={<CategoryAction totals={totals} rows={rows} />}
      >
        {largestParts.length > 0 ? (
          <details className="facts">
            <summary title={t('space.largest')}>{about}</summary>
            <PathSizes items={largestParts} />
          </details>
        ) : (
          <p className="muted facts">{about}</p>
        )}
      </Item>
    </div>
  );
}

interface CategoriesProps extends Pick<CategoryProps, 'rows'> {
  readonly categories: readonly CategoryTotals[];
}

export function Categories({ categories, rows }: CategoriesProps): ReactNode {
  const { t } = useFormatters();
  return (
    <Section title={t('space.categories')}>
      <div className="space-bar">
        {categories.map(
          ({ category, bytes }) =>
            bytes > 0 && <span key={category} data-category={category} style={{ flexGrow: bytes }} />,
        )}
      </div>
      <ItemList items={categories} getKey={({ category }) => category}>
        {(totals) => <Category totals={totals} rows={rows} />}
      </ItemList>
    </Section>
  );
}

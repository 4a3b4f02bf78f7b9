import { omitBy } from 'es-toolkit';
import { type ReactNode, useMemo } from 'react';
import {
  FILTER_ORIGINS,
  type FilterOrigin,
  type SessionFilter,
} from '../../core/app/protocol/session-filter.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useSessions } from '../service/lists.ts';
import { updateListView } from './list-view.ts';

const DAY_MS = 86_400_000;
const AGE_DAYS = [7, 30, 90, 365];
const SIZE_BYTES = [100_000, 1_000_000, 10_000_000, 100_000_000];

interface SelectorProps<Value> {
  readonly name: 'project' | 'origin' | 'age' | 'size';
  readonly value: Value | undefined;
  readonly options: readonly (readonly [value: Value, label: string])[];
  readonly onChange: (value: Value | undefined) => void;
}

function Selector<Value extends string | number>({
  name,
  value,
  options,
  onChange,
}: SelectorProps<Value>): ReactNode {
  const { t } = useFormatters();
  return (
    <select
      aria-label={t(`selectors.label.${name}`)}
      value={value ?? ''}
      onChange={(event) => onChange(options[event.target.selectedIndex - 1]?.[0])}
    >
      <option value="">{t(`selectors.any.${name}`)}</option>
      {options.map(([optionValue, label]) => (
        <option key={optionValue} value={optionValue}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** The controls for the command line's selectors. */
export function Selectors({ selectors }: { selectors: SessionFilter }): ReactNode {
  const { t, formatBytes } = useFormatters();
  const { items } = useSessions();
  const { project } = selectors;
  // Includes the chosen project after its last session has been moved or deleted.
  const projects = useMemo(
    () => [...new Set([project, ...(items ?? []).map(({ cwd }) => cwd)].flatMap((cwd) => cwd || []))].sort(),
    [items, project],
  );
  const updateSelectors = (changes: SessionFilter): void =>
    updateListView({ selectors: omitBy({ ...selectors, ...changes }, (value) => value === undefined) });
  const describeOrigin = (origin: FilterOrigin): string =>
    origin === 'main' ? t('selectors.main') : t(`reader.origin.${origin}`);

  return (
    <div className="actions selectors" role="group" aria-label={t('selectors.toggle')}>
      <Selector
        name="project"
        value={project}
        options={projects.map((cwd) => [cwd, cwd])}
        onChange={(cwd) => updateSelectors({ project: cwd })}
      />
      <Selector
        name="origin"
        value={selectors.origins?.[0]}
        options={FILTER_ORIGINS.map((origin) => [origin, describeOrigin(origin)])}
        onChange={(origin) => updateSelectors({ origins: origin && [origin] })}
      />
      <Selector
        name="age"
        value={selectors.olderThanMs}
        options={AGE_DAYS.map((days) => [days * DAY_MS, t('selectors.olderThan', { days })])}
        onChange={(olderThanMs) => updateSelectors({ olderThanMs })}
      />
      <Selector
        name="size"
        value={selectors.largerThanBytes}
        options={SIZE_BYTES.map((bytes) => [bytes, t('selectors.largerThan', { size: formatBytes(bytes) })])}
        onChange={(largerThanBytes) => updateSelectors({ largerThanBytes })}
      />
      {(['isArchived', 'isBlank'] as const).map((key) => (
        <label key={key}>
          <input
            type="checkbox"
            checked={selectors[key] ?? false}
            onChange={(event) => updateSelectors({ [key]: event.target.checked || undefined })}
          />
          {t(`selectors.${key}`)}
        </label>
      ))}
    </div>
  );
}

import type { ReactNode } from 'react';
import type { Settings } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useAppState } from '../state/app-state.ts';
import { Setting } from './Setting.tsx';
import { useSave } from './use-save.ts';

/** Selects the DSH release that health checks and repairs are for. */
export function TargetSetting(): ReactNode {
  const { t } = useFormatters();
  const { settings, targets } = useAppState((state) => state);
  const { saveError, save } = useSave();
  const newestRelease = targets.find((target) => target !== 'latest');
  return (
    <Setting name={t('settings.name.target')} about={t('settings.about.target')} saveError={saveError}>
      {(control) => (
        <select
          {...control}
          value={settings.target}
          onChange={(event) => void save({ target: event.target.value as Settings['target'] })}
        >
          {targets.map((target) => (
            <option key={target} value={target}>
              {target === 'latest' ? t('settings.latestTarget', { release: newestRelease }) : target}
            </option>
          ))}
        </select>
      )}
    </Setting>
  );
}

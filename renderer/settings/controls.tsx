import { type ReactNode, useState } from 'react';
import type { LanguageSetting, Settings } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { useAppState } from '../state/app-state.ts';
import { runAndReportErrors } from '../state/feedback.ts';
import { DraftInput } from './DraftInput.tsx';
import {
  type NumberKey,
  type ParseResult,
  parseFieldInput,
  formatFieldValue,
  type SwitchKey,
  UNITS,
} from './fields.ts';
import { Setting } from './Setting.tsx';
import { useSave } from './use-save.ts';

function useLabels(key: keyof Settings): { name: string; about: string } {
  const { t } = useFormatters();
  const about: Partial<Record<keyof Settings, string>> = t('settings.about', { returnObjects: true });
  return { name: t(`settings.name.${key}`), about: about[key] ?? '' };
}

export function SwitchSetting({ name }: { name: SwitchKey }): ReactNode {
  const isOn = useAppState((state) => state.settings[name]);
  const { saveError, save } = useSave();
  return (
    <Setting {...useLabels(name)} saveError={saveError}>
      {(control) => (
        <input
          {...control}
          type="checkbox"
          role="switch"
          checked={isOn}
          onChange={() => void save({ [name]: !isOn })}
        />
      )}
    </Setting>
  );
}

export function PauseSetting(): ReactNode {
  const { t } = useFormatters();
  const paused = useAppState((state) => state.schedule.paused);
  const toggle = (): void => runAndReportErrors(api.setPaused({ paused: !paused }));
  return (
    <Setting name={t('settings.pause')} about={t('settings.pauseAbout')}>
      {(control) => <input {...control} type="checkbox" role="switch" checked={paused} onChange={toggle} />}
    </Setting>
  );
}

export function NumberSetting({ name }: { name: NumberKey }): ReactNode {
  const { t } = useFormatters();
  const displayValue = useAppState((state) => formatFieldValue(name, state.settings[name]));
  const [parsed, setParsed] = useState<ParseResult>();
  const { saveError, save } = useSave();
  const unit = UNITS[name].name;

  function commitText(text: string): void {
    const result = parseFieldInput(name, text);
    setParsed(result);
    if ('value' in result && (text !== displayValue || saveError)) void save({ [name]: result.value });
  }

  const problem = parsed && 'problem' in parsed ? t(`settings.${parsed.problem}`) : undefined;
  return (
    <Setting {...useLabels(name)} problem={problem} saveError={saveError}>
      {(control) => (
        <>
          <DraftInput
            {...control}
            aria-describedby={`${control.id}-unit ${control['aria-describedby']}`}
            className="number-field"
            inputMode="decimal"
            value={displayValue}
            onCommit={commitText}
          />
          <span className="unit" id={`${control.id}-unit`}>
            {unit && t(`settings.unit.${unit}`)}
          </span>
        </>
      )}
    </Setting>
  );
}

export function LogFileSetting(): ReactNode {
  const value = useAppState((state) => state.settings.logFile);
  const { saveError, save } = useSave();
  return (
    <Setting {...useLabels('logFile')} saveError={saveError}>
      {(control) => (
        <DraftInput
          {...control}
          className="path-field"
          value={value}
          onCommit={(logFile) => void save({ logFile })}
        />
      )}
    </Setting>
  );
}

export function LanguageSetting(): ReactNode {
  const { t } = useFormatters();
  const value = useAppState((state) => state.settings.language);
  const { saveError, save } = useSave();
  const names: Record<LanguageSetting, string> = {
    system: t('settings.systemLanguage'),
    en: 'English',
    'zh-CN': '简体中文',
  };
  return (
    <Setting {...useLabels('language')} saveError={saveError}>
      {(control) => (
        <select
          {...control}
          value={value}
          onChange={(event) => void save({ language: event.target.value as LanguageSetting })}
        >
          {Object.entries(names).map(([language, name]) => (
            <option key={language} value={language}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Setting>
  );
}

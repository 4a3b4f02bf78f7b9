import { type ReactNode, useId } from 'react';
import type { ApiError } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { ErrorText } from './ErrorText.tsx';

interface ControlProps {
  readonly id: string;
  readonly 'aria-describedby': string;
  readonly 'aria-invalid': boolean;
}

interface SettingProps {
  readonly name: string;
  readonly about?: string;
  /** The validation error for the typed text. */
  readonly problem?: string;
  /** The service's reason for not saving it. */
  readonly saveError?: ApiError;
  readonly children: (control: ControlProps) => ReactNode;
}

export function SaveError({ error }: { error?: ApiError }): ReactNode {
  const { t } = useFormatters();
  if (error === undefined) return null;
  return (
    <p role="alert" className="field-problem">
      {t('settings.refused')} <ErrorText error={error} />
    </p>
  );
}

/** One labelled row of the settings. */
export function Setting({ name, about, problem, saveError, children }: SettingProps): ReactNode {
  const id = useId();
  return (
    <div className="item setting">
      <div className="item-text">
        <label htmlFor={id}>{name}</label>
        <div id={`${id}-about`}>
          {about && <p className="muted facts">{about}</p>}
          {problem && (
            <p role="alert" className="field-problem">
              {problem}
            </p>
          )}
          <SaveError error={saveError} />
        </div>
      </div>
      <div className="actions">
        {children({ id, 'aria-describedby': `${id}-about`, 'aria-invalid': Boolean(problem ?? saveError) })}
      </div>
    </div>
  );
}

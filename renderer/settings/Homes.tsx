import { Folder, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { stripQuotes } from '../service/logs.ts';
import { useAppState } from '../state/app-state.ts';
import { runAndReportErrors } from '../state/feedback.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { SaveError } from './Setting.tsx';
import { useSave } from './use-save.ts';

export function Homes(): ReactNode {
  const { t } = useFormatters();
  const { homes, homesFixed, shell, settings } = useAppState((state) => state);
  const [inputText, setInputText] = useState('');
  const { saveError, save } = useSave();
  const paths = homes.map((home) => home.path);

  async function addHome(path: string | null): Promise<void> {
    // Omits a discovered home that has no `sessions` directory.
    const retainedPaths = homes.filter((home) => home.exists || home.added).map((home) => home.path);
    if (path && (await save({ homes: [...new Set([...retainedPaths, path])] }))) setInputText('');
  }

  return (
    <div className="card item-list">
      {homes.map(({ path, exists }) => (
        <div key={path} className="home">
          <Folder className="muted" />
          <span className="home-path">{path}</span>
          <Badge tone={exists ? 'good' : 'warning'}>{t(exists ? 'homes.found' : 'homes.missing')}</Badge>
          {!homesFixed && homes.length > 1 && (
            <IconButton
              icon={X}
              label={t('homes.remove', { path })}
              onClick={() => void save({ homes: paths.filter((other) => other !== path) })}
            />
          )}
        </div>
      ))}
      {homesFixed ? (
        <p className="muted facts">{t('homes.fixed')}</p>
      ) : (
        <form
          className="actions add-home"
          onSubmit={(event) => {
            event.preventDefault();
            void addHome(stripQuotes(inputText));
          }}
        >
          <input
            aria-label={t('homes.path')}
            aria-invalid={saveError !== undefined}
            placeholder={t('homes.path')}
            spellCheck={false}
            value={inputText}
            onChange={(event) => setInputText(event.target.value)}
          />
          <Button type="submit" disabled={inputText.trim() === ''}>
            {t('homes.add')}
          </Button>
          {shell === 'electron' && (
            <Button onClick={() => runAndReportErrors(api.chooseDirectory().then(addHome))}>
              {t('homes.browse')}
            </Button>
          )}
          {settings.homes.length > 0 && (
            <Button variant="quiet" onClick={() => void save({ homes: [] })}>
              {t('homes.automatic')}
            </Button>
          )}
          <SaveError error={saveError} />
        </form>
      )}
    </div>
  );
}

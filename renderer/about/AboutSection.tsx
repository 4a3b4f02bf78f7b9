import './about.css';
import { Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { About } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { useAppState } from '../state/app-state.ts';
import { runAndReportErrors } from '../state/feedback.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/Page.tsx';

export function AboutSection(): ReactNode {
  const { t } = useFormatters();
  const version = useAppState((state) => state.version);
  const [about, setAbout] = useState<About>();
  const [isCopied, setIsCopied] = useState(false);
  useEffect(() => runAndReportErrors(api.getAbout().then(setAbout)), []);

  async function copyDiagnostics(): Promise<void> {
    setIsCopied(false);
    // Safari allows a clipboard write only during the click, so the item takes the pending text.
    await navigator.clipboard.write([new ClipboardItem({ 'text/plain': api.getDiagnostics() })]);
    setIsCopied(true);
  }

  return (
    <Section title={t('about.title')}>
      <div className="card item-list">
        <div className="item">
          <div className="item-text">
            <p>DSH Vacuum {version}</p>
            {about && (
              <p className="muted facts">
                {about.runtime} · {about.system}
              </p>
            )}
            <p className="muted facts">{t('about.license')}</p>
          </div>
          {about?.releasesUrl && (
            <div className="actions">
              <a className="link" href={about.releasesUrl} target="_blank" rel="noreferrer">
                {t('about.openReleases')}
              </a>
            </div>
          )}
        </div>
        <div className="item">
          <div className="item-text">
            <p>{t('about.diagnostics')}</p>
            <p className="muted facts">{t('about.diagnosticsContent')}</p>
            {about && <p className="muted facts log-path">{t('about.logPath', { path: about.logPath })}</p>}
          </div>
          <div className="actions">
            <span aria-live="polite">{isCopied && t('about.copied')}</span>
            <Button icon={Copy} onClick={() => runAndReportErrors(copyDiagnostics())}>
              {t('about.copyDiagnostics')}
            </Button>
          </div>
        </div>
      </div>
    </Section>
  );
}

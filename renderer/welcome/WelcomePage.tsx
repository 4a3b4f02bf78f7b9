import './welcome.css';
import { Hand, ShieldCheck, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { SwitchSetting } from '../settings/controls.tsx';
import { Homes } from '../settings/Homes.tsx';
import { runJob } from '../state/feedback.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/Page.tsx';
import appIcon from '../../build/icons/app.svg';

const GUARANTEES = [
  { name: 'same', Icon: ShieldCheck },
  { name: 'undo', Icon: Undo2 },
  { name: 'asks', Icon: Hand },
] as const;

export function WelcomePage(): ReactNode {
  const { t } = useFormatters();
  return (
    <div className="page welcome">
      <header>
        <img src={appIcon} alt="" />
        <h1 tabIndex={-1}>{t('welcome.title')}</h1>
        <p className="muted">{t('welcome.intro')}</p>
      </header>
      <ul className="guarantees">
        {GUARANTEES.map(({ name, Icon }) => (
          <li key={name}>
            <Icon />
            <strong>{t(`welcome.${name}`)}</strong>
            <p className="muted facts">{t(`welcome.${name}Body`)}</p>
          </li>
        ))}
      </ul>
      <Section title={t('welcome.homes')}>
        <Homes />
        <div className="card item-list">
          <SwitchSetting name="enabled" />
        </div>
      </Section>
      <footer>
        <Button variant="primary" onClick={() => runJob(api.scan())}>
          {t('welcome.scan')}
        </Button>
        <p className="muted facts">{t('welcome.scanNote')}</p>
      </footer>
    </div>
  );
}

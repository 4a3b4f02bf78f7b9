import './settings.css';
import type { ReactNode } from 'react';
import { AboutSection } from '../about/AboutSection.tsx';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useAppState } from '../state/app-state.ts';
import { Page, Section } from '../ui/Page.tsx';
import { LanguageSetting, LogFileSetting, NumberSetting, PauseSetting, SwitchSetting } from './controls.tsx';
import { Homes } from './Homes.tsx';
import { ScheduleSetting } from './ScheduleSetting.tsx';
import { TargetSetting } from './TargetSetting.tsx';

function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Section title={title}>
      <div className="card item-list">{children}</div>
    </Section>
  );
}

export function SettingsPage(): ReactNode {
  const { t } = useFormatters();
  const canOpenAtLogin = useAppState((state) => state.canOpenAtLogin);
  const canPause = useAppState((state) => state.settings.enabled || state.schedule.paused);
  return (
    <Page title={t('pages.settings')} subtitle={t('settings.subtitle')}>
      <Group title={t('settings.group.general')}>
        <LanguageSetting />
        <TargetSetting />
        {canOpenAtLogin && <SwitchSetting name="openAtLogin" />}
      </Group>
      <Group title={t('settings.group.schedule')}>
        <SwitchSetting name="enabled" />
        <ScheduleSetting />
        <SwitchSetting name="dryRun" />
        {canPause && <PauseSetting />}
      </Group>
      <Section title={t('settings.group.homes')} about={t('homes.about')}>
        <Homes />
      </Section>
      <Group title={t('settings.group.thresholds')}>
        <NumberSetting name="minChunkRows" />
        <NumberSetting name="minRatio" />
        <NumberSetting name="minSavingBytes" />
        <NumberSetting name="maxFilesPerRun" />
      </Group>
      <Group title={t('settings.group.safety')}>
        <NumberSetting name="liveWindowMs" />
        <SwitchSetting name="keepOriginal" />
        <NumberSetting name="trashRetentionDays" />
      </Group>
      <Group title={t('settings.group.advanced')}>
        <NumberSetting name="startDelayMs" />
        <NumberSetting name="minIntervalMs" />
        <LogFileSetting />
      </Group>
      <AboutSection />
    </Page>
  );
}

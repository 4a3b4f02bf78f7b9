import { Import } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PluginImportOffer, Settings } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { runAndReportErrors } from '../state/feedback.ts';
import { Banner } from '../ui/Banner.tsx';
import { Button } from '../ui/Button.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Facts } from '../ui/ItemList.tsx';
import { describeFileIssues, formatWithUnit } from './describe-issues.ts';
import type { NumberKey } from './fields.ts';

function describeValue(formatters: Formatters, key: keyof Settings, value: unknown): string {
  if (typeof value === 'boolean') return formatters.t(value ? 'settings.on' : 'settings.off');
  return typeof value === 'number' ? formatWithUnit(formatters, key as NumberKey, value) : String(value);
}

/** Lists every imported value, because one of them may enable vacuuming without approval. */
export function PluginImportBanner({ offer }: { offer: PluginImportOffer }): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const changes = Object.entries(offer.settings) as [keyof Settings, unknown][];
  const answer = (accept: boolean) => () => runAndReportErrors(api.answerPluginImport({ accept }));
  return (
    <Banner
      tone="neutral"
      icon={Import}
      title={t(changes.length > 0 ? 'banners.pluginTitle' : 'banners.pluginUnusable')}
      actions={
        changes.length > 0 ? (
          <>
            <Button onClick={answer(false)}>{t('banners.pluginDecline')}</Button>
            <Button onClick={answer(true)}>{t('banners.pluginImport')}</Button>
          </>
        ) : (
          <Button onClick={answer(false)}>{t('banners.noticeAccept')}</Button>
        )
      }
    >
      <Facts>
        {changes.map(([key, value]) =>
          t('settings.change', {
            name: t(`settings.name.${key}`),
            value: describeValue(formatters, key, value),
          }),
        )}
      </Facts>
      {describeFileIssues(formatters, offer.issues)}
      <Detail>{offer.issues.length > 0 ? offer.path : offer.problems.join(' ')}</Detail>
      {offer.problems.length > 0 && <Facts>{[t('banners.pluginAdvice')]}</Facts>}
    </Banner>
  );
}

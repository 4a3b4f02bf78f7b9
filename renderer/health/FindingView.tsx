import type { ReactNode } from 'react';
import type { Effect, Finding, FindingLocation, Release } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { Detail } from '../ui/Detail.tsx';
import { Facts } from '../ui/ItemList.tsx';
import { useFindingDescriptions } from './use-finding-descriptions.ts';

/** One line for each effect, naming the releases other than `target` that have it. */
function describeOtherEffects(
  { t, formatList }: Formatters,
  { effects }: Finding,
  target?: Release,
): string[] {
  const releases = (Object.keys(effects) as Release[]).filter((release) => release !== target);
  return [...Map.groupBy(releases, (release) => effects[release] as Effect)].map(([effect, affected]) =>
    t('health.inReleases', { releases: formatList(affected), effect: t(`effect.${effect}`) }),
  );
}

function Effects({ finding, target }: { finding: Finding; target?: Release }): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const effect = target && finding.effects[target];
  const otherEffects = describeOtherEffects(formatters, finding, target);
  if (!target && otherEffects.length === 0) return null;
  return (
    <>
      <dt>{t('health.effectLabel')}</dt>
      {target && (
        <dd>
          <strong>
            {t('health.inReleases', {
              releases: target,
              effect: effect ? t(`effect.${effect}`) : t('health.noEffect'),
            })}
          </strong>
        </dd>
      )}
      {otherEffects.map((text) => (
        <dd key={text}>{text}</dd>
      ))}
    </>
  );
}

function TechnicalDetails({ finding }: { finding: Finding }): ReactNode {
  const { t } = useFormatters();
  const locationFields = Object.entries(finding.place) as [keyof FindingLocation, number][];
  return (
    <details className="facts">
      <summary>{t('health.technical')}</summary>
      <Facts>
        {[
          ...locationFields.map(([name, value]) => t(`health.location.${name}`, { value })),
          finding.count > 1 && t('health.times', { count: finding.count }),
        ]}
      </Facts>
      <Detail>{`${finding.kind}: ${finding.message}`}</Detail>
    </details>
  );
}

interface FindingViewProps {
  readonly finding: Finding;
  readonly target: Release | undefined;
  /** Omits the effects and technical details. */
  readonly brief?: boolean;
}

/** Shows the description, effects, remedy and data loss. */
export function FindingView({ finding, target, brief }: FindingViewProps): ReactNode {
  const { t, joinSentences } = useFormatters();
  const describeFinding = useFindingDescriptions();
  const { kind, subject, remedy, loss, lostEvents } = finding;
  return (
    <div className="finding">
      <p>
        {describeFinding(kind)} {subject && kind === 'duplicate-folder' && t('health.retainedCopy')}{' '}
        {subject && <code className="muted">{subject}</code>}
      </p>
      <dl className="facts">
        {!brief && <Effects finding={finding} target={target} />}
        {(remedy !== 'none' || finding.severity !== 'note') && (
          <>
            <dt>{t('health.remedyLabel')}</dt>
            <dd>{t(`remedy.${remedy}`)}</dd>
          </>
        )}
        {remedy !== 'none' && (
          <>
            <dt>{t('health.lossLabel')}</dt>
            <dd>
              {joinSentences([
                t(`loss.${loss}`),
                lostEvents !== undefined && t('health.lostEvents', { count: lostEvents }),
                finding.unverifiedRows !== undefined && t('health.unverifiedRows'),
              ])}
            </dd>
          </>
        )}
      </dl>
      {!brief && <TechnicalDetails finding={finding} />}
    </div>
  );
}

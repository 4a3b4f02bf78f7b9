/** From v3 on DSH skips an unknown event that is `ignorable`. A migration of an older log accepts none, so it is dropped there. */
import { isDshEvent, isLegacyRow } from '../../../dsh/format/events.ts';
import { toSafeIdentifier } from '../../../dsh/format/identifier.ts';
import { defineFinding, type FindingDetails } from '../model/finding-definitions.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const UNKNOWN_EVENT = defineFinding({
  kind: 'unknown-event',
  severity: 'compat',
  defectClass: 'unknown-content',
  remedy: 'rewrite',
  loss: 'metadata',
  message: 'An event has a type that DSH does not know',
  description: {
    en: 'A plugin or a newer DSH logged an event of an unknown type.',
    'zh-CN': '插件或更新版 DSH 记录了未知类型的事件。',
  },
});

const createStage: StageFactory = createEventStage(({ collector, format, isMigrated, target }) => {
  const acceptsIgnorable = !isMigrated || !format.allowsPluginEvents;
  return (row) => {
    const { type, event } = row;
    const reportEvent = (details: FindingDetails): void =>
      void collector.addFindingAt(row, UNKNOWN_EVENT, { subject: toSafeIdentifier(type), ...details });

    if (!isMigrated && target.unknownEventTypes?.has(type) && !event.ignorable) {
      reportEvent({ defectClass: 'later-event-type', loss: 'nothing' });
      event.ignorable = row.changed = true;
    }
    if (format.eventTypes.has(type) || (acceptsIgnorable ? event.ignorable === true : isLegacyRow(event)))
      return true;
    if (acceptsIgnorable) {
      reportEvent({ loss: 'nothing' });
      event.ignorable = row.changed = true;
      return true;
    }
    // An event of a later format may affect the model's input, so it is never dropped.
    const isRetained = isDshEvent(type);
    reportEvent({
      ...(event.ignorable && { defectClass: 'migration-violation' }),
      ...(isRetained && { remedy: 'none', loss: 'nothing' }),
    });
    return isRetained;
  };
});

export const unknownEventRule = {
  findings: [UNKNOWN_EVENT],
  phase: 'content',
  requires: 'compat',
  createStage,
} satisfies Rule;

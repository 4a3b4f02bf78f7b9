import { type FormatDefinition, splitNames } from './definition.ts';
import { V1 } from './v1.ts';

/** Moves fragments into `data.stream`, and the end of a fork's inherited part from the header into an event. */
export const V2: FormatDefinition = {
  ...V1,
  version: 2,
  headerKeys: new Set([...V1.headerKeys.values().filter((key) => key !== 'seedLength'), 'isSeeded']),
  seedMarker: 'isSeeded',
  eventTypes: new Set([
    ...V1.eventTypes,
    ...splitNames('assistant/attempt feedback/message-put feedback/message-delete'),
  ]),
  fragments: 'streams',
};

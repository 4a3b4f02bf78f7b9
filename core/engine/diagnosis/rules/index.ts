import { COMMON_FINDINGS } from '../model/common-findings.ts';
import type { LocalizedText } from '../model/finding-definitions.ts';
import type { FindingKind } from '../model/findings.ts';
import { attemptsRule } from './attempts.ts';
import { badSectorRule } from './bad-sector.ts';
import { brokenStepsRule } from './broken-steps.ts';
import { callIdsRule } from './call-ids.ts';
import { chunkReferencesRule } from './chunk-references.ts';
import { commandsRule } from './commands.ts';
import { compactionsRule } from './compactions.ts';
import { deliveryMarkersRule } from './delivery-markers.ts';
import { descriptorV2Rule } from './descriptor-v2.ts';
import { emptyCallNamesRule } from './empty-call-names.ts';
import { forkMarkerRule } from './fork-marker.ts';
import { forkedResultsRule } from './forked-results.ts';
import { framesRule } from './frames.ts';
import { headerRule } from './header.ts';
import { imageOffloadsRule } from './image-offloads.ts';
import { inboxRule } from './inbox.ts';
import { linesRule } from './lines.ts';
import { loneSurrogatesRule } from './lone-surrogates.ts';
import { malformedFieldsRule } from './malformed-fields.ts';
import { malformedMessagesRule } from './malformed-messages.ts';
import { messageFieldsRule } from './message-fields.ts';
import { missingFieldsRule } from './missing-fields.ts';
import { missingMessageIdRule } from './missing-message-id.ts';
import { nestedCallsRule } from './nested-calls.ts';
import { nullStreamRule } from './null-stream.ts';
import { orderRule } from './order.ts';
import { oversizedRule } from './oversized.ts';
import { pathsRule } from './paths.ts';
import { payloadsRule } from './payloads.ts';
import { presetOriginRule } from './preset-origin.ts';
import { rangeSeqsRule } from './range-seqs.ts';
import { referencesRule } from './references.ts';
import { replacementsRule } from './replacements.ts';
import { requestHeadersRule } from './request-headers.ts';
import { retriesRule } from './retries.ts';
import { streamRecordsRule } from './stream-records.ts';
import { subagentCatalogRule } from './subagent-catalog.ts';
import { surfaceFieldsRule } from './surface-fields.ts';
import { systemMessagesRule } from './system-messages.ts';
import { titlesRule } from './titles.ts';
import { tokenClaimsRule } from './token-claims.ts';
import { toolAdditionsRule } from './tool-additions.ts';
import { toolCallsRule } from './tool-calls.ts';
import { turnReasonsRule } from './turn-reasons.ts';
import { turnsRule } from './turns.ts';
import { unknownContentRule } from './unknown-content.ts';
import { unknownEventRule } from './unknown-event.ts';
import { unknownFieldsRule } from './unknown-fields.ts';
import { unknownSourceRule } from './unknown-source.ts';
import { unreadableFileRule } from './unreadable-file.ts';

/** One entry per file in this directory. Event fixes, log checks and the stages of one phase run in this order. */
export const RULES = [
  unreadableFileRule,
  badSectorRule,
  framesRule,
  linesRule,
  pathsRule,
  unknownContentRule,
  missingFieldsRule,
  malformedMessagesRule,
  missingMessageIdRule,
  nullStreamRule,
  malformedFieldsRule,
  orderRule,
  surfaceFieldsRule,
  forkMarkerRule,
  turnReasonsRule,
  loneSurrogatesRule,
  unknownEventRule,
  unknownFieldsRule,
  callIdsRule,
  requestHeadersRule,
  messageFieldsRule,
  systemMessagesRule,
  descriptorV2Rule,
  presetOriginRule,
  unknownSourceRule,
  emptyCallNamesRule,
  titlesRule,
  payloadsRule,
  brokenStepsRule,
  turnsRule,
  retriesRule,
  attemptsRule,
  chunkReferencesRule,
  streamRecordsRule,
  toolCallsRule,
  nestedCallsRule,
  commandsRule,
  toolAdditionsRule,
  deliveryMarkersRule,
  subagentCatalogRule,
  inboxRule,
  referencesRule,
  forkedResultsRule,
  replacementsRule,
  compactionsRule,
  imageOffloadsRule,
  tokenClaimsRule,
  rangeSeqsRule,
  headerRule,
  oversizedRule,
] as const;

export const FINDING_DEFINITIONS = [...COMMON_FINDINGS, ...RULES.flatMap(({ findings }) => findings)];

/** Returns the text that the window shows for each finding kind. */
export const getFindingDescriptions = (): Record<FindingKind, LocalizedText> =>
  Object.fromEntries(FINDING_DEFINITIONS.map(({ kind, description }) => [kind, description]));

import type { DshRelease } from '../release.ts';
import { defineConversationPayloads } from './conversation-payloads.ts';
import type { Migration, Schema } from './fields.ts';
import { defineMessageSchemas } from './messages.ts';
import { defineStatePayloads } from './state-payloads.ts';
import { V3_PAYLOADS } from './v3-payloads.ts';

export type PayloadSchemas = ReadonlyMap<string, Schema>;

const schemasByMigration = new Map<string, PayloadSchemas>();

function definePayloads(migration: Migration): Record<string, Schema> {
  if (migration.from >= 3) return V3_PAYLOADS;
  const messages = defineMessageSchemas(migration);
  return {
    ...defineConversationPayloads(migration, messages),
    ...defineStatePayloads(migration, messages.content),
  };
}

/** Returns the `data` that `release` accepts when it migrates a log of format `version`, by event type. */
export function getMigratedPayloadSchemas(release: DshRelease, version: number): PayloadSchemas {
  const acceptsLegacyPayloads = release.effects['legacy-payload'] === undefined;
  return schemasByMigration.getOrInsertComputed(
    `${release.id} ${version}`,
    () =>
      new Map(
        Object.entries(definePayloads({ from: version, to: release.formatVersion, acceptsLegacyPayloads })),
      ),
  );
}

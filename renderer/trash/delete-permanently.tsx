import { sumBy } from 'es-toolkit';
import type {
  DeletePermanentlyRequest,
  JobResult,
  QuarantinedItem,
  TrashItem,
  WithHome,
} from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { api } from '../service/connection.ts';
import { getDisplayName, getProjectName } from '../service/logs.ts';
import { askConfirmation } from '../state/confirmation.ts';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import { OrphansNote } from './DescendantsNote.tsx';

type Entry = WithHome<TrashItem | QuarantinedItem>;

interface Deletion {
  readonly what: DeletePermanentlyRequest['what'];
  readonly entries: readonly Entry[];
  /** The entries that hold a conversation. The confirmation names them. */
  readonly conversations: readonly Entry[];
  readonly warning: string | false;
}

async function confirmAndDelete(
  { t, formatBytes, joinSentences }: Formatters,
  { what, entries, conversations, warning }: Deletion,
): Promise<JobResult | null> {
  if (entries.length === 0) return null;
  const isConfirmed = await askConfirmation({
    title: t('trash.emptyTitle', {
      count: entries.length,
      size: formatBytes(sumBy(entries, ({ bytes }) => bytes)),
    }),
    body: (
      <>
        <p>{joinSentences([warning, t('trash.irreversible')])}</p>
        <OrphansNote entries={conversations} />
        {conversations.length > 0 && (
          <ItemList items={conversations} getKey={({ home, key }) => home + key}>
            {(entry) => (
              <Item title={getDisplayName(entry)}>
                <Facts>{[getProjectName(entry), formatBytes(entry.bytes)]}</Facts>
              </Item>
            )}
          </ItemList>
        )}
      </>
    ),
    confirmLabel: t('trash.deletePermanently'),
    isIrreversible: true,
  });
  if (!isConfirmed) return null;
  return api.deletePermanently({ what, entries: entries.map(({ home, key }) => ({ home, id: key })) });
}

/** An entry that is added while the confirmation is open stays. Resolves to null if declined. */
export async function confirmAndEmptyTrash(formatters: Formatters): Promise<JobResult | null> {
  const entries = await api.listTrash();
  const conversations = entries.filter(({ kind }) => kind === 'session');
  const count = conversations.length;
  const warning = count > 0 && formatters.t('trash.includesSessions', { count });
  return confirmAndDelete(formatters, { what: 'trash', entries, conversations, warning });
}

export function confirmAndEmptyQuarantine(
  formatters: Formatters,
  entries: readonly Entry[],
): Promise<JobResult | null> {
  const warning = formatters.t('trash.onlyCopy');
  return confirmAndDelete(formatters, { what: 'quarantine', entries, conversations: entries, warning });
}

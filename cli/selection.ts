import { UsageError } from '../core/base/errors/failure.ts';
import type { Selection } from '../core/dsh/home/select.ts';
import type { ReadContext } from '../core/engine/conversation/sessions/batches.ts';
import type { StoredItem } from '../core/engine/conversation/sessions/match-directories.ts';
import type { CommonOptions } from './options.ts';
import { getSessionFilter } from './selectors.ts';

export const NO_MATCH_MESSAGE = 'No session matches the selectors.';

/** `stored` extends the selectors to the sessions in the trash and the quarantine. */
export type SelectorScope = 'home' | 'stored';

async function listStoredItems(home: string): Promise<StoredItem[]> {
  const { listTrashEntries } = await import('../core/transaction/trash/list.ts');
  const { listQuarantineEntries } = await import('../core/transaction/quarantine/list.ts');
  return [
    ...(await listTrashEntries(home)).map(({ id, path, files }) => ({
      id,
      path,
      location: files[0].location,
    })),
    ...(await listQuarantineEntries(home)).filter(({ isQuarantined }) => isQuarantined),
  ];
}

/** Converts the ids and selectors in `options`. The reader is imported only if a selector is set. */
export async function resolveSelection(
  context: ReadContext,
  options: CommonOptions,
  scope: SelectorScope,
): Promise<Selection> {
  const filter = getSessionFilter(options);
  if (!filter) return { sessions: options.session };
  const { findMatchingDirectories } =
    await import('../core/engine/conversation/sessions/match-directories.ts');
  const storedItems = scope === 'stored' ? await listStoredItems(context.home) : [];
  const matchingDirectories = await findMatchingDirectories(context, filter, storedItems);
  return { sessions: options.session, matchingDirectories };
}

/** Returns the id or id prefix of the session that `options` selects. Throws `UsageError` unless there is exactly one. */
export async function resolveSingleSession(context: ReadContext, options: CommonOptions): Promise<string> {
  const filter = getSessionFilter(options);
  let ids = options.session ?? [];
  if (filter) {
    const { listSessions } = await import('../core/engine/conversation/sessions/list-sessions.ts');
    const { sessions } = await listSessions(context, { sessions: options.session, filter });
    ids = sessions.map(({ id }) => id);
  }
  const [id, ...otherIds] = ids;
  if (id === undefined)
    throw new UsageError(filter ? NO_MATCH_MESSAGE : 'Name a session, by an argument or with --session ID.');
  if (otherIds.length === 0) return id;
  const examples = ids.slice(0, 3).join(', ') + (ids.length > 3 ? ', …' : '');
  throw new UsageError(
    `This command reads one session at a time, but ${ids.length} are selected: ${examples}`,
  );
}

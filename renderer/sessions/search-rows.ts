import type { SessionRow } from '../../core/app/protocol/api.ts';
import { getDisplayName, getProjectName } from '../service/logs.ts';

/** A shorter term would match the ids of unrelated sessions. */
const MIN_ID_PREFIX_LENGTH = 6;

/** Removes the differences of case, accents and character width. */
const normalizeText = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();

const stripIdPrefix = (id: string): string => id.replace(/^session-/, '');

function matchesHiddenField({ id, cwd = '' }: SessionRow, term: string): boolean {
  if (/[\\/]/.test(term)) return normalizeText(cwd).includes(term);
  const [idSuffix, termSuffix] = [stripIdPrefix(id.toLowerCase()), stripIdPrefix(term)];
  return termSuffix.length >= MIN_ID_PREFIX_LENGTH ? idSuffix.startsWith(termSuffix) : term === id;
}

/** Every term must occur in the displayed name or project, be a part of the project's path, or start the id. */
export function searchRows(rows: readonly SessionRow[], query: string): readonly SessionRow[] {
  const terms = normalizeText(query).split(/\s+/).filter(Boolean);
  if (terms.length === 0) return rows;
  return rows.filter((row) => {
    const visibleText = normalizeText(`${getDisplayName(row)}\n${getProjectName(row)}`);
    return terms.every((term) => visibleText.includes(term) || matchesHiddenField(row, term));
  });
}

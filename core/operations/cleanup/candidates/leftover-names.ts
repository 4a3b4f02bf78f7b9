/** Recognizes, by name alone, what DSH and other tools leave under `sessions/`. */
import { type Generation, parseGenerationName } from '../../../dsh/format/versions.ts';

const BACKUP_SUFFIX = /\.(?:bak(?:[-.].*)?|orig)$/;
const RESIDUE_SUFFIX = /~deleting-[0-9a-f]{12}$/;

/** Returns the generation that `name` is a backup of, such as v4 for `session.v4.jsonl.zstd.bak-1`. */
export const parseBackupName = (name: string): Generation | undefined =>
  BACKUP_SUFFIX.test(name) ? parseGenerationName(name.replace(BACKUP_SUFFIX, '')) : undefined;

/** DSH renames a session's directory to `<id>~deleting-<12 hex>` before it removes it. */
export const isDeletionResidue = (directory: string): boolean => RESIDUE_SUFFIX.test(directory);

/** The cleanup task registry: one line for each file in this directory. */
export { attachments } from './attachments.ts';
export { backups } from './backups.ts';
export { cacheRecords } from './cache-records.ts';
export { deletionResidue } from './deletion-residue.ts';
export { emptyDirectories } from './empty-directories.ts';
export { orphanSessions } from './orphan-sessions.ts';
export { requestImages } from './request-images.ts';
export { searchIndexes } from './search-indexes.ts';
export { supersededGenerations } from './superseded-generations.ts';

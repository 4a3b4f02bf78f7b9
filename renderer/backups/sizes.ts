import type { BackupSummary } from '../../core/app/protocol/api.ts';

/** Excludes `pluginOriginalBytes`: DSH Vacuum never deletes the plugin's copies. */
export const getBackupBytes = (log: BackupSummary): number =>
  log.recordBytes + log.originalBytes + log.parityBytes;

/** What `forget` can delete: it keeps parity while the log exists. */
export const getDeletableBytes = (log: BackupSummary): number =>
  getBackupBytes(log) - (log.logExists ? log.parityBytes : 0);

/**
 * Reorders logs that are sorted by descending size, so that the number of logs and the bytes progress at the same rate.
 * Workers take time per byte and commits per log, so the two then overlap. The largest log stays first.
 */
export function interleaveBySize<Log extends { readonly size: number }>(logs: readonly Log[]): Log[] {
  const totalBytes = logs.reduce((sum, { size }) => sum + size, 0);
  let [front, back, orderedBytes] = [0, logs.length - 1, 0];
  return logs.map((_, orderedCount) => {
    const areBytesAhead = orderedBytes * logs.length > orderedCount * totalBytes;
    const log = logs[areBytesAhead ? back-- : front++] as Log;
    orderedBytes += log.size;
    return log;
  });
}

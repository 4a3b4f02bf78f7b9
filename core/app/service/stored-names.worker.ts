import { fstatSync, lstatSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { maxBy } from 'es-toolkit';
import { defineTask } from '../../base/workers/task.ts';
import { parseGenerationName } from '../../dsh/format/versions.ts';
import { getRevision } from '../../dsh/home/logs.ts';
import { openLogFile } from '../../dsh/log/log-file.ts';
import { indexSpans } from '../../engine/conversation/frame-index.ts';
import { readLogFacts } from '../../engine/conversation/sessions/log-facts.ts';
import type { SessionName, StoredItem } from './stored-names.ts';

async function readName({ home, file, name }: StoredItem): Promise<SessionName> {
  const stats = lstatSync(file);
  const files = stats.isDirectory()
    ? readdirSync(file, { withFileTypes: true }).flatMap((entry) =>
        entry.isFile() ? { name: entry.name, file: join(file, entry.name) } : [],
      )
    : [{ name, file }].filter(() => stats.isFile());
  const logs = files.flatMap((candidate) => {
    const generation = parseGenerationName(candidate.name);
    return generation ? [{ file: candidate.file, ...generation }] : [];
  });
  const newest = maxBy(logs, ({ version }) => version);
  if (!newest) return {};
  using log = openLogFile(newest);
  const logStats = fstatSync(log.fd);
  const identity = {
    home,
    path: relative(home, newest.file),
    id: '',
    inode: logStats.ino,
    revision: getRevision(logStats),
  };
  const { title, cwd } = readLogFacts(await indexSpans({ ...log, ...identity, version: newest.version }));
  return { title, cwd };
}

/** An item that is not a readable log or session directory has no name. */
export const readNames = defineTask(async (items: readonly StoredItem[]) => {
  const names: SessionName[] = [];
  for (const item of items) names.push(await readName(item).catch(() => ({})));
  return names;
});

import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [packages, release, home] = process.argv.slice(2) as [string, string, string];
const require = createRequire(join(packages, 'package.json'));
const importPackage = (name: string) => import(pathToFileURL(require.resolve(`@deepseek-ai/${name}`)).href);

const ctx = new (await importPackage('cordis')).Context();
const PLUGINS = {
  session: undefined,
  'session-persistence-jsonl': { root: join(home, 'sessions'), compression: 'zstd' },
  'session-projection': undefined,
  'session-stats': undefined,
  'session-title': { fallbackMaxWords: 5, fallbackMaxBytes: 40, maxTitleBytes: 80 },
  storage: undefined,
  'storage-json': { root: join(home, 'storages') },
  'storage-domain': { backend: 'json' },
  'session-projection-cache': { writeEveryEvents: 1000, writeIntervalMs: 1000 },
};
for (const [name, config] of Object.entries(PLUGINS)) {
  const plugin = await importPackage(`dsh-${name}`);
  await ctx.plugin(plugin.default ?? plugin, config);
}
const cache = await new Promise<any>((resolve) =>
  ctx.inject(['sessionProjectionCache'], (ready: any) => resolve(ready.sessionProjectionCache)),
);

async function openIn010(header: any) {
  const listedTitle = cache.cachedSnapshot(header)?.values.title;
  return { listedTitle, shown: (await cache.coldSnapshot(header.id)).values };
}

async function openIn015({ header: { id } }: any) {
  const handle = await ctx.sessionPersistence.open(id, 'read');
  const { events } = await handle.read();
  const identity = [handle.header, handle.inheritedEventCount];
  await handle.close();
  const listedTitle = (cache.cachedSnapshot(...identity) ?? cache.cachedPredecessorTitle(...identity))?.values
    .title;
  return { listedTitle, shown: cache.coldSnapshot(...identity, events).values };
}

const sessions: Record<string, unknown> = {};
for (const row of await ctx.sessionPersistence.list()) {
  sessions[(row.header ?? row).id] = await (release === '0.1.0' ? openIn010(row) : openIn015(row));
}
process.stdout.write(JSON.stringify(sessions));

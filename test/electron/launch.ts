import { EventEmitter } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire, registerHooks } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { createClient } from '../core/app/service/client.ts';
import { createTempDirectory } from '../support/homes.ts';
import { parseLines } from '../support/log-file.ts';
import { waitUntil } from '../support/wait-until.ts';
import { createFakeElectron } from './fake-electron.ts';

const require = createRequire(import.meta.url);

// Each launch loads another electron-store, which listens for signals.
process.setMaxListeners(0);

/** Creates the app data and config directories of a user whose only DSH home is `home`. */
export function createUserDirectories(home: string, files: Record<string, object> = {}) {
  const appData = createTempDirectory('app-data');
  const config = join(appData, 'DSH Vacuum');
  mkdirSync(config);
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(config, name), JSON.stringify(content));
  return { appData, config, env: { DSH_HOME: home, DSH_VACUUM_CONFIG_DIR: config } };
}

/** Loads a built app into this process, by Node's own loader, with the fake in place of Electron. */
export function launchApp(appDirectory: string, user: ReturnType<typeof createUserDirectories>, start = {}) {
  const { electron, desktop } = createFakeElectron({
    appData: user.appData,
    home: user.appData,
    downloads: createTempDirectory(),
  });
  Object.assign(desktop, start);
  for (const [name, value] of Object.entries(user.env)) vi.stubEnv(name, value);
  vi.stubGlobal('fakeElectron', electron);

  // The query makes every launch evaluate its modules again.
  const query = `?${crypto.randomUUID()}`;
  const source = `export const { ${Object.keys(electron).join()} } = fakeElectron; export default fakeElectron;`;
  const hooks = registerHooks({
    resolve: (specifier, context, next) =>
      specifier === 'electron'
        ? { url: `fake:electron${query}`, shortCircuit: true }
        : next(specifier, context),
    load: (url, context, next) =>
      url.startsWith('fake:') ? { format: 'module', source, shortCircuit: true } : next(url, context),
  });
  const { main } = require(join(appDirectory, 'package.json'));
  const entry = join(createTempDirectory(), 'entry.mjs');
  writeFileSync(entry, `import ${JSON.stringify(pathToFileURL(join(appDirectory, main)).href + query)};`);
  // The app's process listeners are captured, so that they do not handle the test runner's errors.
  const processEvents = new EventEmitter();
  const addListener = vi.spyOn(process, 'on').mockImplementation((name, listener) => {
    processEvents.on(name, listener);
    return process;
  });
  try {
    require(entry);
  } finally {
    addListener.mockRestore();
    hooks.deregister();
  }

  async function quit() {
    if (desktop.exitCode === undefined) electron.app.quit();
    await waitUntil(() => desktop.exitCode ?? Promise.reject(new Error('Still running')));
  }
  onTestFinished(quit);

  const first = <T>(list: () => T[], what: string) =>
    waitUntil(() => list()[0] ?? Promise.reject(new Error(`No ${what}. ${desktop.errors.join()}`)));

  return {
    electron,
    desktop,
    quit,
    processEvents,
    readAppLog: () => parseLines(readFileSync(join(user.config, 'logs/app.log'), 'utf8')),
    tray: () => first(() => desktop.trays, 'tray'),
    window: () => first(() => desktop.windows, 'window'),
    notification: (title: RegExp) =>
      first(
        () => desktop.notifications.filter(({ options }) => title.test(options.title!)),
        `notification ${title}`,
      ),
    /** The page's side of the bridge. */
    async page() {
      const window = await this.window();
      return createClient(window.runPreload({ origin: 'dshv://app', parent: null }).dshVacuum!);
    },
  };
}

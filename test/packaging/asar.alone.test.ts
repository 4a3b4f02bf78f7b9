import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { extractAll, listPackage, statFile } from '@electron/asar';
import { beforeAll, describe, expect, test } from 'vitest';
import { bundleApp, runTool } from '../electron/build-app.ts';
import { launchApp, createUserDirectories } from '../electron/launch.ts';
import { NO_THRESHOLD_SETTINGS, createHomeWithSessions } from '../core/app/service/fixtures.ts';
import { PROJECT_DIRECTORY } from '../support/built-cli.ts';
import { readTexts, createTempDirectory } from '../support/homes.ts';

/** The real configuration, around an empty stub of Electron, so that nothing is downloaded. */
function buildAsar() {
  // In the project itself, since electron-builder misses optional packages behind a link.
  bundleApp(PROJECT_DIRECTORY);
  const output = createTempDirectory('release');
  const placeholder = createTempDirectory('electron');
  mkdirSync(join(placeholder, 'resources'));
  writeFileSync(join(placeholder, 'electron'), '');
  const config = {
    extends: join(PROJECT_DIRECTORY, 'build/electron-builder.yml'),
    directories: { output },
    electronDist: placeholder,
    electronFuses: null,
    electronLanguages: null,
  };
  const configFile = join(output, 'offline.json');
  writeFileSync(configFile, JSON.stringify(config));
  runTool('electron-builder/cli.js', ['--linux', 'dir', '--config', configFile]);
  return globSync(join(output, '*/resources/app.asar'))[0]!;
}

describe.runIf(process.platform === 'linux')('app.asar', () => {
  let asar: string;
  let paths: string[];

  beforeAll(() => {
    asar = buildAsar();
    paths = listPackage(asar, { isPack: false }).map((path) => path.slice(1));
  });

  test('contains the app, every worker and the window, and no sources or tools', () => {
    const workers = globSync('core/**/*.worker.ts', { cwd: PROJECT_DIRECTORY });
    expect(paths).toEqual(
      expect.arrayContaining([
        'out/main/index.js',
        'out/preload/index.cjs',
        'dist/renderer/index.html',
        ...workers.map((path) => path.replace(/.*\/(.*)\.ts/, 'out/main/$1.js')),
      ]),
    );
    const excludedPattern =
      /^(core|cli|test|tools)\b|^node_modules\/(electron|vite|react|node|koffi|@koromix)$|\.[coa]$/;
    expect(paths.filter((path) => excludedPattern.test(path))).toEqual([]);
  });

  test('has the licence notices of the project and of the bundled packages beside it', () => {
    const readNotices = (name: string) => readFileSync(join(asar, '../licenses', name), 'utf8');
    expect(readNotices('LICENSE.txt')).toContain('MIT');
    expect(readNotices('third-party-main.md')).toMatch(/^## conf - .*Copyright/ms);
    expect(readNotices('third-party-window.md')).toMatch(/^## react - .*Copyright/ms);
    expect(readFileSync(join(PROJECT_DIRECTORY, 'dist/THIRD-PARTY-LICENSES.md'), 'utf8')).toContain(
      '## commander - ',
    );
  });

  test('unpacks every native module, so that the system can load it', () => {
    const natives = paths.filter((path) => path.endsWith('.node'));
    expect(natives.join()).toContain('node-addon-system');
    for (const path of natives) {
      expect(statFile(asar, path).unpacked, path).toBe(true);
      expect(existsSync(`${asar}.unpacked/${path}`), path).toBe(true);
    }
  });

  test('has all that the engine needs: it vacuums, checks, reads and restores from its contents', async () => {
    const contents = createTempDirectory('asar');
    extractAll(asar, contents);
    const home = createHomeWithSessions(1);
    const before = readTexts(home);
    const { api } = await launchApp(
      contents,
      createUserDirectories(home, { 'config.json': NO_THRESHOLD_SETTINGS }),
    ).page();

    const { files: logs } = await api.scan();
    const vacuum = await api.vacuum({ logs });
    expect(vacuum).toMatchObject({ outcome: 'done', totals: { changed: 1, failed: 0 } });
    expect(await api.checkHealth()).toMatchObject({ outcome: 'done', files: [{ status: 'healthy' }] });
    expect((await api.readPage(logs[0]!)).messages).not.toEqual([]);
    expect(readFileSync(join(home, 'dsh-vacuum/catalog.sqlite'), 'latin1')).toMatch(/^SQLite/);
    expect(await api.restoreRuns({ runs: vacuum.runs })).toMatchObject({
      outcome: 'done',
      totals: { changed: 1 },
    });
    expect(readTexts(home)).toEqual(before);
  });
});

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  NO_THRESHOLD_SETTINGS,
  createHomeWithSessions,
  createOverdueState,
} from '../core/app/service/fixtures.ts';
import { chromiumPath, isChromiumMissing } from '../support/chromium.ts';
import { readTexts, snapshotTree } from '../support/homes.ts';
import { buildApp } from './build-app.ts';
import { createCancellableEvent } from './fake-electron.ts';
import { waitUntil } from '../support/wait-until.ts';
import { launchApp, createUserDirectories } from './launch.ts';
import { vacuumAndUndoInWindow } from './window-scenario.ts';

let built: string;
const { platform, argv } = process;
const setPlatform = (value: string) => Object.defineProperty(process, 'platform', { value });
const getLabels = (tray) => tray.items.flatMap(({ label }) => label ?? []);
const getIconName = (tray) => basename(tray.image).replace(/(Template)?\.\w+$/, '');
const createOverdueUser = (home: string) =>
  createUserDirectories(home, {
    'config.json': { ...NO_THRESHOLD_SETTINGS, enabled: true },
    'state.json': createOverdueState(home),
  });

beforeAll(() => void (built = buildApp()));

afterEach(() => {
  setPlatform(platform);
  process.argv = argv;
  vi.unstubAllEnvs();
});

test('from launch, through the notification, to vacuum and undo', async () => {
  const home = createHomeWithSessions(2);
  const before = readTexts(home);
  process.argv = [...argv, '--hidden'];
  vi.stubEnv('WAYLAND_DISPLAY', '').stubEnv('XDG_SESSION_TYPE', '');
  const app = launchApp(built, createOverdueUser(home), { idleState: 'active' });
  const tray = await app.tray();
  await waitUntil(() => expect(getLabels(tray)).toContain('Waiting until you are away'));

  app.desktop.idleState = 'locked';
  app.electron.powerMonitor.emit('resume');
  const offer = await app.notification(/^Free [\d.]+\u00a0kB from 2 sessions\?$/);
  expect(offer.options.body).toMatch(/^DSH will have \d+% fewer events to load/);
  await waitUntil(() => expect(getIconName(tray)).toBe('approval'));
  expect(app.desktop.windows).toEqual([]);

  offer.emit('click', createCancellableEvent());
  expect((await app.window()).url).toBe('dshv://app/index.html#sessions');
  expect(readTexts(home)).toEqual(before);

  offer.press('Vacuum');
  const result = await app.notification(/^Freed /);
  expect(readTexts(home)).not.toEqual(before);
  await waitUntil(() =>
    expect(getLabels(tray)).toContainEqual(expect.stringMatching(/^Space saved: [\d.]+\u00a0kB$/)),
  );

  result.press('Undo');
  await app.notification(/^Vacuum undone$/);
  expect(readTexts(home)).toEqual(before);
  await waitUntil(() => {
    expect(getIconName(tray)).toBe('idle');
    expect(tray.items).toContainEqual(expect.objectContaining({ label: 'Undo last vacuum', enabled: false }));
  });
  expect(JSON.stringify(app.desktop.notifications)).not.toContain('Secret');
});

test('the tray alone can approve after a restart, and undo; in Chinese', async () => {
  const home = createHomeWithSessions(1);
  const before = readTexts(home);
  const user = createOverdueUser(home);
  const earlier = launchApp(built, user);
  await earlier.notification(/^Free /);
  await earlier.quit();

  const app = launchApp(built, user, { languages: ['zh-Hans-CN', 'en'] });
  const tray = await app.tray();
  tray.choose('整理 1 个会话');
  await app.notification(/^已释放/);
  await waitUntil(() => tray.choose('撤销上次整理'));
  await app.notification(/^已撤销整理$/);
  expect(readTexts(home)).toEqual(before);
});

test('a first launch opens the window, is off, and leaves the home untouched', async () => {
  const home = createHomeWithSessions(1);
  const before = snapshotTree(home);
  const app = launchApp(built, createUserDirectories(home));
  const { api } = await app.page();
  expect(await api.getState()).toMatchObject({ firstRun: true, shell: 'electron', version: '1.2.3' });
  expect(await api.chooseDirectory()).toBe('/chosen');
  expect(getLabels(await app.tray())).toEqual([
    'Schedule is off',
    'Space saved: 0\u00a0B',
    'Scan now',
    'Review',
    'Undo last vacuum',
    'Pause',
    'Settings',
    'Open at login',
    'DSH Vacuum 1.2.3',
    'Copy diagnostics',
    'Quit',
  ]);
  expect(snapshotTree(home)).toEqual(before);
});

test('closing the window keeps the app, a second launch brings it back, and Quit ends it', async () => {
  const user = createUserDirectories(createHomeWithSessions(0));
  const app = launchApp(built, user);
  (await app.window()).destroy();

  const second = launchApp(built, user, { isFirstInstance: false });
  expect(second.desktop).toMatchObject({ exitCode: 0, trays: [] });
  app.electron.app.emit('second-instance');
  const { views } = await app.page();
  const tray = await app.tray();
  tray.choose('Settings');
  await waitUntil(() => expect(views).toEqual(['settings']));
  expect(app.desktop.windows).toHaveLength(1);
  expect(app.desktop.exitCode).toBeUndefined();

  tray.choose('Quit');
  await waitUntil(() => expect(app.desktop.exitCode).toBe(0));
});

describe('the window', () => {
  test('is sandboxed, cannot navigate and is denied permissions', async () => {
    const app = launchApp(built, createUserDirectories(createHomeWithSessions(0)));
    const window = await app.window();
    expect(window.options.webPreferences).toMatchObject({
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
    });
    const navigation = createCancellableEvent();
    window.webContents.emit('will-navigate', navigation);
    expect(navigation.defaultPrevented).toBe(true);
    expect(window.openHandler!({} as never)).toEqual({ action: 'deny' });
    const answer = vi.fn();
    app.desktop.permissionHandler!({} as never, 'media', answer, {} as never);
    expect(answer).toHaveBeenCalledWith(false);
  });

  test('can call the service only from the top frame of the app page', async () => {
    const app = launchApp(built, createUserDirectories(createHomeWithSessions(0)));
    const window = await app.window();
    const frames = [null, { origin: 'null', parent: null }, { origin: 'dshv://app', parent: {} as never }];
    for (const frame of frames) {
      const { dshVacuum, ...others } = window.runPreload(frame);
      expect([Object.keys(dshVacuum!), others]).toEqual([['post', 'onMessage'], {}]);
      dshVacuum!.post(JSON.stringify({ t: 'q', m: 'setPaused', a: [{ paused: true }] }));
    }
    const { api } = await app.page();
    await api.dismissFailure();
    expect((await api.getState()).schedule.paused).toBe(false);
  });

  test.skipIf(isChromiumMissing)('works in Chromium over the preload bridge', async () => {
    const home = createHomeWithSessions(1);
    const app = launchApp(built, createUserDirectories(home, { 'config.json': NO_THRESHOLD_SETTINGS }));
    const bridge = (await app.window()).runPreload({ origin: 'dshv://app', parent: null }).dshVacuum!;
    const browser = await chromium.launch({ executablePath: chromiumPath });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    // Chromium lacks the dshv scheme, so every request is answered here by the app's handler.
    await page.route('**', async (route) => {
      const { pathname } = new URL(route.request().url());
      const response = await app.desktop.schemes.get('dshv')!(new Request(`dshv://app${pathname}`));
      const body = Buffer.from(await response.arrayBuffer());
      await route.fulfill({ status: response.status, headers: Object.fromEntries(response.headers), body });
    });
    await page.exposeFunction('post', bridge.post);
    await page.addInitScript(
      'dshVacuum = { post: (text) => post(text), onMessage: (f) => addEventListener("message", (e) => f(e.data)) }',
    );
    bridge.onMessage((text) => void page.evaluate(`postMessage(${JSON.stringify(text)})`).catch(() => {}));
    await page.goto('https://app.test/index.html');
    await vacuumAndUndoInWindow(page, home);
  });

  test('is served with a strict policy, from the renderer directory only', async () => {
    const app = launchApp(built, createUserDirectories(createHomeWithSessions(0)));
    const { url } = await app.window();
    const get = async (address: string) => app.desktop.schemes.get('dshv')!(new Request(address));
    const page = await get(url);
    expect(page.headers.get('Content-Security-Policy')).toMatch(/default-src 'none'.*connect-src 'none'/);
    const assets = [...(await page.text()).matchAll(/(?:src|href)="(\.[^"]+)"/g)];
    expect(assets).not.toEqual([]);
    for (const [, path] of assets) expect((await get(new URL(path!, url).href)).status).toBe(200);
    for (const up of ['../../', '%2e%2e/%2e%2e/', '..%2f..%2f', '..%5c..%5c']) {
      expect((await get(`dshv://app/${up}out/main/index.js`)).status).toBe(404);
    }
  });
});

describe.runIf(platform === 'linux')('on each system', () => {
  test('Linux: open at login is an autostart entry, stored through electron-store', async () => {
    vi.stubEnv('APPIMAGE', '/opt/100% "mine"/$dsh.AppImage');
    const user = createUserDirectories(createHomeWithSessions(0));
    const entry = join(user.appData, 'autostart/dsh-vacuum.desktop');
    const tray = await launchApp(built, user).tray();
    tray.choose('Open at login');
    await waitUntil(() =>
      expect(readFileSync(entry, 'utf8')).toContain(
        String.raw`Exec="/opt/100%% \\"mine\\"/\\$dsh.AppImage" "--hidden"`,
      ),
    );
    expect(JSON.parse(readFileSync(join(user.config, 'config.json'), 'utf8'))).toMatchObject({
      openAtLogin: true,
    });
    await waitUntil(() =>
      expect(tray.items.find(({ label }) => label === 'Open at login')?.checked).toBe(true),
    );
    tray.choose('Open at login');
    await waitUntil(() => expect(existsSync(entry)).toBe(false));
  });

  test.each([
    ['darwin', 'offTemplate.png'],
    ['win32', 'off.ico'],
  ])('%s: the tray takes %s', async (system, icon) => {
    const user = createUserDirectories(createHomeWithSessions(0));
    process.argv = [...argv, '--hidden'];
    setPlatform(system);
    const app = launchApp(built, user);
    expect(basename((await app.tray()).image)).toBe(icon);
  });
});

test('all icons differ', () => {
  const directory = join(built, 'out/main/icons');
  const images = readdirSync(directory).map((name) => readFileSync(join(directory, name), 'base64'));
  expect(new Set(images).size).toBe(6 * 4 + 1);
});

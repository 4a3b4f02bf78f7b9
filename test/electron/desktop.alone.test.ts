import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import {
  NO_THRESHOLD_SETTINGS,
  createHomeWithSessions,
  createOverdueState,
} from '../core/app/service/fixtures.ts';
import { createTempDirectory } from '../support/homes.ts';
import { waitUntil } from '../support/wait-until.ts';
import { buildApp } from './build-app.ts';
import { createCancellableEvent } from './fake-electron.ts';
import { createUserDirectories, launchApp } from './launch.ts';

let appDirectory: string;
const { platform, argv } = process;
const isLinux = platform === 'linux';
const createUser = (settings = {}) =>
  createUserDirectories(createHomeWithSessions(0), { 'config.json': settings });
const readSettings = (user) => JSON.parse(readFileSync(join(user.config, 'config.json'), 'utf8'));
const findLoginMenuItem = (tray) => tray.items.find(({ label }) => label === 'Open at login');

/** Launches as at login, without a window, and resolves when the tray exists. */
async function launchHidden(system: string, user = createUser(), desktopState = {}) {
  Object.defineProperty(process, 'platform', { value: system });
  process.argv = [...argv, '--hidden'];
  const app = launchApp(appDirectory, user, desktopState);
  return { app, tray: await app.tray(), desktop: app.desktop };
}

beforeAll(() => void (appDirectory = buildApp()));

afterEach(() => {
  Object.defineProperty(process, 'platform', { value: platform });
  process.argv = argv;
  vi.unstubAllEnvs();
});

describe('the window', () => {
  test('is visible without ready-to-show, and has the app icon', async () => {
    const window = await launchApp(appDirectory, createUser()).window();
    expect([window.isVisible, basename(window.options.icon as string)]).toEqual([true, 'app.png']);
  });

  test('has translated zoom, close and context menu items', async () => {
    const app = launchApp(appDirectory, createUser());
    const { api } = await app.page();
    await api.updateSettings({ language: 'zh-CN' });
    await waitUntil(() =>
      expect(app.desktop.applicationMenu!.items.flatMap(({ submenu }) => submenu)).toEqual(
        expect.arrayContaining([
          { role: 'zoomIn', label: '放大' },
          { role: 'close', label: '关闭' },
        ]),
      ),
    );
    const { webContents } = await app.window();
    for (const selectionText of ['', 'text'])
      webContents.emit('context-menu', createCancellableEvent(), { isEditable: false, selectionText });
    expect(app.desktop.contextMenus).toEqual([[{ role: 'copy', label: '复制' }]]);
  });
});

describe('failures', () => {
  test('a renderer crash is logged, and the window can be reopened', async () => {
    const app = launchApp(appDirectory, createUser(), { messageBoxAnswer: 'Reopen' });
    const crashedWindow = await app.window();
    crashedWindow.webContents.emit('render-process-gone', createCancellableEvent(), {
      reason: 'oom',
      exitCode: 5,
    });
    expect(await app.window()).not.toBe(crashedWindow);
    expect(app.desktop.messageBoxes).toMatchObject([{ message: 'The window stopped working' }]);
    expect(app.readAppLog().at(-1)).toMatchObject({ event: 'process-gone', reason: 'oom', exitCode: 5 });
  });

  test('a load error is logged, and its dialog copies the diagnostics', async () => {
    const loadError = Object.assign(new Error('failed'), { code: 'ERR_FILE_NOT_FOUND' });
    const { desktop } = launchApp(appDirectory, createUser(), {
      loadError,
      messageBoxAnswer: 'Copy diagnostics',
    });
    await waitUntil(() => expect(desktop.clipboardText).toMatch(/"page-load".*ERR_FILE_NOT_FOUND/));
    expect(desktop.windows).toEqual([]);
  });

  test('an unhandled rejection is logged; an uncaught exception is also shown, and exits', async () => {
    const { app, tray, desktop } = await launchHidden(platform);
    app.processEvents.emit('unhandledRejection', new RangeError('Secret'));
    tray.choose('Copy diagnostics');
    await waitUntil(() => expect(desktop.clipboardText).toMatch(/^DSH Vacuum 1\.2\.3.*"RangeError"/s));
    expect(desktop.exitCode).toBeUndefined();

    await app.quit();
    app.processEvents.emit('uncaughtException', new TypeError('Secret'));
    expect(desktop).toMatchObject({ exitCode: 1, errors: [expect.stringMatching(/has to quit.*app\.log/s)] });
    expect(app.readAppLog().at(-1)).toMatchObject({ source: 'uncaughtException', name: 'TypeError' });
    expect(JSON.stringify(app.readAppLog())).not.toContain('Secret');
  });
});

describe.runIf(isLinux)('notifications', () => {
  const createActivation = (text: string) => ({ type: 'action', arguments: text });

  test('macOS: permission is requested when the schedule is enabled', async () => {
    const { app, tray, desktop } = await launchHidden('darwin');
    expect(desktop.hasNotificationPresenter).toBe(false);
    tray.choose('Settings');
    await (await app.page()).api.updateSettings({ enabled: true });
    await waitUntil(() => expect(desktop.hasNotificationPresenter).toBe(true));
  });

  test('Windows: the activator is registered at launch, and a toast that launched the app opens the window', async () => {
    const { desktop } = await launchHidden('win32', createUser(), {
      pendingActivation: createActivation(''),
    });
    expect(desktop).toMatchObject({ hasNotificationPresenter: true, errors: [] });
    expect(desktop.windows).toHaveLength(1);
  });

  test('a failed notification opens the window only if the user started the job', async () => {
    const home = createHomeWithSessions(1);
    const user = createUserDirectories(home, {
      'config.json': { ...NO_THRESHOLD_SETTINGS, enabled: true },
      'state.json': createOverdueState(home),
    });
    const { app, tray, desktop } = await launchHidden('linux', user, { failsNotifications: true });
    await waitUntil(() =>
      expect(app.readAppLog()).toContainEqual(expect.objectContaining({ event: 'notification-failed' })),
    );
    expect(desktop.windows).toEqual([]);
    await waitUntil(() => tray.choose('Vacuum 1 session'));
    expect((await app.window()).url).toMatch(/#history$/);
  });

  test('Windows: a toast of an earlier launch opens the window, also after a newer toast', async () => {
    const { app, tray, desktop } = await launchHidden('win32');
    // The scan needs the real platform's locks and process list.
    Object.defineProperty(process, 'platform', { value: platform });
    tray.choose('Scan now');
    const { id } = await app.notification(/^Nothing worth/);
    desktop.activationHandler!(createActivation(`type=action&action=0&tag=${id}`));
    expect(desktop.windows).toEqual([]);
    desktop.activationHandler!(createActivation('type=action&action=0&tag=earlier'));
    expect(desktop.windows).toHaveLength(1);
  });
});

describe.runIf(isLinux)('the login item', () => {
  test.each([
    ['darwin', undefined],
    ['win32', ['--hidden']],
  ])('%s: the switch of the system takes precedence at launch', async (system, args) => {
    for (const isLoginItemDisabled of [false, true]) {
      const user = createUser({ openAtLogin: true });
      const loginItem = { openAtLogin: true, args };
      const { tray, desktop } = await launchHidden(system, user, { loginItem, isLoginItemDisabled });
      expect([
        readSettings(user).openAtLogin,
        findLoginMenuItem(tray).checked,
        desktop.loginItem!.openAtLogin,
      ]).toEqual(Array(3).fill(!isLoginItemDisabled));
    }
  });

  test.each(['darwin', 'win32'])('%s: a registration that the system ignores is reported', async (system) => {
    const { app, tray } = await launchHidden(system, createUser(), { ignoresLoginItems: true });
    tray.choose('Open at login');
    await waitUntil(() =>
      expect(app.readAppLog().at(-1)).toMatchObject({ event: 'notice', kind: 'login-item-failed' }),
    );
  });

  test('Windows: a changed command line is rewritten', async () => {
    const loginItem = { openAtLogin: true, args: ['/old/checkout', '--hidden'] };
    const { desktop } = await launchHidden('win32', createUser({ openAtLogin: true }), { loginItem });
    expect(desktop.loginItem).toEqual({ openAtLogin: true, args: ['--hidden'] });
  });

  test('macOS: an unpackaged app does not offer it', async () => {
    const { tray, desktop } = await launchHidden('darwin', createUser({ openAtLogin: true }), {
      isPackaged: false,
    });
    expect([findLoginMenuItem(tray), desktop.loginItem]).toEqual([undefined, undefined]);
  });

  test.each([
    ['Exec="/old" "--hidden"', true],
    ['Hidden=true', false],
    ['X-GNOME-Autostart-enabled=false', false],
  ])('Linux: with %s in the entry, it is enabled: %s', async (line, isEnabled) => {
    vi.stubEnv('APPIMAGE', '/opt/new.AppImage');
    const user = createUser({ openAtLogin: true });
    const entryPath = join(user.appData, 'autostart/dsh-vacuum.desktop');
    mkdirSync(dirname(entryPath));
    writeFileSync(entryPath, `[Desktop Entry]\n${line}\n`);
    await launchHidden('linux', user);
    expect([readSettings(user).openAtLogin, existsSync(entryPath)]).toEqual([isEnabled, isEnabled]);
    if (isEnabled)
      expect(readFileSync(entryPath, 'utf8')).toContain('\nTryExec=/opt/new.AppImage\nExec="/opt/new');
  });
});

test.runIf(isLinux)("Windows: Chromium's caches are outside the roaming profile", async () => {
  const localDirectory = createTempDirectory();
  const user = createUser();
  vi.stubEnv('APPDATA', user.appData).stubEnv('LOCALAPPDATA', localDirectory);
  const { app } = await launchHidden('win32', { ...user, env: { ...user.env, DSH_VACUUM_CONFIG_DIR: '' } });
  expect(app.electron.app.getPath('userData')).toBe(user.config);
  expect(app.electron.app.getPath('sessionData')).toBe(join(localDirectory, 'DSH Vacuum/chromium'));
});

test('the uninstaller and the installer use the identifiers of the app', () => {
  const [, appId, clsid] = /APP_USER_MODEL_ID = '(.*)';\n.*CLSID = '(.*)'/.exec(
    readFileSync('electron/main.ts', 'utf8'),
  )!;
  expect(readFileSync('build/electron-builder.yml', 'utf8')).toContain(`\nappId: ${appId}\n`);
  expect(readFileSync('build/installer.nsh', 'utf8')).toContain(`CLSID\\${clsid}"`);
});

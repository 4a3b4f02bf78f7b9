import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { app, dialog, powerMonitor } from 'electron';
import Store from 'electron-store';
import { listSystemProcesses } from '../core/dsh/process/process-list.ts';
import type { Action } from '../core/app/protocol/actions.ts';
import type { AppState, Language } from '../core/app/protocol/api.ts';
import { AppLog } from '../core/app/service/app-log.ts';
import { limitHeapGrowth } from '../core/app/service/limit-heap-growth.ts';
import { type Service, startService } from '../core/app/service/service.ts';
import { getSettingsDirectory } from '../core/store/settings/locations.ts';
import type { SettingsWriter } from '../core/store/settings/store.ts';
import { copyDiagnostics, exitWithError, installCrashHandlers } from './crash-handlers.ts';
import { isUserActive } from './idle.ts';
import { restrictPages } from './page-restrictions.ts';
import { createLoginItem, wasOpenedAtLogin } from './login-item.ts';
import { setApplicationMenu } from './menus.ts';
import { Notifier } from './notifications.ts';
import { declarePageScheme, servePage } from './page-protocol.ts';
import { ReviewWindow } from './review-window.ts';
import { showTray } from './tray.ts';

/** Windows ties notifications to both. build/electron-builder.yml and build/installer.nsh repeat them. */
const APP_USER_MODEL_ID = 'dsh-vacuum.app';
const TOAST_ACTIVATOR_CLSID = '{0FD1209C-7028-4066-8C25-8CDAD30A213D}';

/** `deserialize` stops electron-store from parsing the old file, which may have a BOM or be UTF-16. */
const writeSettings: SettingsWriter = (path, content) => {
  new Store({ cwd: dirname(path), configFileMode: 0o600, deserialize: () => content }).store = content;
};

async function chooseDirectory(): Promise<string | null> {
  const { filePaths } = await dialog.showOpenDialog({
    defaultPath: app.getPath('home'),
    properties: ['openDirectory', 'showHiddenFiles'],
  });
  return filePaths[0] ?? null;
}

async function launchApp(appLog: AppLog): Promise<void> {
  await app.whenReady();
  restrictPages();
  servePage();
  const notifier = new Notifier(appLog, performAction);
  if (process.platform === 'win32') notifier.initialize();

  limitHeapGrowth();
  const service = await startService({
    version: app.getVersion(),
    configDirectory: app.getPath('userData'),
    // A getter, because Electron throws if the system has none.
    get downloadsDirectory() {
      return app.getPath('downloads');
    },
    locales: app.getPreferredSystemLanguages(),
    listProcesses: listSystemProcesses,
    now: () => Date.now(),
    desktop: {
      writeSettings,
      showNotification: (content) => notifier.show(content),
      isUserActive,
      chooseDirectory,
      loginItem: createLoginItem(),
    },
  });
  const window = new ReviewWindow(service);

  function performAction(action: Action): void {
    if (action.do === 'show') window.show(action.view);
    else if (action.do === 'quit') app.quit();
    else if (action.do === 'copy-diagnostics') void copyDiagnostics(service);
    else void notifier.trackUserAction(() => service.performAction(action));
  }

  let menuLanguage: Language | undefined;
  function applyState({ language, settings }: AppState): void {
    if (language !== menuLanguage) setApplicationMenu(language);
    menuLanguage = language;
    // Otherwise macOS would ask for permission at the first weekly result, while the user is away.
    if (process.platform === 'darwin' && settings.enabled) notifier.initialize();
  }

  applyState(service.getState());
  service.subscribe(applyState);
  service.subscribe(showTray(service.getState(), performAction));
  // The callback runs at once if a toast launched the app, so `window` must already exist.
  if (process.platform === 'win32') notifier.handleStaleToasts(() => window.show());
  powerMonitor.on('resume', () => void service.wake());
  app.on('second-instance', () => window.show());
  app.on('activate', () => window.show());
  app.on('window-all-closed', () => undefined);
  closeServiceBeforeQuit(service);
  if (!wasOpenedAtLogin()) window.show();
}

function closeServiceBeforeQuit(service: Service): void {
  app.once('will-quit', (event) => {
    event.preventDefault();
    void service.close().finally(() => app.exit());
  });
}

function setDirectory(name: 'userData' | 'sessionData', path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  app.setPath(name, path);
}

const appLog = new AppLog(getSettingsDirectory());
installCrashHandlers(appLog);
// The single-instance lock is a file in `userData`, so that path is set first.
setDirectory('userData', getSettingsDirectory());
// On Windows, Chromium's caches go in the local profile, because %APPDATA% roams.
setDirectory(
  'sessionData',
  join(getSettingsDirectory({ ...process.env, APPDATA: process.env.LOCALAPPDATA }), 'chromium'),
);
if (app.requestSingleInstanceLock()) {
  declarePageScheme();
  if (process.platform === 'win32') {
    app.setAppUserModelId(APP_USER_MODEL_ID);
    app.setToastActivatorCLSID(TOAST_ACTIVATOR_CLSID);
  }
  // Not awaited: Electron becomes ready only after this module has been evaluated.
  launchApp(appLog).catch((error: unknown) => exitWithError(appLog, 'launch', error));
} else {
  app.quit();
}

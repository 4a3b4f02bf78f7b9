import { join } from 'node:path';
import { app } from 'electron';
import type { LoginItem } from '../core/app/service/host.ts';
import { createAutostartItem } from './autostart.ts';

const HIDDEN_FLAG = '--hidden';

export function wasOpenedAtLogin(): boolean {
  if (process.argv.includes(HIDDEN_FLAG)) return true;
  return process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
}

export function createLoginItem(): LoginItem | undefined {
  // macOS passes no arguments to a login item, so an unpackaged app would start as the bare Electron.app.
  if (process.platform === 'darwin') return app.isPackaged ? createMacLoginItem() : undefined;
  const args = app.isPackaged ? [HIDDEN_FLAG] : [app.getAppPath(), HIDDEN_FLAG];
  if (process.platform === 'win32') return createWindowsLoginItem(args);
  const entryPath = join(app.getPath('appData'), 'autostart', 'dsh-vacuum.desktop');
  // An AppImage runs from a mount point that no longer exists at the next login.
  return createAutostartItem(entryPath, process.env.APPIMAGE ?? process.execPath, args);
}

/** Electron discards the result of a registration, so it is read back. macOS itself tracks a moved app. */
function createMacLoginItem(): LoginItem {
  return {
    async setEnabled(openAtLogin) {
      app.setLoginItemSettings({ openAtLogin });
      const { status } = app.getLoginItemSettings();
      if ((status === 'enabled') === openAtLogin) return;
      throw new Error(
        `The login item has the status "${status}". Change it in System Settings > General > Login Items.`,
      );
    },
    refresh: async () => app.getLoginItemSettings().status === 'enabled',
  };
}

function createWindowsLoginItem(args: string[]): LoginItem {
  async function setEnabled(openAtLogin: boolean): Promise<void> {
    app.setLoginItemSettings({ openAtLogin, args });
    if (app.getLoginItemSettings({ args }).openAtLogin !== openAtLogin)
      throw new Error('The Run key of the Windows registry could not be changed.');
  }

  return {
    setEnabled,
    async refresh() {
      // `openAtLogin` means that the Run value has this command line. Writing it resets Task Manager's switch.
      const { openAtLogin, executableWillLaunchAtLogin } = app.getLoginItemSettings({ args });
      if (openAtLogin) return executableWillLaunchAtLogin;
      await setEnabled(true);
      return true;
    },
  };
}

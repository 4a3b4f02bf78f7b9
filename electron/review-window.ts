import { setImmediate } from 'node:timers/promises';
import { app, BrowserWindow, nativeTheme } from 'electron';
import type { View } from '../core/app/protocol/api.ts';
import type { WindowConnection } from '../core/app/service/connect-window.ts';
import type { Service } from '../core/app/service/service.ts';
import { getIconPath, PRELOAD_SCRIPT } from './bundle-paths.ts';
import { showWindowFailure } from './crash-handlers.ts';
import { connectContents } from './ipc.ts';
import { showContextMenu } from './menus.ts';
import { PAGE_ORIGIN } from './page-protocol.ts';

/** The `BrowserWindow` exists only while it is open, so an idle app holds no renderer process. */
export class ReviewWindow {
  readonly #service: Service;
  #current: { window: BrowserWindow; connection: WindowConnection; pageLoad: Promise<void> } | undefined;

  constructor(service: Service) {
    this.#service = service;
  }

  show(view?: View): void {
    if (!this.#current) return this.#createWindow(view);
    const { window, connection, pageLoad } = this.#current;
    // A page that is still loading would miss the event.
    if (view) void pageLoad.then(() => window.isDestroyed() || connection.showView(view));
    if (window.isMinimized()) window.restore();
    window.show();
  }

  #createWindow(view?: View): void {
    // It is shown at once: under Wayland a hidden window may never emit `ready-to-show`.
    const window = new BrowserWindow({
      name: 'review',
      windowStatePersistence: true,
      title: app.getName(),
      icon: getIconPath('app.png'),
      width: 1120,
      height: 740,
      minWidth: 420,
      minHeight: 480,
      autoHideMenuBar: true,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#16191c' : '#f6f7f8',
      webPreferences: {
        preload: PRELOAD_SCRIPT,
        contextIsolation: true,
        sandbox: true,
        nodeIntegration: false,
        spellcheck: false,
      },
    });
    const { webContents } = window;
    const { appLog } = this.#service;
    const connection = connectContents(this.#service, webContents);
    window.once('closed', () => {
      this.#current = undefined;
      app.dock?.hide();
    });
    webContents.on('context-menu', (_event, params) =>
      showContextMenu(this.#service.getState().language, params),
    );
    webContents.on('preload-error', (_event, _path, error) => appLog.writeError('page-load', error));
    webContents.on('render-process-gone', (_event, { reason, exitCode }) => {
      appLog.write({ event: 'process-gone', type: 'Renderer', reason, exitCode });
      void this.#closeFailedWindow(window);
    });
    void app.dock?.show();
    const pageLoad = window
      .loadURL(`${PAGE_ORIGIN}/index.html${view ? `#${view}` : ''}`)
      .catch(async (error: unknown) => {
        // Closing the window early also rejects the load, possibly before `isDestroyed` is true.
        await setImmediate();
        if (window.isDestroyed()) return;
        appLog.writeError('page-load', error);
        await this.#closeFailedWindow(window);
      });
    this.#current = { window, connection, pageLoad };
  }

  async #closeFailedWindow(window: BrowserWindow): Promise<void> {
    if (window.isDestroyed()) return;
    window.destroy();
    await showWindowFailure(this.#service, () => this.show());
  }
}

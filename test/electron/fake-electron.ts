/**
 * The part of Electron that the app uses. Its members are checked against Electron's own
 * declarations by `npm run typecheck`, and a member that is missing here fails as soon as the app calls it.
 */
import { EventEmitter } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import type { Bridge } from '../../core/app/protocol/api.ts';

type Paths = Partial<Record<Parameters<Electron.App['getPath']>[0], string>>;

const createEmitter = <Members extends object>(members: Members) =>
  Object.defineProperties(new EventEmitter(), Object.getOwnPropertyDescriptors(members)) as EventEmitter &
    Members;

export function createCancellableEvent() {
  const event = {
    defaultPrevented: false as boolean,
    preventDefault: (): void => void (event.defaultPrevented = true),
  } satisfies Electron.Event;
  return event;
}

function assertFileExists(path: unknown) {
  if (typeof path !== 'string' || !existsSync(path)) throw new Error(`No such file: ${String(path)}`);
  return path;
}

export function createFakeElectron(paths: Paths) {
  /** The recorded UI state, and the values that the fake system returns. */
  const desktop = {
    isFirstInstance: true,
    languages: ['en-US'],
    idleState: 'idle' as ReturnType<Electron.PowerMonitor['getSystemIdleState']>,
    exitCode: undefined as number | undefined,
    errors: [] as string[],
    trays: [] as Tray[],
    windows: [] as BrowserWindow[],
    notifications: [] as Notification[],
    isPackaged: true,
    loginItem: undefined as Electron.Settings | undefined,
    /** The switch in Task Manager or System Settings. */
    isLoginItemDisabled: false,
    ignoresLoginItems: false,
    hasNotificationPresenter: false,
    failsNotifications: false,
    /** A toast that was clicked before the app started. */
    pendingActivation: undefined as Electron.ActivationArguments | undefined,
    activationHandler: undefined as Parameters<typeof Electron.Notification.handleActivation>[0] | undefined,
    loadError: undefined as Error | undefined,
    applicationMenu: null as Electron.Menu | null,
    contextMenus: [] as Electron.MenuItemConstructorOptions[][],
    messageBoxes: [] as Electron.MessageBoxOptions[],
    /** The label of the button that the user presses in a message box. */
    messageBoxAnswer: 'Close',
    clipboardText: '',
    openedUrls: [] as string[],
    schemes: new Map<string, Parameters<Electron.Protocol['handle']>[1]>(),
    permissionHandler: null as Parameters<Electron.Session['setPermissionRequestHandler']>[0],
  };
  let isReady = false;

  const app = createEmitter({
    get isPackaged() {
      return desktop.isPackaged;
    },
    getAppPath: () => '/checkout',
    getName: () => 'DSH Vacuum',
    getVersion: () => '1.2.3',
    getPath: (name) => assertFileExists(paths[name]),
    setPath: (name, path) => void Object.assign(paths, { [name]: assertFileExists(path) }),
    getPreferredSystemLanguages: () => desktop.languages,
    requestSingleInstanceLock: () => desktop.isFirstInstance,
    whenReady: () => new Promise(setImmediate).then(() => void (isReady = true)),
    setAppUserModelId() {},
    setToastActivatorCLSID() {},
    getLoginItemSettings(options) {
      const isRegistered = desktop.loginItem?.openAtLogin ?? false;
      const registeredStatus = desktop.isLoginItemDisabled ? 'requires-approval' : 'enabled';
      return {
        openAtLogin: isRegistered && String(options?.args) === String(desktop.loginItem?.args),
        wasOpenedAtLogin: false,
        status: isRegistered ? registeredStatus : 'not-registered',
        executableWillLaunchAtLogin: isRegistered && !desktop.isLoginItemDisabled,
        launchItems: [],
      };
    },
    setLoginItemSettings(settings) {
      if (!desktop.ignoresLoginItems)
        Object.assign(desktop, { loginItem: settings, isLoginItemDisabled: false });
    },
    exit: (code = 0) => void (desktop.exitCode = code),
    quit(): void {
      for (const window of [...desktop.windows]) window.destroy();
      const event = createCancellableEvent();
      app.emit('will-quit', event);
      if (!event.defaultPrevented) app.exit();
    },
  } satisfies Partial<Electron.App>);

  class Tray
    extends EventEmitter
    implements Pick<Electron.Tray, 'setImage' | 'setToolTip' | 'setContextMenu'>
  {
    image = '';
    toolTip = '';
    items: Electron.MenuItem[] = [];

    constructor(...[image]: ConstructorParameters<typeof Electron.Tray>) {
      super();
      if (!isReady) throw new Error('Cannot create Tray before app is ready');
      this.setImage(image);
      desktop.trays.push(this);
    }
    setImage: Electron.Tray['setImage'] = (image) => void (this.image = assertFileExists(image));
    setToolTip: Electron.Tray['setToolTip'] = (text) => void (this.toolTip = text);
    setContextMenu: Electron.Tray['setContextMenu'] = (menu) => void (this.items = menu?.items ?? []);

    choose(label: string) {
      const item = this.items.find((candidate) => candidate.label === label);
      if (!item?.enabled) throw new Error(`The menu offers no "${label}"`);
      item.click();
    }
  }

  class Notification extends EventEmitter implements Pick<Electron.Notification, 'id' | 'show'> {
    static isSupported: typeof Electron.Notification.isSupported = () =>
      (desktop.hasNotificationPresenter = true);
    static handleActivation: typeof Electron.Notification.handleActivation = (handler) => {
      desktop.activationHandler = handler;
      if (desktop.pendingActivation) handler(desktop.pendingActivation);
    };
    readonly id = crypto.randomUUID();
    readonly options: Electron.NotificationConstructorOptions;

    constructor(...[options = {}]: ConstructorParameters<typeof Electron.Notification>) {
      super();
      this.options = options;
    }
    show = () => {
      if (desktop.failsNotifications)
        setImmediate(() => this.emit('failed', createCancellableEvent(), 'unsigned'));
      else desktop.notifications.push(this);
    };

    press(label: string) {
      const actionIndex = this.options.actions?.findIndex(({ text }) => text === label) ?? -1;
      if (actionIndex < 0) throw new Error(`The notification has no button "${label}"`);
      const details = { ...createCancellableEvent(), actionIndex, selectionIndex: -1 };
      this.emit('action', details satisfies Electron.Event<Electron.NotificationActionEventParams>);
    }
  }

  type WindowMembers = 'loadURL' | 'show' | 'isMinimized' | 'isDestroyed' | 'destroy';

  class BrowserWindow extends EventEmitter implements Pick<Electron.BrowserWindow, WindowMembers> {
    readonly options: Electron.BrowserWindowConstructorOptions;
    url = '';
    isVisible: boolean;
    openHandler: Parameters<Electron.WebContents['setWindowOpenHandler']>[0] | undefined;
    readonly #toPage = new EventEmitter();
    readonly webContents = createEmitter({
      ipc: new EventEmitter() as Electron.IpcMain,
      isDestroyed: (): boolean => !desktop.windows.includes(this),
      send: (channel, ...args): void => void this.#toPage.emit(channel, { sender: 'secret' }, ...args),
      setWindowOpenHandler: (handler): void => void (this.openHandler = handler),
    } satisfies Partial<Electron.WebContents>);

    constructor(...[options = {}]: ConstructorParameters<typeof Electron.BrowserWindow>) {
      super();
      this.options = options;
      this.isVisible = options.show ?? true;
      assertFileExists(options.icon);
      desktop.windows.push(this);
      app.emit('web-contents-created', createCancellableEvent(), this.webContents);
    }
    /** Never emits `ready-to-show`, as under some Wayland compositors. */
    loadURL: Electron.BrowserWindow['loadURL'] = async (url) => {
      this.url = url;
      if (desktop.loadError) throw desktop.loadError;
    };
    show = () => void (this.isVisible = true);
    isDestroyed = (): boolean => !desktop.windows.includes(this);
    isMinimized = () => false;
    destroy = () => {
      desktop.windows.splice(desktop.windows.indexOf(this), 1);
      this.webContents.emit('destroyed');
      this.emit('closed');
      if (desktop.windows.length === 0 && !app.emit('window-all-closed')) app.quit();
    };

    /** Runs the built preload script as a sandbox does: no ES modules, and no module but `electron`. */
    runPreload(senderFrame: Pick<Electron.WebFrameMain, 'origin' | 'parent'> | null) {
      const exposed: Record<string, Bridge> = {};
      const electron = {
        contextBridge: {
          exposeInMainWorld: (name, api) => void (exposed[name] = api),
        } satisfies Partial<Electron.ContextBridge>,
        ipcRenderer: Object.assign(this.#toPage, {
          send: (channel, ...args) => void this.webContents.ipc.emit(channel, { senderFrame }, ...args),
        } satisfies Partial<Electron.IpcRenderer>),
      };
      const require = (name: string) => (name === 'electron' ? electron : assertFileExists(`module ${name}`));
      runInNewContext(readFileSync(assertFileExists(this.options.webPreferences?.preload), 'utf8'), {
        require,
      });
      return exposed;
    }
  }

  const electron = {
    app,
    Tray,
    Notification,
    BrowserWindow,
    ipcMain: new EventEmitter(),
    shell: {
      openExternal: async (url) => void desktop.openedUrls.push(url),
    } satisfies Partial<Electron.Shell>,
    clipboard: {
      writeText: async (text) => void (desktop.clipboardText = text),
    } satisfies Partial<Electron.Clipboard>,
    nativeTheme: { shouldUseDarkColors: false } satisfies Partial<Electron.NativeTheme>,
    Menu: {
      buildFromTemplate: (items) =>
        ({
          items,
          popup: () => void desktop.contextMenus.push(items as Electron.MenuItemConstructorOptions[]),
        }) as unknown as Electron.Menu,
      setApplicationMenu: (menu) => void (desktop.applicationMenu = menu),
    } satisfies Partial<typeof Electron.Menu>,
    powerMonitor: createEmitter({
      getSystemIdleState: () => desktop.idleState,
    } satisfies Partial<Electron.PowerMonitor>),
    dialog: {
      showOpenDialog: async () => ({ canceled: false, filePaths: ['/chosen'] }),
      async showMessageBox(...args: unknown[]) {
        const options = args.at(-1) as Electron.MessageBoxOptions;
        desktop.messageBoxes.push(options);
        return { response: options.buttons?.indexOf(desktop.messageBoxAnswer) ?? 0, checkboxChecked: false };
      },
      showErrorBox: (title, content) => void desktop.errors.push(`${title}: ${content}`),
    } satisfies Partial<Electron.Dialog>,
    protocol: {
      registerSchemesAsPrivileged() {
        if (isReady) throw new Error('Schemes must be registered before app is ready');
      },
      handle: (scheme, handler) => void desktop.schemes.set(scheme, handler),
    } satisfies Partial<Electron.Protocol>,
    session: {
      defaultSession: {
        setPermissionRequestHandler: (handler) => void (desktop.permissionHandler = handler),
        setPermissionCheckHandler() {},
        setSpellCheckerEnabled() {},
        setSpellCheckerLanguages() {},
      } satisfies Partial<Electron.Session>,
    },
  } satisfies Partial<Record<keyof typeof import('electron'), unknown>>;

  return { electron, desktop };
}

import type { ProcessLister } from '../../dsh/process/process-list.ts';
import type { Environment } from '../../dsh/home/homes.ts';
import type { SettingsWriter } from '../../store/settings/store.ts';
import type { NotificationContent } from '../presentation/notifications.ts';

/** The system's registration of the app for start at login. */
export interface LoginItem {
  /** Rejects if the system did not apply `openAtLogin`. */
  setEnabled(openAtLogin: boolean): Promise<void>;
  /** Updates the executable's path if it has changed. Resolves to false if the user has disabled the item. */
  refresh(): Promise<boolean>;
}

/** Capabilities that Electron provides and `dsh-vacuum ui` lacks. */
export interface Desktop {
  readonly writeSettings: SettingsWriter;
  isUserActive(): boolean;
  showNotification(notificationContent: NotificationContent): void;
  chooseDirectory(): Promise<string | null>;
  /** Absent if this executable cannot be started at login. */
  readonly loginItem?: LoginItem;
}

/** The dependencies that the host program injects into the service. */
export interface ServiceHost {
  readonly version: string;
  readonly configDirectory: string;
  readonly downloadsDirectory: string;
  /** The system's languages, most preferred first. */
  readonly locales: readonly string[];
  /** If set, the service manages only this home and ignores `settings.homes`. */
  readonly home?: string;
  /** Defaults to `process.env`. */
  readonly env?: Environment;
  readonly listProcesses: ProcessLister;
  readonly now: () => number;
  readonly desktop?: Desktop;
}

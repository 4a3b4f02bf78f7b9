import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { type Language, resolveSystemLanguage } from '../protocol/language.ts';
import { DEFAULT_SETTINGS, type Settings, type SettingsPatch } from '../../store/settings/schema.ts';
import { openSettingsStore, type SettingsProblem, type SettingsStore } from '../../store/settings/store.ts';
import type { HomeInfo, Notice, PluginImportOffer } from '../protocol/app-state.ts';
import type { ServiceHost } from './host.ts';
import { BadRequestError } from '../protocol/requests.ts';
import { checkPathSettings } from './path-settings.ts';
import { findHomes, findPluginImport } from './home-discovery.ts';

export type PreviousPreferences = Pick<Preferences, 'settings' | 'problem'>;

/** The current settings and the values derived from them. */
export class Preferences {
  settings: Settings = DEFAULT_SETTINGS;
  /** While this is set, `settings` are the last valid ones or, if none are known, the defaults. */
  problem: SettingsProblem | undefined;
  homes: readonly HomeInfo[] = [];
  pluginImport: PluginImportOffer | null = null;
  readonly #host: ServiceHost;
  readonly #store: SettingsStore;
  readonly #onChange: (previous: PreviousPreferences) => Promise<void>;
  readonly #serialize = pLimit(1);
  #unknownKeys: readonly string[] = [];
  #dismissedMessage: string | undefined;

  constructor(host: ServiceHost, onChange: (previous: PreviousPreferences) => Promise<void>) {
    this.#host = host;
    this.#store = openSettingsStore({
      directory: host.configDirectory,
      writeSettings: host.desktop?.writeSettings,
    });
    this.#onChange = onChange;
  }

  get language(): Language {
    const { language } = this.settings;
    return language === 'system' ? resolveSystemLanguage(this.#host.locales) : language;
  }

  get homePaths(): string[] {
    return this.homes.map(({ path }) => path);
  }

  get existingHomes(): string[] {
    return this.homes.filter(({ exists }) => exists).map(({ path }) => path);
  }

  get notices(): Notice[] {
    if (this.problem) {
      const { message, corruptFilePath: path, issues } = this.problem;
      return [{ kind: path ? 'settings-set-aside' : 'settings-invalid', message, path, issues }];
    }
    const message = `${this.#store.path} has unknown settings, which are ignored: ${this.#unknownKeys.join(', ')}.`;
    const shouldReport = this.#unknownKeys.length > 0 && message !== this.#dismissedMessage;
    const issues = this.#unknownKeys.map((key) => ({ key, code: 'unknown-key' as const }));
    return shouldReport ? [{ kind: 'settings-invalid', message, issues }] : [];
  }

  /** Throws `BadRequestError` if the service does not manage one of `homes`. */
  assertKnownHomes(homes: readonly string[]): void {
    const unknownHome = homes.find((home) => !this.homePaths.includes(home));
    if (unknownHome !== undefined)
      throw new BadRequestError(`${unknownHome} is not among the homes in the settings.`);
  }

  /** Unlike `reload`, does not call `onChange`. */
  async load(lastValidSettings: Settings | null): Promise<void> {
    const { problem, unknownKeys, ...stored } = await this.#store.read();
    const settings = (problem && lastValidSettings) ?? stored.settings;
    const homes = await findHomes(settings, this.#host);
    this.pluginImport = await findPluginImport(homes);
    this.settings = settings;
    this.problem = problem;
    this.#unknownKeys = unknownKeys;
    this.homes = homes;
  }

  reload(): Promise<void> {
    return this.#serialize(async () => {
      const previous = this.#getValues();
      await this.load(this.settings);
      if (!isDeepStrictEqual(previous, this.#getValues())) await this.#onChange(previous);
    });
  }

  /** A home may appear at any time: DSH is installed, or a disk is mounted. */
  refreshHomes(): Promise<void> {
    return this.#serialize(async () => {
      this.homes = await findHomes(this.settings, this.#host);
      this.pluginImport = await findPluginImport(this.homes);
    });
  }

  async update(patch: SettingsPatch): Promise<void> {
    await checkPathSettings(patch, this.settings, this.existingHomes, this.#host.env);
    await this.#store.update(patch);
    await this.reload();
  }

  /** If an invalid settings file was renamed, this accepts the defaults. */
  async dismissNotices(): Promise<void> {
    this.#dismissedMessage = this.notices[0]?.message;
    if (this.problem?.corruptFilePath) await this.update({});
  }

  watch(): () => void {
    return this.#store.watch(() => void this.reload());
  }

  #getValues(): PreviousPreferences & Pick<Preferences, 'homes' | 'pluginImport' | 'notices'> {
    const { settings, problem, homes, pluginImport, notices } = this;
    return { settings, problem, homes, pluginImport, notices };
  }
}

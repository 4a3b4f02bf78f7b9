import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join, normalize, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { getDefaultHome, discoverHomes, resolveHome } from '../../../../core/dsh/home/homes.ts';
import {
  getConfiguredHomes,
  getRunLogPath,
  getSettingsDirectory,
} from '../../../../core/store/settings/locations.ts';
import { DEFAULT_SETTINGS } from '../../../../core/store/settings/schema.ts';
import manifest from '../../../../package.json' with { type: 'json' };
import { createTempDirectory } from '../../../support/homes.ts';

const createUserEnv = (directory: string) => ({ HOME: directory, USERPROFILE: directory });
const USER = resolve('/users/张 三');
const env = createUserEnv(USER);

test.each([
  [undefined, join(USER, '.dsh')],
  ['  ', join(USER, '.dsh')],
  ['~', USER],
  ['~/a b', join(USER, 'a b')],
  ['~\\work', join(USER, 'work')],
  ['~other', resolve('~other')],
  ['relative/', resolve('relative')],
])('DSH_HOME=%s', (DSH_HOME, expected) => {
  expect(getDefaultHome({ ...env, DSH_HOME })).toBe(expected);
});

test('a typed home may come with quotes and spaces around it, but not be blank', () => {
  expect(resolveHome(' "~/my dsh/" \r\n', env)).toBe(join(USER, 'my dsh'));
  expect(() => resolveHome(' "" ', env)).toThrow('empty');
});

test('finds the homes that exist, each once', async () => {
  const user = createTempDirectory();
  expect(await discoverHomes(createUserEnv(user), 'linux')).toEqual([]);

  const desktop = join(user, '.config/dsh-desktop/harness');
  mkdirSync(desktop, { recursive: true });
  mkdirSync(join(user, '.dsh/sessions'), { recursive: true });
  symlinkSync(join(user, '.dsh'), join(user, 'link'), 'junction');
  writeFileSync(join(user, 'file'), '');
  expect(await discoverHomes({ ...createUserEnv(user), DSH_HOME: '~/link' }, 'linux')).toEqual([
    { path: join(user, 'link'), source: 'DSH_HOME', hasSessions: true },
    { path: desktop, source: 'desktop', hasSessions: false },
  ]);
  expect(await discoverHomes({ ...createUserEnv(user), DSH_HOME: '~/file' }, 'darwin')).toEqual([
    { path: join(user, '.dsh'), source: 'default', hasSessions: true },
  ]);
});

// The locations are literals, because existing installations have their settings there.
test.each<[NodeJS.Platform, object, string]>([
  ['linux', {}, resolve('/users/张 三/.config/DSH Vacuum')],
  ['linux', { XDG_CONFIG_HOME: '/xdg' }, normalize('/xdg/DSH Vacuum')],
  ['darwin', { XDG_CONFIG_HOME: '/xdg' }, resolve('/users/张 三/Library/Application Support/DSH Vacuum')],
  ['win32', { APPDATA: '/roaming' }, normalize('/roaming/DSH Vacuum')],
  ['win32', {}, resolve('/users/张 三/AppData/Roaming/DSH Vacuum')],
])('the settings directory on %s with %o is %s', (platform, overrides, expected) => {
  expect(getSettingsDirectory({ ...env, ...overrides }, platform)).toBe(expected);
});

test('the settings directory is named after productName, like the default userData of Electron', () => {
  expect(basename(getSettingsDirectory(env))).toBe(manifest.productName);
});

test('DSH_VACUUM_CONFIG_DIR moves the settings', () => {
  expect(getSettingsDirectory({ ...env, DSH_VACUUM_CONFIG_DIR: '~/portable' })).toBe(join(USER, 'portable'));
});

test('paths in the settings resolve', () => {
  expect(getConfiguredHomes(DEFAULT_SETTINGS, env)).toEqual([join(USER, '.dsh')]);
  expect(getConfiguredHomes({ homes: ['~/a', join(USER, 'a/')] }, env)).toEqual([join(USER, 'a')]);
  expect(getRunLogPath(USER, DEFAULT_SETTINGS)).toBe(join(USER, 'logs/session-vacuum.jsonl'));
  expect(getRunLogPath('/dsh', { logFile: '~/v.log' }, env)).toBe(join(USER, 'v.log'));
  expect(getRunLogPath(USER, { logFile: '/var/v.log' })).toBe(resolve('/var/v.log'));
});

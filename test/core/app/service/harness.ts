import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { NotificationContent } from '../../../../core/app/presentation/notifications.ts';
import { createTrayMenu } from '../../../../core/app/presentation/tray-menu.ts';
import { getFormatters } from '../../../../core/app/protocol/i18n/formatters.ts';
import { startService } from '../../../../core/app/service/service.ts';
import { writeFileDurably } from '../../../../core/base/fs/durable.ts';
import type { ProcessInfo } from '../../../../core/dsh/process/process-list.ts';
import { createTempDirectory } from '../../../support/homes.ts';
import { openWindow } from './client.ts';
import { NO_THRESHOLD_SETTINGS } from './fixtures.ts';

export const WEEK_MS = 7 * 24 * 3600_000;
const DSH = [{ pid: 4242, command: ['node', '/usr/local/bin/dsh', 'web'] }];

/** Creates a config directory and a mock host, on which the real service can be started and stopped. */
export function createServiceFixture(homes: string[], settings: object = {}) {
  const configDirectory = createTempDirectory('config');
  const downloadsDirectory = createTempDirectory('downloads');
  writeFileSync(
    join(configDirectory, 'config.json'),
    JSON.stringify({ ...NO_THRESHOLD_SETTINGS, homes, ...settings }),
  );

  const self = {
    configDirectory,
    downloadsDirectory,
    dshRunning: false,
    dshProcesses: DSH as ProcessInfo[],
    clockOffsetMs: 0,
    notifications: [] as NotificationContent[],
    get titles() {
      return self.notifications.map(({ title }) => title);
    },
    listProcesses: vi.fn(async (): Promise<ProcessInfo[]> => (self.dshRunning ? self.dshProcesses : [])),

    async start({ inBrowser = false } = {}) {
      const service = await startService({
        version: '1.2.3',
        configDirectory,
        downloadsDirectory,
        locales: ['en'],
        listProcesses: self.listProcesses,
        now: () => Date.now() + self.clockOffsetMs,
        desktop: inBrowser
          ? undefined
          : {
              writeSettings: (path, content) => writeFileDurably(path, JSON.stringify(content)),
              isUserActive: () => false,
              showNotification: (notificationContent) => void self.notifications.push(notificationContent),
              chooseDirectory: async () => null,
              loginItem: { setEnabled: async () => {}, refresh: async () => true },
            },
      });
      onTestFinished(() => service.close());
      await service.wake();
      return {
        ...service,
        async advanceWeek() {
          self.clockOffsetMs += WEEK_MS;
          await service.wake();
        },
        /** Resolves when the service has seen every change and has run whatever is ready. */
        async settle() {
          await service.api.refresh();
          await service.wake();
          await service.api.refresh();
          return service.getState();
        },
        getTrayLabels: () =>
          createTrayMenu(service.getState(), getFormatters('en'))
            .groups.flat()
            .map(({ label }) => label),
        openWindow() {
          const window = openWindow(service);
          onTestFinished(window.close);
          return window;
        },
      };
    },
  };
  return self;
}

export async function startApp(home: string, settings: object = {}) {
  const fixture = createServiceFixture([home], settings);
  const app = await fixture.start();
  return { home, fixture, app, api: app.api };
}

/** Starts the app and lets its first weekly run make an offer. */
export async function startAppWithOffer(home: string, settings: object = {}) {
  const started = await startApp(home, { enabled: true, ...settings });
  await started.app.advanceWeek();
  return { ...started, offer: started.app.getState().offer! };
}

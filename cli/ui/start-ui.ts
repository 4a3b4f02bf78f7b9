import { homedir } from 'node:os';
import { join } from 'node:path';
import { listSystemProcesses, type ProcessLister } from '../../core/dsh/process/process-list.ts';
import { type Service, startService } from '../../core/app/service/service.ts';
import { getSettingsDirectory } from '../../core/store/settings/locations.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { CliEnvironment } from '../environment.ts';
import { serveWindow, type UiServer } from './server.ts';

export interface UiOptions {
  readonly home?: string;
  readonly port?: number;
  /** Defaults to `process.env`. */
  readonly env?: CliEnvironment['env'];
  readonly configDirectory?: string;
  readonly rendererDirectory?: string;
  readonly downloadsDirectory?: string;
  readonly locale?: string;
  readonly listProcesses?: ProcessLister;
  readonly now?: () => number;
}

export interface Ui extends UiServer {
  readonly service: Service;
}

/** In the bundle, this module is in dist/, next to the renderer directory. */
const RENDERER_DIRECTORY = join(
  import.meta.dirname,
  import.meta.filename.endsWith('.ts') ? '../../dist/renderer' : 'renderer',
);

export async function startUi(options: UiOptions = {}): Promise<Ui> {
  const service = await startService({
    version: manifest.version,
    home: options.home,
    env: options.env,
    configDirectory: options.configDirectory ?? getSettingsDirectory(options.env),
    downloadsDirectory: options.downloadsDirectory ?? join(homedir(), 'Downloads'),
    locales: [options.locale ?? Intl.DateTimeFormat().resolvedOptions().locale],
    listProcesses: options.listProcesses ?? listSystemProcesses,
    now: options.now ?? Date.now,
  });
  try {
    const server = await serveWindow(
      service,
      options.rendererDirectory ?? RENDERER_DIRECTORY,
      options.port ?? 0,
    );
    // Node still prints the error and exits, also for an unhandled rejection.
    const logCrash: NodeJS.UncaughtExceptionListener = (error, origin) =>
      service.appLog.writeError(origin, error);
    process.on('uncaughtExceptionMonitor', logCrash);
    async function close(): Promise<void> {
      await server.close();
      await service.close();
      process.off('uncaughtExceptionMonitor', logCrash);
    }
    return { ...server, service, close };
  } catch (error) {
    await service.close();
    throw error;
  }
}

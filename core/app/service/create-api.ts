import type { Reader } from '../../engine/conversation/types.ts';
import { getFindingDescriptions } from '../../engine/diagnosis/rules/index.ts';
import type { Api, AppState, LogRef } from '../protocol/api.ts';
import { listHomes } from '../protocol/log-refs.ts';
import { BadRequestError } from '../protocol/requests.ts';
import { postponeOffer } from '../schedule/offers.ts';
import { clearQueues } from '../schedule/queue.ts';
import type { AppLog } from './app-log.ts';
import { createDiagnosticsApi } from './diagnostics-api.ts';
import type { ServiceHost } from './host.ts';
import { createSpaceApi } from './space-api.ts';
import type { MessageSearch } from './message-search.ts';
import { createListApi } from './list-api.ts';
import type { JobDependencies, QueueRunner } from './queue-runner.ts';

/** `setVisible` concerns one window, so `connectWindow` implements it. */
export type ServiceApi = Omit<Api, 'setVisible'>;

export interface ApiDependencies extends JobDependencies {
  readonly host: ServiceHost;
  readonly appLog: AppLog;
  readonly reader: Reader;
  readonly search: MessageSearch;
  readonly queueRunner: QueueRunner;
  getState(): AppState;
  dismissNotices(): Promise<void>;
}

export function createApi(dependencies: ApiDependencies): ServiceApi {
  const { host, preferences, stateFile, operations, runner, reader, queueRunner, dsh, diskSync } =
    dependencies;

  async function refreshExistingHomes(): Promise<string[]> {
    await preferences.refreshHomes();
    return preferences.existingHomes;
  }

  function requireKnownHome<Log extends LogRef>(log: Log): Log {
    preferences.assertKnownHomes([log.home]);
    return log;
  }

  return {
    ...createListApi(dependencies),
    ...createSpaceApi(dependencies),
    ...createDiagnosticsApi(dependencies),
    getState: async () => dependencies.getState(),
    async refresh() {
      await Promise.all([preferences.reload(), stateFile.reload()]);
      await Promise.all([dsh.poll(), diskSync.refresh(true)]);
    },

    scan: async () => operations.scan(await refreshExistingHomes(), 'user'),
    async vacuum({ logs }) {
      preferences.assertKnownHomes(listHomes(logs));
      return queueRunner.vacuum(logs);
    },
    async approve(request) {
      const result = await queueRunner.approve(request);
      if (result === undefined)
        throw new BadRequestError(`Offer ${request.id} has already been approved or replaced.`);
      return result;
    },
    postponeOffer: ({ id }) => stateFile.update((state) => postponeOffer(state, preferences.homePaths, id)),
    cancelQueue: () => stateFile.update((state) => clearQueues(state, preferences.homePaths)),
    cancel: async () => runner.interrupt('cancelled'),

    undo: (request) => operations.undo(request),
    restoreRuns: (request) => operations.restoreRuns(request),
    forget: (request) => operations.forget(request),

    getFindingDescriptions: async () => getFindingDescriptions(),
    checkHealth: async () => operations.checkHealth(await refreshExistingHomes(), 'user'),
    repair: (request) => operations.repair(request),
    quarantine: (request) => operations.quarantine(request),
    removeSuperseded: (request) => operations.removeSuperseded(request),

    searchMessages: (request) => dependencies.search.readPage(request, preferences.existingHomes),
    readHeader: async (request) => reader.readHeader(requireKnownHome(request)),
    readPage: async (request) => reader.readPage(requireKnownHome(request)),
    findInSession: async (request) => reader.findText(requireKnownHome(request)),
    prefetch: async ({ logs }) => void reader.prefetch(logs.map(requireKnownHome)),
    async exportSession(request) {
      const { path, damaged, inDatabase } = await reader.exportLog({
        ...requireKnownHome(request),
        directory: host.downloadsDirectory,
      });
      return { path, damaged, inDatabase };
    },

    updateSettings: (changes) => preferences.update(changes),
    async answerPluginImport({ accept }) {
      const offer = dependencies.getState().pluginImport;
      if (accept && offer) await preferences.update(offer.settings);
      const pluginImportValues = JSON.stringify(preferences.pluginImport?.settings ?? {});
      await stateFile.update((state) => ({ ...state, pluginImportAnswered: true, pluginImportValues }));
    },
    setPaused: ({ paused }) => stateFile.update((state) => ({ ...state, paused })),
    chooseDirectory: async () => (await host.desktop?.chooseDirectory()) ?? null,
    dismissFailure: () => stateFile.update((state) => ({ ...state, failure: null })),
    dismissNotices: () => dependencies.dismissNotices(),
  };
}

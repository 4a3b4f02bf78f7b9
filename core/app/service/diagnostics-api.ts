import { release, type } from 'node:os';
import { omit } from 'es-toolkit';
import { getErrorCode } from '../../base/errors/system-errors.ts';
import { BUILD_ID } from '../../store/catalog/build-id.ts';
import type { About, Api, AppState } from '../protocol/api.ts';
import type { ApiDependencies } from './create-api.ts';
import { RELEASES_URL } from './releases-url.ts';

const DIAGNOSTICS_LINE_COUNT = 100;

export function createDiagnosticsApi({
  appLog,
  getState,
}: ApiDependencies): Pick<Api, 'getAbout' | 'getDiagnostics' | 'reportPageError'> {
  function getAbout(): About {
    const { electron, node } = process.versions;
    return {
      runtime: electron ? `Electron ${electron}, Node ${node}` : `Node ${node}`,
      system: `${type()} ${release()} ${process.arch}`,
      logPath: appLog.path,
      releasesUrl: RELEASES_URL,
    };
  }

  return {
    getAbout: async () => getAbout(),
    async getDiagnostics() {
      const { runtime, system } = getAbout();
      const state = getState();
      const logLines = await appLog
        .readLastLines(DIAGNOSTICS_LINE_COUNT)
        .catch((error: unknown) => [`The application log cannot be read (${getErrorCode(error)}).`]);
      return [
        `DSH Vacuum ${state.version} (build ${BUILD_ID}, ${state.shell})`,
        `Runtime: ${runtime}`,
        `System: ${system}`,
        `State: ${JSON.stringify(summarizeState(state))}`,
        `Settings: ${JSON.stringify(omit(state.settings, ['homes', 'logFile']))}`,
        'Log:',
        ...logLines,
      ].join('\n');
    },
    reportPageError: async (trace) => appLog.write({ event: 'error', source: 'page', ...trace }),
  };
}

/** Only codes and counts: users paste the result into public bug reports. */
function summarizeState(state: AppState): object {
  return {
    status: state.status,
    language: state.language,
    dsh: state.dsh,
    homeCount: state.homes.length,
    missingHomeCount: state.homes.filter(({ exists }) => !exists).length,
    damagedCount: state.damaged,
    job: state.job?.kind,
    paused: state.schedule.paused,
    scheduleWait: state.schedule.wait?.reason,
    queueWaits: state.queue?.waits.map(({ reason }) => reason),
    notices: state.notices.map(({ kind }) => kind),
  };
}

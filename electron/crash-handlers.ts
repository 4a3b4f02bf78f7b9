import { app, clipboard, dialog } from 'electron';
import { getFormatters } from '../core/app/protocol/i18n/formatters.ts';
import { resolveSystemLanguage } from '../core/app/protocol/language.ts';
import type { AppLog } from '../core/app/service/app-log.ts';
import type { Service } from '../core/app/service/service.ts';
import { getErrorMessage } from '../core/base/errors/system-errors.ts';

export function installCrashHandlers(appLog: AppLog): void {
  // The service's state is undefined after an exception, and crash recovery makes an exit safe at any point.
  process.on('uncaughtException', (error) => exitWithError(appLog, 'uncaughtException', error));
  process.on('unhandledRejection', (reason) => appLog.writeError('unhandledRejection', reason));
  app.on('child-process-gone', (_event, { type, reason, exitCode }) =>
    appLog.write({ event: 'process-gone', type, reason, exitCode }),
  );
}

/** Uses the system's language, because the settings may not have been loaded. */
export function exitWithError(appLog: AppLog, source: 'launch' | 'uncaughtException', error: unknown): void {
  appLog.writeError(source, error);
  const { t } = getFormatters(resolveSystemLanguage(app.getPreferredSystemLanguages()));
  const paragraphs = [
    getErrorMessage(error),
    t('crash.logsIntact'),
    t('about.logPath', { path: appLog.path }),
  ];
  dialog.showErrorBox(t(source === 'launch' ? 'crash.launch' : 'crash.app'), paragraphs.join('\n\n'));
  app.exit(1);
}

export async function copyDiagnostics(service: Service): Promise<void> {
  await clipboard.writeText(await service.api.getDiagnostics());
}

/** Tells the user that the window has crashed or failed to load. */
export async function showWindowFailure(service: Service, reopenWindow: () => void): Promise<void> {
  const { t } = getFormatters(service.getState().language);
  const { response } = await dialog.showMessageBox({
    type: 'error',
    title: app.getName(),
    message: t('crash.window'),
    detail: t('crash.windowDetail'),
    buttons: [t('crash.reopen'), t('about.copyDiagnostics'), t('menu.close')],
    cancelId: 2,
  });
  if (response === 0) reopenWindow();
  if (response === 1) await copyDiagnostics(service);
}

import { app, session, shell } from 'electron';
import { RELEASES_URL } from '../core/app/service/releases-url.ts';

/** The page shows untrusted text from logs, so navigation, new windows and device permissions are denied. */
export function restrictPages(): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(({ url }) => {
      if (url === RELEASES_URL) void shell.openExternal(url);
      return { action: 'deny' };
    });
  });

  const { defaultSession } = session;
  const isAllowed = (permission: string): boolean => permission === 'clipboard-sanitized-write';
  defaultSession.setPermissionRequestHandler((_contents, permission, callback) =>
    callback(isAllowed(permission)),
  );
  defaultSession.setPermissionCheckHandler((_contents, permission) => isAllowed(permission));
  // The spell checker would download its dictionaries.
  defaultSession.setSpellCheckerLanguages([]);
  defaultSession.setSpellCheckerEnabled(false);
}

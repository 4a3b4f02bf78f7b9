import { app, type ContextMenuParams, Menu, type MenuItemConstructorOptions } from 'electron';
import type { Language } from '../core/app/protocol/api.ts';
import type { menu } from '../core/app/protocol/i18n/en/desktop.ts';
import { getFormatters } from '../core/app/protocol/i18n/formatters.ts';

type Role = keyof typeof menu & MenuItemConstructorOptions['role'];

/** Electron's own labels for roles are always English. */
function createRoleItems(language: Language, roles: readonly Role[]): MenuItemConstructorOptions[] {
  return roles.map((role) => ({ role, label: getFormatters(language).t(`menu.${role}`) }));
}

/** The menu supplies the keyboard shortcuts. On Windows and Linux it is hidden until Alt is pressed. */
export function setApplicationMenu(language: Language): void {
  const { t } = getFormatters(language);
  const createSubmenu = (label: string, roles: readonly Role[]): MenuItemConstructorOptions => ({
    label,
    submenu: createRoleItems(language, roles),
  });
  const macMenus = [
    createSubmenu(app.getName(), ['hide', 'quit']),
    // On macOS, copy and paste work only through a menu.
    createSubmenu(t('menu.edit'), ['undo', 'redo', 'cut', 'copy', 'paste', 'selectAll']),
  ];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(process.platform === 'darwin' ? macMenus : []),
      createSubmenu(t('menu.view'), ['resetZoom', 'zoomIn', 'zoomOut']),
      createSubmenu(t('menu.window'), ['minimize', 'close']),
    ]),
  );
}

export function showContextMenu(language: Language, { isEditable, selectionText }: ContextMenuParams): void {
  if (!isEditable && !selectionText) return;
  const roles: Role[] = isEditable ? ['cut', 'copy', 'paste', 'selectAll'] : ['copy'];
  Menu.buildFromTemplate(createRoleItems(language, roles)).popup();
}

import { Menu, type MenuItemConstructorOptions, Tray } from 'electron';
import { getFormatters } from '../core/app/protocol/i18n/formatters.ts';
import { type Action, createShowAction } from '../core/app/protocol/actions.ts';
import type { AppState, AppStatus } from '../core/app/protocol/api.ts';
import { type MenuItem, createTrayMenu } from '../core/app/presentation/tray-menu.ts';
import { getIconPath } from './bundle-paths.ts';

const ICON_SUFFIXES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'Template.png', win32: '.ico' };

const getStatusIconPath = (status: AppStatus): string =>
  getIconPath(status + (ICON_SUFFIXES[process.platform] ?? '.png'));

/** Returns a function that updates the tray. Its closure keeps the `Tray` from being garbage collected. */
export function showTray(
  initialState: AppState,
  performAction: (action: Action) => void,
): (state: AppState) => void {
  const tray = new Tray(getStatusIconPath(initialState.status));
  let renderedKey = '';

  const toOptions = ({ label, action, checked }: MenuItem): MenuItemConstructorOptions => ({
    label,
    enabled: action !== undefined,
    type: checked === undefined ? 'normal' : 'checkbox',
    checked,
    click: action && (() => performAction(action)),
  });

  function updateTray(state: AppState): void {
    const menu = createTrayMenu(state, getFormatters(state.language));
    const menuKey = JSON.stringify([state.status, menu]);
    if (menuKey === renderedKey) return;
    renderedKey = menuKey;
    const items = menu.groups.flatMap((group) => [{ type: 'separator' as const }, ...group.map(toOptions)]);
    tray.setImage(getStatusIconPath(state.status));
    tray.setToolTip(`DSH Vacuum\n${menu.headline}`);
    tray.setContextMenu(Menu.buildFromTemplate(items.slice(1)));
  }

  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') tray.on('click', () => performAction(createShowAction('sessions')));
  updateTray(initialState);
  return updateTray;
}

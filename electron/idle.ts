import { powerMonitor } from 'electron';

const IDLE_AFTER_SECONDS = 300;

/** Always false under Wayland, where Electron always reports `active` and no run would ever start. */
export function isUserActive(): boolean {
  if (process.env.WAYLAND_DISPLAY || process.env.XDG_SESSION_TYPE === 'wayland') return false;
  return powerMonitor.getSystemIdleState(IDLE_AFTER_SECONDS) === 'active';
}

import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { LoginItem } from '../core/app/service/host.ts';
import { ignoreNotFound } from '../core/base/errors/system-errors.ts';
import { writeFileDurably } from '../core/base/fs/durable.ts';

/** How the settings of KDE, Xfce and GNOME disable an entry without deleting it. */
const DISABLED_PATTERN = /^(Hidden\s*=\s*true|X-GNOME-Autostart-enabled\s*=\s*false)\s*$/m;

/** The login item of Linux desktops: an XDG autostart entry at `entryPath`. */
export function createAutostartItem(
  entryPath: string,
  executablePath: string,
  args: readonly string[],
): LoginItem {
  const execLine = `Exec=${[executablePath, ...args].map(quoteExecArgument).join(' ')}\n`;

  async function writeEntry(): Promise<void> {
    await mkdir(dirname(entryPath), { recursive: true });
    // With `TryExec`, the desktop ignores the entry once the app is uninstalled.
    const lines = [
      '[Desktop Entry]',
      'Type=Application',
      'Name=DSH Vacuum',
      `TryExec=${escapeValue(executablePath)}`,
    ];
    await writeFileDurably(entryPath, [...lines, execLine].join('\n'));
  }

  return {
    setEnabled: (openAtLogin) => (openAtLogin ? writeEntry() : rm(entryPath, { force: true })),
    async refresh() {
      const entry = await ignoreNotFound(readFile(entryPath, 'utf8'));
      if (entry === undefined || DISABLED_PATTERN.test(entry)) return false;
      if (!entry.includes(execLine) || !entry.includes('\nTryExec=')) await writeEntry();
      return true;
    },
  };
}

function escapeValue(value: string): string {
  return value.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
}

/** An `Exec` argument is escaped twice: as a quoted word, then as a string value. */
function quoteExecArgument(argument: string): string {
  return `"${escapeValue(argument.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%'))}"`;
}

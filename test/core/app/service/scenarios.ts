import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { createTestContext } from '../../../support/context.ts';
import { assertStatuses, vacuumAll } from '../../../support/operations.ts';
import { createTempHome } from '../../../support/homes.ts';
import { backdateFile, writeBackdatedFile } from '../../../support/log-file.ts';
import { continueLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';

export function createSession(title = 'Alpha') {
  const home = createTempHome();
  return { home, ...makeLog(home, 'small', { title }) };
}

export function appendTurns(path: string, turns: number) {
  continueLog(path, turns, { turns, unfinished: false });
  backdateFile(path);
}

/** Appends zero bytes, which parity does not cover, and repairs the log. Returns the damaged bytes. */
export async function damageAndRepair(home: string, path: string) {
  writeBackdatedFile(path, Buffer.alloc(512), 'a');
  const damagedBytes = readFileSync(path);
  await runRepair(createTestContext(home), { shouldApply: true, all: true });
  backdateFile(path);
  return damagedBytes;
}

export function flipBit(path: string) {
  const bytes = readFileSync(path);
  bytes[bytes.length >> 1]! ^= 1;
  writeBackdatedFile(path, bytes);
}

/** Writes the routing record by which DSH's SQLite store claims the session `id`. */
export function importIntoDatabase(home: string, id: string) {
  const directory = join(home, 'sessions/.segments');
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, `${hash('sha256', id)}.json`), '{}');
}

/** Vacuums, appends 3 turns and vacuums again. Returns the ids of both runs. */
export async function vacuumTwice(home: string, path: string) {
  const first = await vacuumAll(home);
  appendTurns(path, 3);
  const second = assertStatuses(await vacuumAll(home), 'vacuumed');
  return [first.run, second.run] as const;
}

/** Creates two stray logs with one file name in different projects, and quarantines both. */
export async function quarantineTwoStrays(home: string) {
  const paths = ['--alpha--', '--beta--'].map((project) =>
    join(home, 'sessions', project, 'session.jsonl.zstd'),
  );
  for (const path of paths) {
    mkdirSync(dirname(path), { recursive: true });
    writeBackdatedFile(path, readFileSync(createSession().path));
  }
  await runRepair(createTestContext(home), { shouldApply: true, all: true });
  return paths;
}

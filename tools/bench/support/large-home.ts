import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROJECT_DIRECTORY } from '../../../test/support/built-cli.ts';
import { findLogs } from '../../../test/support/homes.ts';
import {
  compressFrame,
  getLogPath,
  readRows,
  splitFrames,
  toLines,
  writeBackdatedFile,
} from '../../../test/support/log-file.ts';
import { Random } from '../../../test/support/random.ts';
import { makeAgentHome } from './agent-home.ts';

/** The smallest logs of an agent home of this scale have 4 to 7 steps, so a vacuum shrinks most of them. */
const TEMPLATE_SCALE = 0.2;
const TEMPLATE_COUNT = 30;
const PROJECT_COUNT = 50;

/**
 * A home of short v4 sessions, each with DSH's lock file. They differ from 30 generated logs only in the header, and
 * every other project has a Chinese name. It is kept in .cache/.
 */
export function getLargeHome(sessionCount: number, seed: number) {
  const home = join(PROJECT_DIRECTORY, '.cache/bench', `${sessionCount} v4 sessions seed ${seed}`);
  if (existsSync(home)) return home;
  console.error(`Making ${sessionCount} sessions (seed ${seed})...`);
  const temporaryHome = `${home}.tmp`;
  rmSync(temporaryHome, { recursive: true, force: true });
  makeAgentHome(temporaryHome, seed, TEMPLATE_SCALE);
  const paths = findLogs(temporaryHome).sort((a, b) => statSync(a).size - statSync(b).size);
  const templates = paths.slice(0, TEMPLATE_COUNT).map((path) => ({
    header: readRows(path)[0]!,
    events: Buffer.concat(splitFrames(readFileSync(path)).slice(1)),
  }));
  rmSync(temporaryHome, { recursive: true });
  const random = new Random(seed);
  for (let index = 0; index < sessionCount; index++) {
    const template = templates[index % templates.length]!;
    const cwd = `/projects/${index % 2 === 0 ? 'project' : '项目'}-${index % PROJECT_COUNT}`;
    const header = { ...template.header, id: `session-${random.nextUuid()}`, cwd };
    const path = getLogPath(temporaryHome, header);
    writeBackdatedFile(path, Buffer.concat([compressFrame(toLines([header])), template.events]));
    writeFileSync(join(dirname(path), 'session.lock'), '');
  }
  renameSync(temporaryHome, home);
  return home;
}

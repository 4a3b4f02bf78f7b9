import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_DIRECTORY } from '../../../test/support/built-cli.ts';
import { Random } from '../../../test/support/random.ts';
import { makeLog, type Shape } from '../../../test/support/shaped-log.ts';
import { makeAgentHome } from './agent-home.ts';
import { getLargeHome } from './large-home.ts';

export type Sample = Shape | '500 sessions' | 'v4 home' | `${20 | 2000 | 20_000} v4 sessions`;

/** Nine in ten are chats of 1 to 8 turns; the rest are a tenth of `cold-open` or `tool-heavy`. */
function makeMixedHome(home: string, seed: number, scale: number) {
  const random = new Random(seed);
  for (let index = 0; index < 500 * scale; index++) {
    const options = { seed: seed * 10_000 + index, cwd: `/projects/${random.nextBelow(20)}` };
    if (index % 10 > 0) makeLog(home, 'small', { ...options, scale: random.nextBetween(1, 8) / 4 });
    else makeLog(home, random.pick(['cold-open', 'tool-heavy']), { ...options, scale: 0.1 });
  }
}

/** A home that must not be changed. It is kept in .cache/, since the largest takes a while to make. */
export function getSampleHome(sample: Sample, seed: number, scale: number) {
  if (sample.endsWith('v4 sessions')) return getLargeHome(Math.ceil(parseInt(sample) * scale), seed);
  const home = join(PROJECT_DIRECTORY, '.cache/bench', `${sample} seed ${seed} scale ${scale}`);
  if (existsSync(home)) return home;
  console.error(`Making ${sample} (seed ${seed}, scale ${scale})...`);
  const temporaryHome = `${home}.tmp`;
  rmSync(temporaryHome, { recursive: true, force: true });
  if (sample === '500 sessions') makeMixedHome(temporaryHome, seed, scale);
  else if (sample === 'v4 home') makeAgentHome(temporaryHome, seed, scale);
  else makeLog(temporaryHome, sample, { seed, scale });
  renameSync(temporaryHome, home);
  return home;
}

import { describe, expect, it } from 'vitest';
import { analyzeLog } from '../../../../core/engine/diagnosis/analyze-log.ts';
import { runDoctor } from '../../../../core/operations/doctor/run-doctor.ts';
import { findLogs } from '../../../../core/dsh/home/logs.ts';
import { MiB } from '../../../../core/base/bytes/limits.ts';
import { openLogFile } from '../../../../core/dsh/log/log-file.ts';
import { createTestContext } from '../../../support/context.ts';
import { damageLog, type DamageKindName } from '../../../support/damage.ts';
import { createTempHome } from '../../../support/homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';

// They read the pipe to its end, fail in the decoding thread, leave it half read, or never use it.
const CASES: DamageKindName[][] = [
  [],
  ['torn-tail'],
  ['bad-checksum'],
  ['bit-flip'],
  ['seq-gap'],
  ['duplicate-frame'],
  ['zeroed-end'],
];

describe('a log analyzed by two threads', () => {
  it.each(CASES.map((kinds, index) => ({ kinds, mayBlock: index % 2 === 0 })))(
    'has the same findings as with one thread: $kinds',
    async ({ kinds, mayBlock }) => {
      const home = createTempHome();
      makeLog(home, 'cold-open', { scale: 0.5 });
      damageLog(home, kinds);
      const [log] = (await findLogs(home)).logs;
      expect(log.size).toBeGreaterThan(MiB);

      using file = openLogFile(log);
      const singleThreaded = analyzeLog(file, log);
      const [piped] = (await runDoctor(createTestContext(home, { mayBlock }))).files;
      expect(piped.findings).toEqual(expect.arrayContaining([...singleThreaded.findings]));
      expect(piped.findings).toHaveLength(singleThreaded.findings.length);
      expect(piped.eventsBefore).toBe(singleThreaded.events);
      expect(piped.findings.some(({ kind }) => kind !== 'oversized')).toBe(kinds.length > 0);
    },
  );
});

/** Cuts, zeroes, flips and duplicates random ranges of generated logs. */
import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import type { Diagnosis } from '../../../../core/engine/diagnosis/model/findings.ts';
import { diagnoseHome, repairHome, readSessionFiles, THOROUGH, undoChanges } from '../doctor/support.ts';
import { observeSessions, RELEASES } from '../../../oracles/loaders.ts';
import { createTempHome } from '../../../support/homes.ts';
import { readRows, type Row, splitFrames, writeBackdatedFile } from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { writeRichLog } from '../../../support/rich-log.ts';

const LOG_COUNT = 24 * THOROUGH;

/** Half of the time the range is made of whole frames or lines, so no checksum detects the damage. */
function corruptBytes(bytes: Buffer, isPlain: boolean, random: Random) {
  const pieces = isPlain ? bytes.toString('latin1').split(/(?<=\n)/) : splitFrames(bytes);
  let end = 0;
  const boundaries = [0, ...pieces.map(({ length }) => (end += length))];
  const isAligned = random.nextBoolean(0.5);
  const alignOffset = (offset: number) =>
    isAligned ? (boundaries.find((item) => item >= offset) ?? end) : offset;
  let damaged = Buffer.from(bytes);
  for (let remaining = random.pick([1, 1, 1, 2, 3]); remaining > 0; remaining--) {
    const from = alignOffset(random.nextBoolean(0.05) ? 0 : random.nextBelow(damaged.length));
    const to = Math.min(
      damaged.length,
      alignOffset(from + 1 + random.nextBelow(random.pick([8, 300, 3000, end]))),
    );
    const offset = random.nextBoolean(0.5) ? to : alignOffset(random.nextBelow(damaged.length));
    const mutation = random.pick(['cut', 'zero', 'flip', 'duplicate']);
    if (mutation === 'cut') damaged = Buffer.concat([damaged.subarray(0, from), damaged.subarray(to)]);
    if (mutation === 'zero' && from < to) damaged.fill(0, from, to);
    if (mutation === 'flip') damaged[random.nextBelow(damaged.length)]! ^= 1 << random.nextBelow(8);
    if (mutation === 'duplicate')
      damaged = Buffer.concat([
        damaged.subarray(0, offset),
        damaged.subarray(from, to),
        damaged.subarray(offset),
      ]);
  }
  return damaged;
}

/** Each release must list and open every log that has no finding with an effect on it. */
async function expectDshToOpen(home: string, diagnoses: readonly Diagnosis[]) {
  for (const release of RELEASES) {
    const loadable = diagnoses.filter(
      ({ status, version, findings }) =>
        (status === 'healthy' ||
          (status === 'incompatible' && !findings.some(({ effects }) => effects[release]))) &&
        version! <= (release === '0.1.0' ? 0 : 3),
    );
    if (loadable.length === 0) continue;
    const copy = createTempHome();
    for (const { path } of loadable)
      cpSync(join(home, dirname(path)), join(copy, dirname(path)), { recursive: true });
    const observed = await observeSessions(release, copy, { resume: true });
    expect
      .soft(
        observed.filter((item) => 'error' in item),
        release,
      )
      .toEqual([]);
    expect.soft(observed.map(({ id }) => id)).toEqual(loadable.map(({ id }) => id).sort());
  }
}

/** Omits developer messages, which lose a tool addition together with the header that defines the tool. */
const listContents = (rows: Row[]) =>
  rows
    .filter(({ type }) => type !== 'developer/message')
    .filter(
      ({ surfaceOp, data }) =>
        surfaceOp && !/^(lost-tool-result|repaired-system|repaired-reply)-/.test(data.message?.id),
    )
    .map(({ data }) => JSON.stringify((data.message ?? data).content));

test.each([
  [4, 'zstd'],
  [0, 'zstd'],
  [0, 'plain'],
  [1, 'zstd'],
  [2, 'zstd'],
  [3, 'zstd'],
  [3, 'plain'],
] as const)('random damage to v%i %s logs', { timeout: 60_000 * THOROUGH }, async (version, container) => {
  const home = createTempHome();
  const logs = Array.from({ length: LOG_COUNT }, (_, index) => {
    const seed = LOG_COUNT + index;
    const log = writeRichLog(home, seed, { version, container, ranges: version > 0, words: 8 });
    writeBackdatedFile(
      log.path,
      corruptBytes(readFileSync(log.path), container === 'plain', new Random(seed * 7919 + version)),
    );
    return log;
  });
  const damaged = readSessionFiles(home);

  const before = await diagnoseHome(home);
  // Without checksums, a changed name cannot be told from one that a newer DSH wrote.
  const statuses = ['healthy', 'incompatible', 'damaged', ...(container === 'plain' ? ['unsupported'] : [])];
  expect(before.filter(({ status }) => !statuses.includes(status))).toEqual([]);
  await expectDshToOpen(home, before);

  const results = await repairHome(home, { compat: true });
  expect.soft(results.filter(({ reason, status }) => reason && !statuses.includes(status))).toEqual([]);
  const repaired = results.filter(({ status }) => status === 'repaired');
  expect(repaired.length).toBeGreaterThan(LOG_COUNT / 4);
  const after = await diagnoseHome(home);
  expect.soft(after.filter(({ status }) => status === 'damaged')).toEqual([]);
  await expectDshToOpen(home, after);

  // Without `unverifiedRows`, checksums cover every retained row, so the result must be a subsequence of the original.
  if (container === 'zstd') {
    expect.soft(after.filter(({ status }) => status !== 'healthy')).toEqual([]);
    for (const { id, path, findings } of repaired) {
      if (findings.some(({ unverifiedRows }) => unverifiedRows)) continue;
      const original = listContents(logs.find((log) => log.id === id)!.rows);
      const retained = listContents(readRows(join(home, path)));
      let index = 0;
      expect(retained.filter((content) => (index = original.indexOf(content, index) + 1) === 0)).toEqual([]);
      const isWhole = findings.every(({ loss, kind }) => loss !== 'damaged-part' && kind !== 'torn-tail');
      if (isWhole) expect.soft(retained, id).toEqual(original.slice(0, retained.length));
    }
  }

  const changed = results.filter(({ status }) => status === 'repaired' || status === 'quarantined');
  await undoChanges(home, ...changed.map(({ id }) => id));
  expect(readSessionFiles(home)).toEqual(damaged);
});

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { sumBy } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { listBackups } from '../../core/store/history/backups.ts';
import { loadSession, migrateToV3, loadDshSnapshot } from '../oracles/loaders.ts';
import { runCli } from '../support/built-cli.ts';
import { assertStatuses, measureVacuumRatio, restoreHome, vacuumAll } from '../support/operations.ts';
import { backdateLogs, computeTreeSize, decompressHome, readTexts } from '../support/homes.ts';
import { continueSessions, withDsh, type DshClient } from './harness/dsh.ts';
import { copyRealHome } from './harness/real-home.ts';

/** DSH 0.1.5 refuses the two subagent logs as DSH 0.1.0 wrote them. */
const loadSnapshotWithRefusals = (home: string) => loadDshSnapshot(home, { allowRefusals: true });

async function runCommand(command: string, home: string) {
  backdateLogs(home);
  const { status, stdout, stderr } = await runCli([command, '--all', '--yes', '--json', '--home', home]);
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout.trim().split('\n').at(-1)!).changed).toBeGreaterThanOrEqual(16);
}

/** What the page shows of each session: its row in the list, and its figures once opened. */
async function readDisplayedSessions(dsh: DshClient) {
  const rows = (await dsh.listSessions()).filter(({ origin }) => origin !== 'subagent');
  const sessions = rows.map(async ({ sessionId, updatedAt, blank, projections }) => {
    const opened = await dsh.callRpc('session.history', { sessionId, maxMessages: 1 });
    return {
      sessionId,
      updatedAt,
      blank,
      title: projections?.values.title,
      opened: opened.projections.values,
    };
  });
  return (await Promise.all(sessions)).sort((a, b) => a.sessionId.localeCompare(b.sessionId));
}

describe('on a home that DSH wrote', () => {
  test('both releases open its sessions, except the subagents in 0.1.5', async () => {
    const { home, sessions } = await copyRealHome();
    const listRefusedIds = (view: object) =>
      Object.entries(view).flatMap(([id, snapshot]) => (snapshot === 'refused' ? [id] : []));
    const snapshot = await loadSnapshotWithRefusals(home);
    expect(Object.keys(snapshot['0.1.0'])).toEqual(Object.values(sessions).sort());
    expect(listRefusedIds(snapshot['0.1.0'])).toEqual([]);
    expect(listRefusedIds(snapshot['0.1.5 resuming'])).toEqual(
      [sessions['subagent-spawn'], sessions['subagent-inherit']].sort(),
    );
  });

  test.each([
    ['as written', () => {}, 0.55, 0.55],
    // Most of these logs are short: mainly the system prompt and tool definitions, with no frames to merge.
    ['made plain', decompressHome, 0.82, 0.84],
    ['migrated to v3', migrateToV3, 0.85, 0.91],
  ])(
    '%s, a vacuum shrinks it invisibly to DSH, and restore reverts it',
    async (_name, convert, maxRatioWithoutParity, maxRatio) => {
      const { home } = await copyRealHome();
      await convert(home);
      const [snapshot, texts] = [await loadSnapshotWithRefusals(home), readTexts(home)];
      const logBytes = computeTreeSize(join(home, 'sessions'));
      const ratio = await measureVacuumRatio(home);
      const parityBytes = sumBy(await listBackups(home), (backup) => backup.parityBytes);
      expect(ratio).toBeLessThan(maxRatio);
      expect(ratio - parityBytes / logBytes).toBeLessThan(maxRatioWithoutParity);
      expect(await loadSnapshotWithRefusals(home)).toEqual(snapshot);
      assertStatuses(await restoreHome(home), 'restored', 'nothing-to-restore');
      assert.deepEqual(readTexts(home), texts);
    },
  );

  test.each([
    ['plain', decompressHome],
    ['v3', migrateToV3],
  ])('its long session shrinks by a quarter or more as a %s log', async (_name, convert) => {
    const { home, sessions } = await copyRealHome();
    await convert(home);
    const { totals } = assertStatuses(await vacuumAll(home, { sessions: [sessions.long!] }), 'vacuumed');
    expect(totals.savedBytes / totals.bytesBefore).toBeGreaterThanOrEqual(0.25);
  });

  test('every vacuumed session is joined, not only merged', async () => {
    const { home } = await copyRealHome();
    // The empty session saves nothing, and a short one may save less than its parity costs.
    const { files, totals } = assertStatuses(await vacuumAll(home), 'vacuumed', 'below-threshold');
    expect(files.filter(({ lossless }) => lossless)).toEqual([]);
    expect(totals.changed).toBeGreaterThanOrEqual(16);
  });
});

describe('real DSH', () => {
  test('shows the same list and statistics after a vacuum, and after a restore', async () => {
    const { home, sessions } = await copyRealHome();
    const before = await withDsh(home, readDisplayedSessions);
    // DSH was killed before its cache had this session's last prompt. A vacuum takes the time from the log.
    const { events } = await loadSession('0.1.0', home, sessions.killed!);
    const lastPrompt = events.findLast(
      ({ type, data }) => type === 'user/message' && data.source.kind === 'user',
    );
    before.find(({ sessionId }) => sessionId === sessions.killed)!.updatedAt = lastPrompt!.time;

    await copyRealHome();
    await runCommand('vacuum', home);
    expect(await withDsh(home, readDisplayedSessions)).toEqual(before);
    await runCommand('restore', home);
    expect(await withDsh(home, readDisplayedSessions)).toEqual(before);
  });

  test('sends the model the same requests through vacuum, continue, restore, continue', async () => {
    const addTurn = (home: string, prompt: string) =>
      withDsh(home, (dsh) => continueSessions(dsh, undefined, prompt));
    const readCounts = async (dsh: DshClient) =>
      Object.fromEntries(
        (await readDisplayedSessions(dsh)).map(({ sessionId, opened: { sessionStats, tokenUsage } }) => [
          sessionId,
          { turns: sessionStats.turns, steps: sessionStats.steps, tokenUsage },
        ]),
      );

    const { home } = await copyRealHome();
    const baseline = [
      await addTurn(home, '[chat] One.'),
      await addTurn(home, '[chat] Two.'),
      await withDsh(home, readCounts),
    ];
    expect(Object.keys(baseline[0]!)).toHaveLength(16);

    await copyRealHome();
    const originals = readTexts(home);
    await runCommand('vacuum', home);
    expect(await addTurn(home, '[chat] One.')).toEqual(baseline[0]);

    const snapshot = await loadSnapshotWithRefusals(home);
    await runCommand('restore', home);
    expect(await loadSnapshotWithRefusals(home)).toEqual(snapshot);
    const restored = readTexts(home);
    for (const [path, text] of Object.entries(originals))
      expect(restored[path]!.startsWith(text), path).toBe(true);

    expect(await addTurn(home, '[chat] Two.')).toEqual(baseline[1]);
    expect(await withDsh(home, readCounts)).toEqual(baseline[2]);
  });
});

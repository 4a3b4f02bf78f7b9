import { relative } from 'node:path';
import { globSync, readFileSync, statSync } from 'node:fs';
import type { DoctorRequest } from '../../../../core/operations/doctor/check-home.ts';
import { runDoctor } from '../../../../core/operations/doctor/run-doctor.ts';
import { type RepairRequest, runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { runRestore } from '../../../../core/operations/restore/run-restore.ts';
import { createTestContext } from '../../../support/context.ts';

export const diagnoseHome = async (home: string, request: DoctorRequest = {}) =>
  (await runDoctor(createTestContext(home), request)).files;

export const repairHome = async (home: string, request: Partial<RepairRequest> = {}) =>
  (await runRepair(createTestContext(home), { shouldApply: true, ...request })).files;

export const undoChanges = async (home: string, ...sessions: string[]) =>
  (await runRestore(createTestContext(home), { shouldApply: true, sessions })).files;

export const listFindingKinds = (files: readonly { findings: readonly { kind: string }[] }[]) =>
  files.flatMap(({ findings }) => findings.map(({ kind }) => kind));

/** The bytes of every file under `sessions/`, by path. */
export const readSessionFiles = (home: string) =>
  Object.fromEntries(
    globSync(`${home}/sessions/**/*`)
      .filter((path) => statSync(path).isFile())
      .map((path) => [relative(home, path), readFileSync(path).toString('base64')]),
  );

/** `THOROUGH=10 npm test` runs ten times the cases, from other seeds. */
export const THOROUGH = Number(process.env.THOROUGH ?? 1);

import type { Command } from 'commander';
import type { Diagnosis } from '../../core/engine/diagnosis/model/findings.ts';
import type { RunReport } from '../../core/base/errors/records.ts';
import type { ReleaseId } from '../../core/dsh/releases/index.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { createTargetOption, type TargetOption } from '../target-option.ts';
import { pluralize, formatBytes } from '../terminal/text.ts';
import { formatFindings, formatStatusCounts } from '../views/findings.ts';
import { formatMoveAdvice, formatRepairAdvice } from '../views/findings-advice.ts';

async function formatReport(report: RunReport<Diagnosis>, target: ReleaseId): Promise<string[]> {
  const { files } = report;
  const supersededLogs = files.filter(({ superseded }) => superseded);
  const supersededBytes = formatBytes(supersededLogs.reduce((sum, { bytesBefore }) => sum + bytesBefore, 0));
  const pruneAdvice = `${pluralize(supersededLogs.length, 'superseded log')}, ${supersededBytes}. To remove the redundant ones: dsh-vacuum prune`;
  return formatFindings(report, target, [
    `Total: ${formatStatusCounts(files)}. Target: DSH ${target}.`,
    ...formatRepairAdvice(files, target),
    ...formatMoveAdvice(files),
    ...(supersededLogs.length > 0 ? [pruneAdvice] : []),
  ]);
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'all', 'json')
    .description('find damaged logs, and logs that the target DSH release refuses; changes no log')
    .addOption(createTargetOption())
    .action(async ({ target, ...options }: CommonOptions & TargetOption) => {
      const { runDoctor } = await import('../../core/operations/doctor/run-doctor.ts');
      await cli.runReadOnly(options, {
        run: (context, request) => runDoctor(context, { ...request, target }),
        formatReport: (report) => formatReport(report, target),
      });
    });
}

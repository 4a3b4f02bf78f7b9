import type { Command } from 'commander';
import type { Diagnosis } from '../../core/engine/diagnosis/model/findings.ts';
import type { RunReport } from '../../core/base/errors/records.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { createTargetOption, type TargetOption } from '../target-option.ts';
import { pluralize } from '../terminal/text.ts';
import { formatFindings, formatStatusCounts } from '../views/findings.ts';
import { formatCompatCommand, needsConversion } from '../views/findings-advice.ts';
import { formatUndoHint } from '../views/undo-hint.ts';

interface RepairOptions extends TargetOption {
  readonly compat?: boolean;
}

async function formatReport(
  report: RunReport<Diagnosis>,
  { target, compat }: RepairOptions,
): Promise<string[]> {
  const files = report.files.filter(({ status, findings }) => status !== 'healthy' || findings.length > 0);
  if (files.length === 0) return [`Nothing to repair in ${pluralize(report.files.length, 'log')}.`];
  const unconvertedCount = compat ? 0 : files.filter(needsConversion).length;
  const hints = [
    unconvertedCount > 0 &&
      `DSH ${target} also needs ${pluralize(unconvertedCount, 'log')} converted: ${formatCompatCommand(target)}`,
    !report.dryRun && report.totals.changed > 0 && formatUndoHint(report.run),
  ];
  return formatFindings({ ...report, files }, target, [
    `Total: ${formatStatusCounts(report.files)}.`,
    ...hints.filter((line) => line !== false),
  ]);
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'all', 'yes', 'json')
    .description('repair damaged logs, keeping each original; quarantine unrepairable logs')
    .option('--compat', 'also convert undamaged logs that the target DSH release refuses')
    .addOption(createTargetOption())
    .action(({ compat, target, ...options }: CommonOptions & RepairOptions) =>
      cli.runMutating(options, {
        async run(context, request) {
          const { runRepair } = await import('../../core/operations/repair/run-repair.ts');
          return runRepair(context, { ...request, compat, target });
        },
        formatReport: (report) => formatReport(report, { target, compat }),
        formatQuestion: ({ totals }) => `Apply these repairs to ${pluralize(totals.changed, 'file')}?`,
      }),
    );
}

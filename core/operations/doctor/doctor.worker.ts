import { createReadReporter, type TaskControl } from '../../base/workers/control.ts';
import { defineTask } from '../../base/workers/task.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { openLogFile } from '../../dsh/log/log-file.ts';
import type { ReleaseId } from '../../dsh/releases/index.ts';
import { analyzeLog, type LogAnalysis } from '../../engine/diagnosis/analyze-log.ts';
import { analyzeWithParity } from '../../engine/diagnosis/analyze-with-parity.ts';
import { containsLog } from '../../engine/diagnosis/containment.ts';
import { analyzeReceivedText, sendDecodedText } from '../../engine/diagnosis/decode-ahead.ts';
import { rebuildFromParity } from '../../engine/diagnosis/rebuild-log.ts';
import {
  type RepairedLog,
  repairLog,
  type RepairLogInput,
  sendRepairedText,
  writeReceivedText,
} from '../../engine/diagnosis/repair-log.ts';

interface Job {
  readonly log: LogEntry;
  readonly control: TaskControl;
  readonly release?: ReleaseId;
}

function analyzeLogFile({ log, control, release }: Job): LogAnalysis {
  using file = openLogFile(log);
  return analyzeLog(file, log, createReadReporter(control), undefined, release);
}

export const analyzeLogTask = defineTask(analyzeLogFile);

/** Returns the same pair as `runDecodeProducer` and `runAnalyzeConsumer` together. */
export const decodeAndAnalyzeTask = defineTask((job: Job): [undefined, LogAnalysis] => [
  undefined,
  analyzeLogFile(job),
]);

export const runDecodeProducer = defineTask(sendDecodedText);

export const runAnalyzeConsumer = defineTask(analyzeReceivedText);

export const checkContainmentTask = defineTask(({ log, outer, control }: Job & { outer: LogEntry }) =>
  containsLog(outer, log, createReadReporter(control)),
);

export const analyzeWithParityTask = defineTask(analyzeWithParity);

export const rebuildLogTask = defineTask(rebuildFromParity);

/** Returns the same pair as `runRepairProducer` and `runRepairConsumer` together. */
export const repairLogTask = defineTask((input: RepairLogInput): [undefined, RepairedLog] => [
  undefined,
  repairLog(input),
]);

export const runRepairProducer = defineTask(sendRepairedText);

export const runRepairConsumer = defineTask(writeReceivedText);

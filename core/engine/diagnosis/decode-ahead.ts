/** Decoding takes a quarter of an analysis, so a second thread decodes the first pass over a large log. */
import { createReadReporter } from '../../base/workers/control.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { openLogFile } from '../../dsh/log/log-file.ts';
import type { ReleaseId } from '../../dsh/releases/index.ts';
import { analyzeLog, detectStoredEncoding, type LogAnalysis } from './analyze-log.ts';
import {
  findReadableRanges,
  type ReadableLog,
  type ReadableRange,
  readRangeText,
} from './salvage/readable-ranges.ts';
import { type KeyedText, type PipeEnd, sendTexts, TextReceiver } from './text-pipe.ts';

export interface PipedAnalysisInput extends PipeEnd {
  readonly log: LogEntry;
  readonly release?: ReleaseId;
}

const describeRangeText = (source: ReadableLog, range: ReadableRange): KeyedText => ({
  key: [source.file.encoding, range],
  generateBlocks: () => readRangeText(source, range),
});

/** Sends the text of each readable range of `log`. The search for flipped bits is left to the receiver. */
export function sendDecodedText(input: PipedAnalysisInput): Promise<void> {
  function* generateTexts(): Generator<KeyedText> {
    using file = openLogFile(input.log);
    const source = findReadableRanges(detectStoredEncoding(file), {
      onRead: createReadReporter(input.control),
    });
    for (const range of source.ranges) yield describeRangeText(source, range);
  }
  return sendTexts(input, generateTexts());
}

/** Analyzes the log from the text that `sendDecodedText` sends. */
export function analyzeReceivedText(input: PipedAnalysisInput): LogAnalysis {
  using receiver = new TextReceiver(input);
  using file = openLogFile(input.log);
  return analyzeLog(
    file,
    input.log,
    createReadReporter(input.control),
    (source, range) => receiver.readBlocks(describeRangeText(source, range)),
    input.release,
  );
}

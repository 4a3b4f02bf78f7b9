import { NEWLINE } from '../../../base/bytes/ascii.ts';
import { FrameWalker } from '../../../dsh/log/frames.ts';
import { forEachLine } from '../../../dsh/log/line-blocks.ts';
import type { Finding, FindingLocation } from '../model/findings.ts';
import { type ReadableLog, type ReadableRange, readRangeText } from './readable-ranges.ts';

/** Adds `frame` and `offset` to findings that have a `line`. This reads the log again, so notes are skipped. */
export function locateFindings(source: ReadableLog, findings: readonly Finding[]): Finding[] {
  const requestedLines = new Set(
    findings.flatMap(({ severity, place: location }) => (severity === 'note' ? [] : (location.line ?? []))),
  );
  const locationByLine = new Map<number | undefined, FindingLocation>();
  let line = 0;
  for (const range of source.ranges) {
    let isMidLine = false;
    for (const { frame, from, to } of iterateFrames(source, range)) {
      if (locationByLine.size === requestedLines.size) break;
      let decodedBytes = 0;
      for (const block of readRangeText(source, { ...range, from, to })) {
        forEachLine(block, (start, end) => {
          const location = frame === undefined ? { offset: decodedBytes + start } : { frame, offset: from };
          if (!isMidLine && requestedLines.has(++line)) locationByLine.set(line, location);
          isMidLine = block[end - 1] !== NEWLINE;
        });
        decodedBytes += block.length;
        if (locationByLine.size === requestedLines.size) break;
      }
    }
  }
  return findings.map((finding) => ({
    ...finding,
    place: { ...locationByLine.get(finding.place.line), ...finding.place },
  }));
}

function* iterateFrames(
  { file }: ReadableLog,
  range: ReadableRange,
): Generator<{ frame?: number; from: number; to: number }> {
  if (file.encoding === 'plain') return yield { from: range.from, to: range.to };
  if (range.salvagedBytes !== undefined) return yield range;
  const walker = new FrameWalker({ ...file, size: range.to });
  for (let { from, frame } = range; from < range.to; frame++) {
    const end = walker.findFrameEnd(from);
    const to = typeof end === 'number' ? end : range.to;
    yield { frame, from, to };
    from = to;
  }
}

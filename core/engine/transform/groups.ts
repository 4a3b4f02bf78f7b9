import { BACKSLASH, SPACE } from '../../base/bytes/ascii.ts';
import type { FragmentBuffer } from '../../dsh/format/fragment-buffer.ts';

/** DSH reports the time of a step's first token and of its first non-whitespace character. */
const Visibility = { nothing: 0, whitespace: 1, visible: 2 } as const;

function getVisibility({ text }: FragmentBuffer, start: number, end: number): number {
  if (start === end) return Visibility.nothing;
  const first = text.buffer[start] as number;
  if (first > SPACE && first < 0x80 && first !== BACKSLASH) return Visibility.visible;
  const value = JSON.parse(`"${text.buffer.toString('utf8', start, end)}"`) as string;
  return /\S/.test(value) ? Visibility.visible : Visibility.whitespace;
}

/**
 * Divides a run into the groups that become one delta each, as bounds: `[0, …, count]`. A group starts
 * at the first token and at the first visible fragment, so that both keep their times. `separateLast` is for
 * an attempt that ends on this run, since DSH takes the attempt's time from its last chunk.
 */
export function computeGroupBounds(fragments: FragmentBuffer, separateLast: boolean): number[] {
  const bounds: number[] = [];
  const { count } = fragments;
  for (let index = 0, maxVisibility = -1; index < count && maxVisibility < Visibility.visible; index++) {
    const visibility = getVisibility(
      fragments,
      fragments.getStartOffset(index),
      fragments.getStartOffset(index + 1),
    );
    if (visibility > maxVisibility) bounds.push(index);
    maxVisibility = Math.max(maxVisibility, visibility);
  }
  if (separateLast && bounds.at(-1) !== count - 1) bounds.push(count - 1);
  bounds.push(count);
  return bounds;
}

/** Checks `computeGroupBounds` independently: no group may exceed the `Visibility` reached at its first fragment. */
export function preservesFirstTokenTimes(fragments: FragmentBuffer, bounds: readonly number[]): boolean {
  for (let group = 0, maxVisibility = 0; group + 1 < bounds.length; group++) {
    const first = bounds[group] as number;
    const start = fragments.getStartOffset(first);
    maxVisibility = Math.max(
      maxVisibility,
      getVisibility(fragments, start, fragments.getStartOffset(first + 1)),
    );
    if (maxVisibility === Visibility.visible) return true;
    if (
      getVisibility(fragments, start, fragments.getStartOffset(bounds[group + 1] as number)) > maxVisibility
    )
      return false;
  }
  return true;
}

export function forEachGroup(bounds: readonly number[], visit: (from: number, to: number) => void): void {
  for (let group = 1; group < bounds.length; group++)
    visit(bounds[group - 1] as number, bounds[group] as number);
}

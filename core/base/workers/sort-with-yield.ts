import { isTimeSliceOver, yieldToEventLoop } from './iterate-with-yield.ts';

/** This many items are sorted, or merged, between two checks of the time slice. */
const STEP_ITEMS = 2048;

/** Like `items.toSorted(compare)`, but yields to the event loop whenever the time slice is over. */
export async function sortWithYield<Item>(
  items: readonly Item[],
  compare: (a: Item, b: Item) => number,
): Promise<Item[]> {
  if (isTimeSliceOver()) await yieldToEventLoop();
  if (items.length <= STEP_ITEMS) return items.toSorted(compare);
  const middle = items.length >> 1;
  const left = await sortWithYield(items.slice(0, middle), compare);
  const right = await sortWithYield(items.slice(middle), compare);
  const merged: Item[] = [];
  let [leftIndex, rightIndex] = [0, 0];
  while (leftIndex < left.length && rightIndex < right.length) {
    const isLeftFirst = compare(left[leftIndex] as Item, right[rightIndex] as Item) <= 0;
    merged.push((isLeftFirst ? left[leftIndex++] : right[rightIndex++]) as Item);
    if (merged.length % STEP_ITEMS === 0 && isTimeSliceOver()) await yieldToEventLoop();
  }
  return merged.concat(left.slice(leftIndex), right.slice(rightIndex));
}

/**
 * Returns the index of the first item whose key is greater than `value`, or `items.length` if there is none.
 * `items` must be sorted by ascending key.
 */
export function findUpperBound<Item>(
  items: readonly Item[],
  value: number,
  getKey: (item: Item) => number,
): number {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (getKey(items[middle] as Item) > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

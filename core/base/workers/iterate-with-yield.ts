import { setImmediate } from 'node:timers/promises';

const MAX_BLOCKING_MS = 4;

/** Lets pending I/O callbacks, timers and signal handlers run. In a loop, use `iterateWithYield`. */
export const yieldToEventLoop = (): Promise<void> => setImmediate();

let deadline: number | undefined;

/**
 * Whether the caller must yield to the event loop. All loops of a thread share `MAX_BLOCKING_MS` per event loop
 * iteration, so that consecutive and concurrent loops do not add up to a longer block.
 */
export function isTimeSliceOver(): boolean {
  if (deadline !== undefined) return performance.now() >= deadline;
  deadline = performance.now() + MAX_BLOCKING_MS;
  void yieldToEventLoop().then(() => (deadline = undefined));
  return false;
}

/** Iterates `items`, yielding to the event loop whenever the time slice is over. */
export async function* iterateWithYield<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  for (const item of items) {
    if (isTimeSliceOver()) await yieldToEventLoop();
    yield item;
  }
}

/** Like `items.map(callback)`, but yields to the event loop whenever the time slice is over. */
export async function mapWithYield<Item, Result>(
  items: Iterable<Item>,
  callback: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    if (isTimeSliceOver()) await yieldToEventLoop();
    results.push(callback(item));
  }
  return results;
}

export async function forEachWithYield<Item>(
  items: Iterable<Item>,
  callback: (item: Item) => unknown,
): Promise<void> {
  for (const item of items) {
    if (isTimeSliceOver()) await yieldToEventLoop();
    callback(item);
  }
}

export async function filterWithYield<Item>(
  items: Iterable<Item>,
  predicate: (item: Item) => unknown,
): Promise<Item[]> {
  const matches: Item[] = [];
  await forEachWithYield(items, (item) => predicate(item) && matches.push(item));
  return matches;
}

/** Like `Map.groupBy`. */
export async function groupWithYield<Item, Key>(
  items: Iterable<Item>,
  getKey: (item: Item) => Key,
): Promise<Map<Key, [Item, ...Item[]]>> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  await forEachWithYield(items, (item) => {
    const key = getKey(item);
    return groups.get(key)?.push(item) ?? groups.set(key, [item]);
  });
  return groups;
}

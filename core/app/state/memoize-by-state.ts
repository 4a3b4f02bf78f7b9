import { isDeepStrictEqual } from 'node:util';
import type { SavedState } from './saved-state.ts';

type Selector<Value> = (state: SavedState, homes: readonly string[]) => Value;

/** A state is immutable, and is read for every progress report, although its offer may list every log. */
export function memoizeByState<Value>(select: Selector<Value>): Selector<Value> {
  const entries = new WeakMap<SavedState, { homes: readonly string[]; value: Value }>();
  return (state, homes) => {
    const entry = entries.get(state);
    if (entry && isDeepStrictEqual(entry.homes, homes)) return entry.value;
    const value = select(state, homes);
    entries.set(state, { homes, value });
    return value;
  };
}

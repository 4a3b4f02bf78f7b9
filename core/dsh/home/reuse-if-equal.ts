/** Whether `previous` and `next` have the same own properties with identical values. */
export function isShallowEqual<Value extends object>(
  previous: Value | undefined,
  next: Value,
): previous is Value {
  if (!previous || previous === next) return previous === next;
  const keys = Object.keys(next) as (keyof Value)[];
  return (
    keys.length === Object.keys(previous).length &&
    keys.every((key) => previous[key] === next[key] && (next[key] !== undefined || key in previous))
  );
}

/**
 * Returns `previous` if it equals `next`. The duplicate is then collected in the young generation, so a list that is
 * derived again does not exist twice in memory.
 */
export const reuseIfEqual = <Value extends object>(previous: Value | undefined, next: Value): Value =>
  isShallowEqual(previous, next) ? previous : next;

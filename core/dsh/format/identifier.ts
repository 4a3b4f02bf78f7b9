const IDENTIFIER = /^[\w@./:-]{1,80}$/;

/** Returns `name` if it is safe to report. In a damaged row, a type or a key may contain conversation text. */
export const toSafeIdentifier = (name: unknown): string | undefined =>
  typeof name === 'string' && IDENTIFIER.test(name) ? name : undefined;

/** Every key of `values` as a sorted path with its JSON type, such as `findings[].place.line: number`. */
export function listKeyPaths(values: unknown[]) {
  const paths = new Set<string>();
  const visit = (value: unknown, path: string) => {
    if (Array.isArray(value)) for (const item of value) visit(item, `${path}[]`);
    else if (typeof value !== 'object' || value === null)
      paths.add(`${path}: ${value === null ? 'null' : typeof value}`);
    else for (const [key, field] of Object.entries(value)) visit(field, path ? `${path}.${key}` : key);
  };
  for (const value of values) visit(value, '');
  return [...paths].sort();
}

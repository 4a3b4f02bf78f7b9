/** Returns the error message if `version` is below `range`, which has the form `>=major.minor.patch`. */
export function checkNodeVersion(version: string, range: string): string | undefined {
  const minimum = range.replace('>=', '');
  const minimumParts = minimum.split('.').map(Number);
  const differences = version
    .split('.', 3)
    .map((part, index) => parseInt(part, 10) - (minimumParts[index] ?? 0));
  if ((differences.find((difference) => difference !== 0) ?? 0) >= 0) return undefined;
  return (
    `dsh-vacuum requires Node ${minimum} or later, but this is Node ${version}. ` +
    'The zstd decoder of earlier releases cannot read session logs correctly. No file was changed.'
  );
}

/** Restricts a log's findings to those that matter for the target release. */
import { getRelease, listReadingReleases, type ReleaseId } from '../../dsh/releases/index.ts';
import { createFinding } from '../../engine/diagnosis/model/finding-definitions.ts';
import type { Finding } from '../../engine/diagnosis/model/findings.ts';
import { NEWER_FORMAT } from '../../engine/diagnosis/rules/paths.ts';

/** The format of a log, and of the newest log of its session. */
export interface Generation {
  readonly version: number;
  readonly newestVersion: number;
}

/** Limits `effects` to the releases that read the log, and drops the `compat` findings that `target` tolerates. */
export function filterFindingsByTarget(
  findings: readonly Finding[],
  target: ReleaseId,
  { version, newestVersion }: Generation,
): Finding[] {
  const readerIds = new Set<string>(listReadingReleases(version, newestVersion).map(({ id }) => id));
  const relevantFindings = findings
    .map((finding): Finding => {
      const entries = Object.entries(finding.effects).filter(([id]) => readerIds.has(id));
      return { ...finding, effects: Object.fromEntries(entries) };
    })
    .filter(({ severity, effects }) => severity !== 'compat' || effects[target] !== undefined);
  if (version === newestVersion && version > getRelease(target).formatVersion) {
    const finding = createFinding(NEWER_FORMAT, { detail: `v${version}` });
    relevantFindings.push({ ...finding, effects: { [target]: 'refuses' } });
  }
  return withdrawIneffectiveRemedies(relevantFindings);
}

/** If one `compat` finding has no remedy, converting the others would not make the target open the log. */
function withdrawIneffectiveRemedies(findings: Finding[]): Finding[] {
  if (!findings.some(({ severity, remedy }) => severity === 'compat' && remedy === 'none')) return findings;
  return findings.map((finding) =>
    finding.severity === 'compat' && finding.remedy === 'rewrite'
      ? { ...finding, remedy: 'none', loss: 'nothing' }
      : finding,
  );
}

import manifest from '../../../package.json' with { type: 'json' };

const GITHUB_REPOSITORY_PATTERN = /^(?:git\+)?(https:\/\/github\.com\/[\w-]+\/[\w.-]+?)(?:\.git)?\/?$/;

/** Null unless `repository`, the field of package.json, is the HTTPS URL of a GitHub repository. */
export function getReleasesUrl(repository?: string | { url?: string }): string | null {
  const url = typeof repository === 'string' ? repository : repository?.url;
  const [, repositoryUrl] = GITHUB_REPOSITORY_PATTERN.exec(url ?? '') ?? [];
  return repositoryUrl ? `${repositoryUrl}/releases` : null;
}

/** The release workflow sets `repository` before it builds. */
export const RELEASES_URL = getReleasesUrl((manifest as { repository?: string }).repository);

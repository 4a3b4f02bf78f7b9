/** Edits `cwd` in a header line as text, so that every other byte is preserved and the edit can be reversed. */
import { isDeepStrictEqual } from 'node:util';
import { LogError } from '../../base/errors/failure.ts';

const CWD_MEMBER = /(,\s*"cwd"\s*:\s*|"cwd"\s*:\s*)("(?:[^"\\]|\\.)*")/;

/** The JSON text of the line's `cwd`, with its quotes. */
export const getCwdJson = (line: Buffer): string | undefined => CWD_MEMBER.exec(line.toString())?.[2];

export const parseCwdJson = (cwdJson: string | undefined): string | undefined =>
  cwdJson === undefined ? undefined : (JSON.parse(cwdJson) as string);

/** Sets `cwd` to the JSON text `cwdJson`, or removes the member if that is undefined. */
export function replaceCwdJson(line: Buffer, cwdJson: string | undefined): Buffer {
  const text = line.toString();
  const edited = CWD_MEMBER.test(text)
    ? text.replace(CWD_MEMBER, (_, prefix: string) => (cwdJson === undefined ? '' : prefix + cwdJson))
    : text.replace(/\}\s*$/, (suffix) => (cwdJson === undefined ? suffix : `,"cwd":${cwdJson}${suffix}`));
  const expected: unknown = JSON.parse(JSON.stringify({ ...JSON.parse(text), cwd: parseCwdJson(cwdJson) }));
  if (!Buffer.from(text).equals(line) || !isDeepStrictEqual(JSON.parse(edited), expected))
    throw new LogError('unknown-header', 'the header has a form in which `cwd` cannot be replaced exactly');
  return Buffer.from(edited);
}

/** DSH's content-addressed attachment store. */
import { iterateWithYield } from '../../../base/workers/iterate-with-yield.ts';
import { type WalkedFile, walkFiles } from '../candidates/walk-files.ts';

export const ATTACHMENT_DIRECTORY = 'attachments/v1';
const MIN_AGE_MS = 30 * 86_400_000;
/** An image, another file, or a named hard link to such a file. */
const ATTACHMENT_PATH =
  /^attachments\/v1\/(?:(?:objects|file-objects)\/[0-9a-f]{2}\/([0-9a-f]{64})|files\/[0-9a-f]{2}\/([0-9a-f]{64})\/[^/]+)$/;

/** Returns the SHA-256 that identifies the attachment at `path`, or undefined for any other file. */
export function parseAttachmentDigest(path: string): string | undefined {
  const match = ATTACHMENT_PATH.exec(path);
  return match?.[1] ?? match?.[2];
}

/** A newer attachment may belong to a prompt that has not been sent yet. */
export const isOldAttachmentFile = ({ stats }: WalkedFile, now: number): boolean =>
  stats.isFile() && now - stats.mtimeMs > MIN_AGE_MS;

/** Returns the files of each attachment that is over 30 days old, by digest. */
export async function listOldAttachments(home: string, now: number): Promise<Map<string, WalkedFile[]>> {
  const filesByDigest = new Map<string, WalkedFile[]>();
  for await (const file of iterateWithYield(walkFiles(home, ATTACHMENT_DIRECTORY))) {
    const digest = parseAttachmentDigest(file.path);
    if (digest) filesByDigest.getOrInsert(digest, []).push(file);
  }
  return new Map(
    filesByDigest.entries().filter(([, files]) => files.every((file) => isOldAttachmentFile(file, now))),
  );
}

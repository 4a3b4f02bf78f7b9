import { createHash } from 'node:crypto';

export interface Digest {
  readonly bytes: number;
  readonly sha256: string;
}

export class Digester {
  readonly #hash = createHash('sha256');
  #bytes = 0;

  update(bytes: Uint8Array): void {
    this.#hash.update(bytes);
    this.#bytes += bytes.length;
  }

  /** The digest of the bytes so far. More may be added afterwards. */
  digest(): Digest {
    return { bytes: this.#bytes, sha256: this.#hash.copy().digest('hex') };
  }
}

export const areDigestsEqual = (a: Digest, b: Digest | undefined): boolean =>
  a.bytes === b?.bytes && a.sha256 === b.sha256;

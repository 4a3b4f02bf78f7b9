/** Locates the members of `tables.sessions` in the shared cache file, one chunk at a time, without parsing values. */
import { ContentError } from '../../base/fs/json-file.ts';

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** One `"id": value` member, with its leading whitespace and without the commas around it. */
export interface RecordSpan extends ByteRange {
  readonly id: string;
}

export interface RecordTable extends ByteRange {
  /** In file order. Joined by commas, they are exactly the bytes from `start` to `end`. */
  readonly records: readonly RecordSpan[];
}

const [QUOTE, BACKSLASH, COMMA, SPACE, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] =
  Buffer.from('"\\, {}[]');
const TABLE_KEYS = ['tables', 'sessions'];
const TABLE_DEPTH = TABLE_KEYS.length + 1;
const MAX_KEY_BYTES = 65_536;

export class RecordScanner {
  /** The top-level `unit` object, which holds the cache's name and version. */
  unitRange: ByteRange | undefined;
  readonly #records: RecordSpan[] = [];
  /** The current key of each open container; undefined before an object's next key, null in an array. */
  readonly #keys: (string | null | undefined)[] = [];
  #table: RecordTable | undefined;
  #offset = 0;
  #isInString = false;
  #isEscaped = false;
  /** Defined while the scanner is inside a key that it needs. */
  #keyBytes: number[] | undefined;
  #memberStart = 0;
  #unitStart = 0;
  #lastTokenEnd = 0;

  write(chunk: Buffer): void {
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index] as number;
      if (this.#isInString) {
        this.#keyBytes?.push(byte);
        if (this.#isEscaped) this.#isEscaped = false;
        else if (byte === BACKSLASH) this.#isEscaped = true;
        else if (byte === QUOTE) this.#endString(this.#offset + index);
      } else if (byte > (SPACE as number)) this.#readToken(byte, this.#offset + index);
    }
    this.#offset += chunk.length;
    if ((this.#keyBytes?.length ?? 0) > MAX_KEY_BYTES)
      throw new ContentError(`a key before offset ${this.#offset} exceeds ${MAX_KEY_BYTES} bytes`);
  }

  /** Undefined if the document has no such table. Throws `ContentError` if it is truncated. */
  finish(): RecordTable | undefined {
    if (this.#isInString || this.#keys.length > 0)
      throw new ContentError(`the JSON document is incomplete at offset ${this.#offset}`);
    return this.#table;
  }

  #isInTable(): boolean {
    const keys = this.#keys;
    return (
      keys.length === TABLE_DEPTH &&
      keys.at(-1) !== null &&
      TABLE_KEYS.every((key, depth) => keys[depth] === key)
    );
  }

  #isInUnit(): boolean {
    return this.#keys.length === 2 && this.#keys[0] === 'unit';
  }

  #readToken(byte: number, offset: number): void {
    const keys = this.#keys;
    if (byte === QUOTE) {
      this.#isInString = true;
      if (keys.length <= TABLE_DEPTH && keys.at(-1) === undefined) this.#keyBytes = [byte];
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      keys.push(byte === OPEN_BRACE ? undefined : null);
      if (this.#isInTable()) this.#memberStart = offset + 1;
      else if (this.#isInUnit()) this.#unitStart = offset;
    } else if (byte === COMMA) {
      if (this.#isInTable()) this.#addRecord(offset);
      if (typeof keys.at(-1) === 'string') keys[keys.length - 1] = undefined;
    } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
      if (this.#isInTable()) this.#endTable();
      else if (this.#isInUnit()) this.unitRange = { start: this.#unitStart, end: offset + 1 };
      keys.pop();
    }
    this.#lastTokenEnd = offset + 1;
  }

  #endString(offset: number): void {
    this.#isInString = false;
    this.#lastTokenEnd = offset + 1;
    if (!this.#keyBytes) return;
    try {
      this.#keys[this.#keys.length - 1] = JSON.parse(Buffer.from(this.#keyBytes).toString()) as string;
    } catch (cause) {
      throw new ContentError(`the key that ends at offset ${offset} is not a valid JSON string`, { cause });
    }
    this.#keyBytes = undefined;
  }

  #addRecord(end: number): void {
    const id = this.#keys.at(-1);
    if (typeof id !== 'string') throw new ContentError(`the record that ends at offset ${end} has no key`);
    this.#records.push({ id, start: this.#memberStart, end });
    this.#memberStart = end + 1;
  }

  #endTable(): void {
    if (this.#table) throw new ContentError('the document has more than one `tables.sessions`');
    const end = this.#lastTokenEnd;
    if (this.#records.length > 0 || end > this.#memberStart) this.#addRecord(end);
    this.#table = { start: this.#records[0]?.start ?? end, end, records: this.#records };
  }
}

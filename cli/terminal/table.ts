import { sanitizeTerminalText } from './text.ts';

export interface Column<Row> {
  readonly heading: string;
  readonly formatCell: (row: Row) => string;
  readonly align?: 'right';
  /** In terminal columns. Longer text is truncated with an ellipsis. */
  readonly maxWidth?: number;
}

interface Cell {
  readonly text: string;
  readonly width: number;
}

const PRINTABLE_ASCII = /^[ -~]*$/;
/** CJK punctuation, ideographs and full-width forms: each is one grapheme of two columns. */
const WIDE_RANGES = '\\u3001-\\u3029\\u4e00-\\u9fff\\uff01-\\uff60';
const WIDE_CHARACTER = new RegExp(`[${WIDE_RANGES}]`);
/** Text that needs no Unicode data: every character is a grapheme, and is narrow unless it is in `WIDE_RANGES`. */
const SIMPLE_TEXT = new RegExp(`^[ -~\\u00c0-\\u017f\\u2013-\\u2027${WIDE_RANGES}]*$`);

let stringWidthModule: Promise<typeof import('string-width')> | undefined;
let cliTruncateModule: Promise<typeof import('cli-truncate')> | undefined;

/** Returns aligned, sanitized lines. A left-aligned last column is not padded, so it can hold a sentence. */
export async function formatTable<Row>(
  columns: readonly Column<Row>[],
  rows: readonly Row[],
): Promise<string[]> {
  const paddedColumns: string[][] = [];
  for (const [index, { heading, formatCell, align, maxWidth }] of columns.entries()) {
    const texts = [heading, ...rows.map((row) => formatCell(row))];
    if (index === columns.length - 1 && !align && maxWidth === undefined) {
      paddedColumns.push(texts.map(sanitizeTerminalText));
      continue;
    }
    const cells: Cell[] = [];
    for (const text of texts)
      cells.push(
        createSimpleCell(text, maxWidth) ?? (await createCell(sanitizeTerminalText(text), maxWidth)),
      );
    paddedColumns.push(padCells(cells, align));
  }
  return Array.from({ length: rows.length + 1 }, (_, rowIndex) =>
    paddedColumns
      .map((column) => column[rowIndex])
      .join('  ')
      .trimEnd(),
  );
}

function padCells(cells: readonly Cell[], align: 'right' | undefined): string[] {
  const columnWidth = cells.reduce((maxWidth, { width }) => Math.max(maxWidth, width), 0);
  return cells.map(({ text, width }) => {
    const padding = ' '.repeat(columnWidth - width);
    return align ? padding + text : text + padding;
  });
}

/** Returns undefined unless `text` matches `SIMPLE_TEXT`, which also means that it needs no sanitizing. */
function createSimpleCell(text: string, maxWidth = Infinity): Cell | undefined {
  if (text.length <= maxWidth && PRINTABLE_ASCII.test(text)) return { text, width: text.length };
  if (!SIMPLE_TEXT.test(text)) return undefined;
  let width = 0;
  let truncated: Cell | undefined;
  for (let index = 0; index < text.length; index++) {
    const nextWidth = width + (WIDE_CHARACTER.test(text.charAt(index)) ? 2 : 1);
    if (nextWidth >= maxWidth) truncated ??= { text: `${text.slice(0, index)}…`, width: width + 1 };
    if (nextWidth > maxWidth) return truncated;
    width = nextWidth;
  }
  return { text, width };
}

/** Both libraries load Unicode data, which is slow, so each is imported only for text that needs it. */
async function createCell(text: string, maxWidth = Infinity): Promise<Cell> {
  const { default: measureWidth } = await (stringWidthModule ??= import('string-width'));
  const width = measureWidth(text);
  if (width <= maxWidth) return { text, width };
  const { default: truncateText } = await (cliTruncateModule ??= import('cli-truncate'));
  const truncated = truncateText(text, maxWidth);
  return { text: truncated, width: measureWidth(truncated) };
}

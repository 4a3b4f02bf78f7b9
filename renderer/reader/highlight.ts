import type { FindMatch } from '../../core/app/protocol/api.ts';

/** The selected search match, with the query that found it. */
export interface CurrentMatch extends FindMatch {
  readonly query: string;
}

/** Offsets in an element's `textContent`. */
export type TextRange = readonly [start: number, end: number];

const CURRENT_HIGHLIGHT = 'found';
const OTHER_HIGHLIGHT = 'found-other';
const MAX_OTHER_RANGES = 500;

export const findTextRanges = (element: Element, query: string): TextRange[] =>
  Array.from(element.textContent.matchAll(new RegExp(RegExp.escape(query), 'giu')), (match) => [
    match.index,
    match.index + match[0].length,
  ]);

/** Returns a function that converts offsets in `element` to a DOM range, which may span text nodes. */
function createRangeFactory(element: Element): (offsets: TextRange) => Range {
  const segments: { node: Node; offset: number }[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(), offset = 0; node; node = walker.nextNode()) {
    segments.push({ node, offset });
    offset += (node as Text).length;
  }
  return ([start, end]) => {
    const range = new Range();
    const first = segments.findLast(({ offset }) => offset <= start);
    const last = segments.findLast(({ offset }) => offset < end);
    if (first) range.setStart(first.node, start - first.offset);
    if (last) range.setEnd(last.node, end - last.offset);
    return range;
  };
}

/** Highlights text in `element` without modifying the DOM. Returns a function that removes the highlights. */
export function highlightRanges(element: Element, current: TextRange, all: readonly TextRange[]): () => void {
  const createRange = createRangeFactory(element);
  const others = all.filter(([start]) => start !== current[0]).slice(0, MAX_OTHER_RANGES);
  CSS.highlights.set(OTHER_HIGHLIGHT, new Highlight(...others.map(createRange)));
  CSS.highlights.set(CURRENT_HIGHLIGHT, new Highlight(createRange(current)));
  return () => CSS.highlights.clear();
}

export function scrollToHighlight(scroller: Element | null): void {
  const [range] = CSS.highlights.get(CURRENT_HIGHLIGHT) ?? [];
  if (!scroller || !(range instanceof Range)) return;
  const view = scroller.getBoundingClientRect();
  const { top, bottom } = range.getBoundingClientRect();
  if (top < view.top || bottom > view.bottom) scroller.scrollBy(0, top - view.top - view.height / 2);
}

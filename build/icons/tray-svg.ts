import type { AppStatus } from '../../core/app/protocol/api.ts';

/** Two arrows pressing on a line, on a 32-unit square. */
const GLYPH_PATH = 'M10 5l6 5 6-5M6 16h20M10 27l6-5 6 5';
const STROKE_ATTRIBUTES = 'fill="none" stroke-linecap="round" stroke-linejoin="round"';
const DISC = '<circle cx="24" cy="24" r="8"/>';

interface Badge {
  readonly colour: string;
  readonly shape: string;
  readonly mark: string;
}

/** Badges differ in shape as well as colour, for macOS's monochrome tray and for colour-blind users. */
const BADGES: Record<AppStatus, Badge | null> = {
  off: null,
  idle: null,
  waiting: { colour: '#b45309', shape: DISC, mark: 'M21.5 21v6M26.5 21v6' },
  working: { colour: '#2563eb', shape: DISC, mark: 'M24 20a4 4 0 1 1-4 4' },
  approval: { colour: '#7c3aed', shape: DISC, mark: 'M21.3 21.7a2.7 2.4 0 1 1 2.7 2.6v.5M24 28.6v.01' },
  attention: { colour: '#dc2626', shape: '<path d="M23 13l9.5 19h-19z"/>', mark: 'M23 21v4M23 29v.01' },
};

export const STATUSES = Object.keys(BADGES) as AppStatus[];

const wrapInSvg = (body: string): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">${body}</svg>`;
const drawPath = (path: string, colour: string, width: number): string =>
  `<path d="${path}" stroke="${colour}" stroke-width="${width}" ${STROKE_ATTRIBUTES}/>`;

function drawBadge(badge: Badge | null, fill: string | undefined, strokeColor: string): string {
  if (!badge) return '';
  const gap = `<g stroke="${strokeColor}" stroke-width="3" stroke-linejoin="round">${badge.shape}</g>`;
  return `${gap}<g fill="${fill ?? badge.colour}">${badge.shape}</g>${drawPath(badge.mark, strokeColor, 2.4)}`;
}

/** Black on transparent, for macOS to tint. */
export function createTemplateSvg(status: AppStatus): string {
  const glyph = drawPath(GLYPH_PATH, status === 'off' ? '#666' : '#fff', 3.5);
  return wrapInSvg(
    `<mask id="ink">${glyph}${drawBadge(BADGES[status], '#fff', '#000')}</mask>` +
      '<rect width="32" height="32" mask="url(#ink)"/>',
  );
}

/** Drawn on an opaque tile, because Linux does not report the colour of the panel. */
export function createColorSvg(status: AppStatus): string {
  const tile = `<rect x="1" y="1" width="30" height="30" rx="7" fill="${status === 'off' ? '#7b8491' : '#0f9496'}"/>`;
  const glyph = `<g transform="translate(3.2 3.2) scale(.8)">${drawPath(GLYPH_PATH, '#fff', 3.8)}</g>`;
  return wrapInSvg(tile + glyph + drawBadge(BADGES[status], undefined, '#fff'));
}

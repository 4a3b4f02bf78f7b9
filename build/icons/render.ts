import { readFileSync } from 'node:fs';
import { Resvg } from '@resvg/resvg-js';
import { createColorSvg, STATUSES, createTemplateSvg } from './tray-svg.ts';

/** The tray at 100% to 300% scaling. */
const ICO_SIZES = [16, 20, 24, 32, 48];
const ICO_HEADER_BYTES = 6;
const ICO_ENTRY_BYTES = 16;

function renderPng(svg: string, size: number): Buffer {
  const options = { fitTo: { mode: 'width', value: size }, font: { loadSystemFonts: false } } as const;
  return new Resvg(svg, options).render().asPng();
}

/** An ICO file is a table of contents followed by PNG images. */
function renderIco(svg: string): Buffer {
  const images = ICO_SIZES.map((size) => ({ size, bytes: renderPng(svg, size) }));
  const table = Buffer.alloc(ICO_HEADER_BYTES + ICO_ENTRY_BYTES * images.length);
  table.writeUInt16LE(1, 2);
  table.writeUInt16LE(images.length, 4);
  let offset = table.length;
  for (const [index, { size, bytes }] of images.entries()) {
    const entry = table.subarray(ICO_HEADER_BYTES + ICO_ENTRY_BYTES * index);
    entry.set([size, size, 0, 0, 1, 0, 32, 0]);
    entry.writeUInt32LE(bytes.length, 8);
    entry.writeUInt32LE(offset, 12);
    offset += bytes.length;
  }
  return Buffer.concat([table, ...images.map(({ bytes }) => bytes)]);
}

/** Every icon by file name. Electron finds templates and double-density images by their suffixes. */
export function renderIcons(): Map<string, Buffer> {
  const icons = new Map([['app.png', renderPng(readFileSync('build/icons/app.svg', 'utf8'), 1024)]]);
  for (const status of STATUSES) {
    icons.set(`${status}Template.png`, renderPng(createTemplateSvg(status), 16));
    icons.set(`${status}Template@2x.png`, renderPng(createTemplateSvg(status), 32));
    icons.set(`${status}.png`, renderPng(createColorSvg(status), 48));
    icons.set(`${status}.ico`, renderIco(createColorSvg(status)));
  }
  return icons;
}

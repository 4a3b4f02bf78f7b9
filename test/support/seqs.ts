import type { Row } from './log-file.ts';

export const isPacked = (row: Row) => 'seq0' in row;

export const getFirstSeq = (row: Row): number => row.seq ?? row.seq0;

export const countEvents = (row: Row): number => (isPacked(row) ? row.data.dt.length + 1 : 1);

export const getLastTime = (row: Row): number =>
  isPacked(row) ? row.data.dt.reduce((time: number, gap: number) => time + gap, row.time0) : row.time;

const SEQ_KEYS = new Set(
  `seq seq0 sourceEventSeq sourceEventSeqs messageSeqs shadowedSeqs start end startSeq endSeq`.split(' '),
);

/** Rewrites, in place, the row's own seq and every seq it refers to. Covers the rows our generators write. */
export function mapSeqs(row: Row, map: (seq: number) => number) {
  const mapDeep = (value: any): any => (Array.isArray(value) ? value.map(mapDeep) : map(value));
  for (const holder of [row, row.surfaceOp, row.data, row.data.shadowedRange]) {
    if (typeof holder !== 'object') continue;
    for (const key of Object.keys(holder)) if (SEQ_KEYS.has(key)) holder[key] = mapDeep(holder[key]);
  }
}

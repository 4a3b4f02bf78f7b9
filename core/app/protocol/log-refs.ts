import type { LogRef } from './app-state.ts';

export { getLogKey } from '../../dsh/home/log-ref.ts';

export const listHomes = (items: readonly { readonly home: string }[]): string[] => [
  ...new Set(items.map(({ home }) => home)),
];

export const listPathsInHome = (logs: readonly LogRef[], home: string): string[] =>
  logs.filter((log) => log.home === home).map(({ path }) => path);

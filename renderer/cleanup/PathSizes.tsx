import './cleanup.css';
import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { Detail } from '../ui/Detail.tsx';

export interface PathSize {
  readonly path: string;
  readonly bytes: number;
}

export function PathSizes({ items }: { items: readonly PathSize[] }): ReactNode {
  const { formatBytes } = useFormatters();
  return (
    <ul className="path-sizes">
      {items.map(({ path, bytes }, index) => (
        <li key={index}>
          <Detail>{path}</Detail>
          <span className="muted">{formatBytes(bytes)}</span>
        </li>
      ))}
    </ul>
  );
}

import type { ReactNode } from 'react';

interface StatProps {
  readonly label: string;
  readonly value: string;
  readonly note: string;
  readonly highlighted?: boolean;
}

export function Stats({ children }: { children: ReactNode }): ReactNode {
  return <dl className="card stats">{children}</dl>;
}

export function Stat({ label, value, note, highlighted }: StatProps): ReactNode {
  return (
    <div className={highlighted ? 'stat highlighted' : 'stat'}>
      <dt>{label}</dt>
      <dd className="stat-value">{value}</dd>
      <dd className="stat-note">{note}</dd>
    </div>
  );
}

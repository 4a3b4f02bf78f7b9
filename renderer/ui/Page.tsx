import { type ReactNode, useId } from 'react';

interface PageProps {
  readonly title: string;
  readonly subtitle?: string;
  readonly actions?: ReactNode;
  /** The content fills the remaining height and scrolls independently. */
  readonly fills?: boolean;
  readonly children: ReactNode;
}

export function Page({ title, subtitle, actions, fills, children }: PageProps): ReactNode {
  return (
    <div className={fills ? 'page fills' : 'page'}>
      <header className="page-header">
        <div>
          <h1 tabIndex={-1}>{title}</h1>
          {subtitle && <p className="muted">{subtitle}</p>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface SectionProps {
  readonly title: string;
  readonly about?: string;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

export function Section({ title, about, actions, children }: SectionProps): ReactNode {
  const headingId = useId();
  return (
    <section className="section" aria-labelledby={headingId} tabIndex={-1}>
      <div className="section-header">
        <div>
          <h2 id={headingId}>{title}</h2>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

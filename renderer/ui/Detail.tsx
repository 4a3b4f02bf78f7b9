import type { ReactNode } from 'react';

/** Untranslated text from the engine, such as an error message. */
export function Detail({ children }: { children?: string }): ReactNode {
  if (!children) return null;
  return (
    <span className="detail" lang="en">
      {children}
    </span>
  );
}

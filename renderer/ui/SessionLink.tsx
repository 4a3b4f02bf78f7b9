import type { ReactNode } from 'react';
import { getDisplayName } from '../service/logs.ts';
import { type SessionStub, openReader } from '../state/navigation.ts';

export function SessionLink({ session }: { session: SessionStub }): ReactNode {
  return (
    <button type="button" className="link" onClick={() => openReader(session)}>
      {getDisplayName(session)}
    </button>
  );
}

import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { SessionHeader } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { getDisplayName, getProjectName } from '../service/logs.ts';
import { type SessionStub, closeReader } from '../state/navigation.ts';
import { Badge } from '../ui/Badge.tsx';
import { IconButton } from '../ui/Button.tsx';
import { Facts } from '../ui/ItemList.tsx';
import { ExportMenu } from './ExportMenu.tsx';
import { ParentLink } from './ParentLink.tsx';

/** Shows the fields of `session` immediately, and the rest when `readHeader` resolves. */
export function ReaderHeader({
  session,
  children,
}: {
  session: SessionStub;
  children: ReactNode;
}): ReactNode {
  const { t, formatBytes, formatDateTime, formatCompactNumber } = useFormatters();
  const [header, setHeader] = useState<SessionHeader>();
  const { home, path } = session;
  useEffect(() => {
    // Errors are ignored: `readPage` fails on the same log, and its error is shown.
    api.readHeader({ home, path }).then(setHeader, () => undefined);
  }, [home, path]);

  const metadata = { ...session, ...header };
  const name = getDisplayName(metadata);
  const lastUsed = header?.lastActivityAt;
  return (
    <header className="reader-header">
      <IconButton icon={ArrowLeft} label={t('reader.back')} onClick={closeReader} />
      <div className="reader-name">
        <h1 className="clipped" title={name}>
          {name}
        </h1>
        {header?.origin && <Badge>{t(`reader.origin.${header.origin}`)}</Badge>}
        {header?.isArchived && <Badge>{t('reader.archived')}</Badge>}
        {header?.damaged && <Badge tone="warning">{t('reader.partlyDamaged')}</Badge>}
      </div>
      <div className="actions reader-tools">
        {children}
        <ExportMenu log={{ home, path }} />
      </div>
      <Facts>
        {[
          getProjectName(metadata),
          typeof lastUsed === 'number' && formatDateTime(lastUsed),
          header && t('reader.turns', { count: header.turns }),
          header && formatBytes(header.bytes),
          header?.model,
          header &&
            header.usage.outputTokens > 0 &&
            t('reader.tokens', {
              input: formatCompactNumber(header.usage.inputTokens),
              output: formatCompactNumber(header.usage.outputTokens),
            }),
        ]}
      </Facts>
      {header?.parentSession && <ParentLink home={home} id={header.parentSession} />}
      {header?.inDatabase && (
        <p className="reader-notice" role="note">
          <Badge tone="warning">{t('sessions.inDatabase')}</Badge> {t('reader.inDatabase')}
        </p>
      )}
    </header>
  );
}

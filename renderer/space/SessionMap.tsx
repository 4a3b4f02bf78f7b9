import { ZoomOut } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { UNFILTERED, updateListView } from '../sessions/list-view.ts';
import { navigateTo } from '../state/navigation.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/Page.tsx';
import { Treemap } from './Treemap.tsx';

function selectInList(rows: readonly SessionRow[]): void {
  updateListView({ ...UNFILTERED, selected: new Set(rows.map(getLogKey)) });
  navigateTo('sessions');
}

/** The treemap with its legend and zoom controls. */
export function SessionMap({ rows }: { rows: readonly SessionRow[] }): ReactNode {
  const { t } = useFormatters();
  const card = useRef<HTMLDivElement>(null);
  /** The log keys of each zoom level, outermost first. */
  const [zoomStack, setZoomStack] = useState<readonly ReadonlySet<string>[]>([]);
  const zoomedKeys = zoomStack.at(-1);
  const visibleRows = useMemo(
    () => (zoomedKeys ? rows.filter((row) => zoomedKeys.has(getLogKey(row))) : rows),
    [rows, zoomedKeys],
  );

  function updateZoom(stack: typeof zoomStack): void {
    setZoomStack(stack);
    // The activated button is about to unmount.
    card.current?.focus({ preventScroll: true });
  }

  return (
    <Section title={t('space.map')} about={t('space.mapAbout')}>
      <div ref={card} className="card treemap-card" tabIndex={-1}>
        <div className="actions treemap-toolbar">
          <ul className="legend muted facts">
            {(['stays', 'freed'] as const).map((part) => (
              <li key={part}>
                <span className={`swatch part-${part}`} /> {t(`space.${part}`)}
              </li>
            ))}
          </ul>
          {zoomedKeys && (
            <>
              <Button icon={ZoomOut} onClick={() => updateZoom(zoomStack.slice(0, -1))}>
                {t('space.zoomOut')}
              </Button>
              <Button onClick={() => selectInList(visibleRows)}>
                {t('space.selectInList', { count: visibleRows.length })}
              </Button>
            </>
          )}
        </div>
        <Treemap
          rows={visibleRows}
          onZoom={(group) => updateZoom([...zoomStack, new Set(group.map(getLogKey))])}
        />
      </div>
    </Section>
  );
}

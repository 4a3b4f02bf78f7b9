import { Download, LoaderCircle } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ExportFormat, LogRef } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { getErrorMessage, setFeedback } from '../state/feedback.ts';
import { Button } from '../ui/Button.tsx';

const FORMATS: readonly ExportFormat[] = ['md', 'jsonl'];
const MENU = 'export-menu';

export function ExportMenu({ log }: { log: LogRef }): ReactNode {
  const { t } = useFormatters();
  const [exporting, setExporting] = useState(false);

  async function exportAs(format: ExportFormat): Promise<void> {
    setExporting(true);
    try {
      setFeedback({ kind: 'exported', ...(await api.exportSession({ ...log, format })) });
    } catch (error) {
      setFeedback({ kind: 'error', message: t('reader.exportFailed', { reason: getErrorMessage(error) }) });
    }
    setExporting(false);
  }

  return (
    <>
      <Button popoverTarget={MENU} aria-busy={exporting}>
        {exporting ? <LoaderCircle className="spinning" /> : <Download />}
        {t('reader.export')}
      </Button>
      <div id={MENU} popover="auto" className="menu">
        {FORMATS.map((format) => (
          <Button
            key={format}
            variant="quiet"
            disabled={exporting}
            onClick={() => {
              document.getElementById(MENU)?.hidePopover();
              void exportAs(format);
            }}
          >
            {t(`reader.exportAs.${format}`)}
          </Button>
        ))}
      </div>
    </>
  );
}

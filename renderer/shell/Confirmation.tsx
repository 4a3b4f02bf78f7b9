import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useConfirmationStore } from '../state/confirmation.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';

export function Confirmation(): ReactNode {
  const { t } = useFormatters();
  const request = useConfirmationStore((state) => state.pending);
  if (!request) return null;
  return (
    <Dialog
      key={request.title}
      title={request.title}
      closeLabel={t('common.cancel')}
      onClose={() => request.respond(false)}
      action={
        <Button variant={request.isIrreversible ? 'danger' : 'primary'} onClick={() => request.respond(true)}>
          {request.confirmLabel}
        </Button>
      }
    >
      {request.body}
    </Dialog>
  );
}

import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { Button } from './Button.tsx';

interface DialogProps {
  readonly title: string;
  readonly children: ReactNode;
  readonly closeLabel: string;
  readonly onClose: () => void;
  readonly action?: ReactNode;
}

/** Focuses the close button initially, so that an accidental Enter confirms nothing. */
export function Dialog({ title, children, closeLabel, onClose, action }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const closeButton = useRef<HTMLButtonElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    closeButton.current?.focus();
    // `close()` restores the previous focus; removing the element would not.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={`${id}-title`} aria-describedby={`${id}-body`} onCancel={onClose}>
      <h2 id={`${id}-title`}>{title}</h2>
      <div className="dialog-body" id={`${id}-body`} tabIndex={0}>
        {children}
      </div>
      <div className="actions">
        <Button ref={closeButton} onClick={onClose}>
          {closeLabel}
        </Button>
        {action}
      </div>
    </dialog>
  );
}

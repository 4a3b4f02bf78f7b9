import { useEffect, useEffectEvent } from 'react';

/** Registers a global shortcut. It is inactive while a dialog is open or an input method is composing. */
export function useShortcut(matches: (event: KeyboardEvent) => boolean, onMatch: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || !matches(event)) return;
    if (document.querySelector('dialog[open]')) return;
    event.preventDefault();
    onMatch();
  });
  useEffect(() => {
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}

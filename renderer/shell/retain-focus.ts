function findFocusTarget(ancestors: readonly HTMLElement[]): HTMLElement | undefined {
  const layer = document.querySelector('.layer:not([inert])');
  return (
    ancestors.find((element) => element.isConnected && element.hasAttribute('tabindex')) ??
    layer?.querySelector<HTMLElement>('[role=grid]') ??
    layer?.querySelector<HTMLElement>('h1') ??
    undefined
  );
}

/**
 * When the focused element is removed, moves the focus to its nearest focusable ancestor, or else to the page's
 * table or heading. It never moves to another button, which a repeated Enter would activate.
 */
export function retainFocus(root: HTMLElement): void {
  let focusPath: HTMLElement[] = [];
  root.addEventListener('focusin', (event) => {
    focusPath = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (focusPath[0]?.isConnected === false && document.activeElement === document.body)
      findFocusTarget(focusPath)?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}

import { Search } from 'lucide-react';
import { type ComponentProps, type ReactNode, useRef } from 'react';
import { useShortcut } from './use-shortcut.ts';

/** Takes over Ctrl+F: the browser's own search cannot see rows that are scrolled out of a virtual list. */
export function SearchBox({ label, ...rest }: ComponentProps<'input'> & { label: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcut(
    (event) => (event.ctrlKey || event.metaKey) && event.key === 'f' && !input.current?.closest('[inert]'),
    () => {
      input.current?.focus();
      input.current?.select();
    },
  );
  return (
    <div className="search-box">
      <Search />
      <input ref={input} type="search" aria-label={label} placeholder={label} spellCheck={false} {...rest} />
    </div>
  );
}

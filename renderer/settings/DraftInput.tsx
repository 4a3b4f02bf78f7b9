import { type ComponentProps, type ReactNode, useState } from 'react';

interface DraftInputProps extends ComponentProps<'input'> {
  readonly value: string;
  readonly onCommit: (text: string) => void;
}

/** Commits on Enter or blur, so that partial input is never applied. Escape reverts to `value`. */
export function DraftInput({ value, onCommit, ...rest }: DraftInputProps): ReactNode {
  const [draft, setDraft] = useState<{ text: string; replaces: string }>();
  if (draft && draft.replaces !== value) setDraft(undefined);
  const commit = (): void => draft && onCommit(draft.text);
  return (
    <input
      {...rest}
      value={draft?.text ?? value}
      spellCheck={false}
      onChange={(event) => setDraft({ text: event.target.value, replaces: value })}
      onBlur={commit}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing) return;
        if (event.key === 'Enter') commit();
        if (event.key === 'Escape' && draft) {
          setDraft(undefined);
          onCommit(value);
        }
      }}
    />
  );
}

/** Leaves room for a copy number, an extension and a temporary suffix within the usual limit of 255 bytes. */
const MAX_STEM_BYTES = 150;
/** Characters that Windows forbids in a name, control and bidirectional characters, and lone surrogates. */
const UNSAFE_CHARACTERS = /[\s<>:"/\\|?*\p{Cc}\p{Cs}\p{Bidi_Control}]+/gu;
const WINDOWS_DEVICE_NAME = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

/** Converts untrusted `text` to a file name without an extension that is valid on every platform. May be empty. */
export function toFileStem(text: string): string {
  const sanitized = text.replace(UNSAFE_CHARACTERS, ' ').replace(/^[. -]+/, '');
  const { read } = new TextEncoder().encodeInto(sanitized, new Uint8Array(MAX_STEM_BYTES));
  const stem = sanitized.slice(0, read).replace(/[. ]+$/, '');
  return WINDOWS_DEVICE_NAME.test(stem) ? `_${stem}` : stem;
}

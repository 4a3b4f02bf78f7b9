/** An error without its message, which may quote a conversation or the title in an export's file name. */
export interface ErrorTrace {
  readonly name: string;
  /** For example `ENOSPC`. */
  readonly code?: string;
  /** Each is `function file:line:column`, without the file's directory. */
  readonly frames: readonly string[];
}

export const MAX_TRACE_FRAMES = 12;
export const IDENTIFIER_PATTERN = /^[\w-]{1,64}$/;
export const FRAME_PATTERN = /^(?:[\w$.#<>]{1,100} )?[\w.:-]{1,100}:\d{1,9}:\d{1,9}$/;

/** A line of a V8 stack. The groups are the function name and the location after the last path separator. */
const STACK_LINE_PATTERN = /^ {4}at (?:async |new )?(?:(\S+) .*?\()?(?:.*[\\/])?([^\\/]+:\d+:\d+)\)?$/;

const toIdentifier = (value: unknown): string | undefined =>
  typeof value === 'string' && IDENTIFIER_PATTERN.test(value) ? value : undefined;

/** `error` may be any thrown value. */
export function createErrorTrace(error: unknown): ErrorTrace {
  const { name, code } = Object(error) as Record<string, unknown>;
  return {
    name: toIdentifier(name) ?? typeof error,
    code: toIdentifier(code),
    frames: error instanceof Error ? listFrames(error) : [],
  };
}

/** Skips the message first, because its own lines may have the form of a frame. */
function listFrames({ stack = '', message }: Error): string[] {
  const messageIndex = stack.indexOf(message);
  if (messageIndex < 0) return [];
  return stack
    .slice(messageIndex + message.length)
    .split('\n')
    .flatMap((line) => STACK_LINE_PATTERN.exec(line)?.slice(1).join(' ').trim() ?? [])
    .filter((frame) => FRAME_PATTERN.test(frame))
    .slice(0, MAX_TRACE_FRAMES);
}

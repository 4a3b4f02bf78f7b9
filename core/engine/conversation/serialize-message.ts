/**
 * The public JSON form of a message, used by `show --json` and JSON Lines exports (docs/reading.md).
 * Every key is spelled out, so renaming or adding an internal field cannot change the output.
 * `JSON.stringify` omits the keys whose value is undefined.
 */
import type { Block, Message, SessionMarks, SubCallFields } from './types.ts';

/** JSON Lines output has no header line, so each message carries the session's `marks`. */
export const serializeMessage = (
  message: Message & { readonly cursor?: string },
  marks: SessionMarks,
): object => ({
  cursor: message.cursor,
  kind: message.kind,
  time: message.time,
  ...serializeKindFields(message),
  blocks: message.blocks.map(serializeBlock),
  origin: marks.origin,
  parentSession: marks.parentSession,
  archived: marks.isArchived || undefined,
  inDatabase: marks.inDatabase || undefined,
});

const serializeSubCall = (call: SubCallFields): object => ({
  subCallId: call.subCallId,
  parentCallId: call.parentCallId,
  rootCallId: call.rootCallId,
  name: call.name,
  parentName: call.parentName,
  parentDescription: call.parentDescription,
});

function serializeKindFields(message: Message): object {
  switch (message.kind) {
    case 'context':
      return { source: message.source };
    case 'assistant': {
      const { usage } = message;
      return {
        state: message.state,
        model: message.model,
        usage: usage && { inputTokens: usage.inputTokens, outputTokens: usage.outputTokens },
      };
    }
    case 'tool-result':
      return { callId: message.callId, name: message.name, isError: message.isError };
    case 'turn-end':
      return { outcome: message.outcome };
    case 'sub-call':
      return serializeSubCall(message);
    case 'sub-result':
      return { ...serializeSubCall(message), isError: message.isError };
    case 'command':
      return { commandId: message.commandId, name: message.name };
    case 'command-result':
      return { commandId: message.commandId, isError: message.isError };
    case 'deliverables':
      return { callId: message.callId };
    case 'damage':
      return { missingEvents: message.missingEvents };
    case 'user':
    case 'compaction':
      return {};
  }
}

function serializeBlock(block: Block): object {
  const { type, text, cut } = block;
  switch (block.type) {
    case 'tool-call':
      return { type, callId: block.callId, name: block.name, text, cut };
    case 'attachment':
      return { type, mediaType: block.mediaType, text, cut };
    case 'other':
      return { type, name: block.name, text, cut };
    case 'text':
    case 'reasoning':
    case 'file':
      return { type, text, cut };
  }
}

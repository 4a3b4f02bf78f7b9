import { CircleAlert, CornerDownRight, FoldVertical, Info } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Block, PagedMessage } from '../../core/app/protocol/api.ts';
import { getNestingDepth, isMarkdownBlock } from '../../core/app/protocol/message-traits.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { Badge } from '../ui/Badge.tsx';
import { Detail } from '../ui/Detail.tsx';
import type { TextStyle } from './BlockText.tsx';
import type { CurrentMatch } from './highlight.ts';
import { BlockView } from './BlockView.tsx';
import { Collapsible } from './Collapsible.tsx';

const PLAIN_TEXT_KINDS: readonly PagedMessage['kind'][] = [
  'user',
  'command',
  'command-result',
  'deliverables',
];

function describeTurnEnd({ t }: Formatters, outcome: string): string {
  const textByOutcome = new Map(Object.entries(t('reader.turnEnd', { returnObjects: true })));
  return textByOutcome.get(outcome) ?? t('reader.turnEndOther', { outcome });
}

function getTextStyle(message: PagedMessage, block: Block): TextStyle {
  if (isMarkdownBlock(message, block)) return 'markdown';
  if (block.type === 'text') return PLAIN_TEXT_KINDS.includes(message.kind) ? 'plain' : 'code';
  return block.type === 'attachment' || block.type === 'file' ? 'plain' : 'code';
}

function Content({ message, match }: MessageViewProps): ReactNode {
  const formatters = useFormatters();
  const { t, formatDateTime } = formatters;
  const { cursor, time } = message;
  // The last block of a truncated message replaces all the blocks that were omitted.
  const matchBlockIndex = match && Math.min(match.block, message.blocks.length - 1);
  const blocks = message.blocks.map((block, index) => (
    <BlockView
      key={index}
      id={`${cursor} ${index}`}
      block={block}
      textStyle={getTextStyle(message, block)}
      match={index === matchBlockIndex ? match : undefined}
    />
  ));
  const collapsibleProps = { id: cursor, match, children: blocks };
  const preview = message.blocks[0]?.text;
  const timestamp = time !== null && <span className="muted">{formatDateTime(time)}</span>;

  switch (message.kind) {
    case 'user':
    case 'command':
      return (
        <>
          <p className="speaker">
            <strong>{t('reader.you')}</strong> {timestamp}
            {message.kind === 'command' && <Badge>{t('reader.command')}</Badge>}
          </p>
          <div className="bubble">{blocks}</div>
        </>
      );
    case 'assistant':
      return (
        <>
          <p className="speaker">
            <strong title={message.model}>{t('reader.assistant')}</strong> {timestamp}
            {message.state !== 'complete' && <Badge tone="warning">{t(`reader.${message.state}`)}</Badge>}
          </p>
          {blocks}
        </>
      );
    case 'sub-call':
      return blocks;
    case 'tool-result':
    case 'sub-result': {
      const { isError, name } = message;
      const label =
        message.kind === 'tool-result'
          ? t(isError ? 'reader.toolError' : 'reader.toolResult')
          : t(isError ? 'reader.subError' : 'reader.subResult', { name });
      const icon = isError ? CircleAlert : CornerDownRight;
      return <Collapsible {...collapsibleProps} preview={preview} icon={icon} label={label} />;
    }
    case 'command-result':
      return (
        <>
          {message.isError && <Badge tone="warning">{t('reader.commandError')}</Badge>}
          {blocks}
        </>
      );
    case 'deliverables':
      return (
        <>
          <p className="speaker">
            <strong>{t('reader.deliverables')}</strong>
          </p>
          {blocks}
        </>
      );
    case 'context':
      return (
        <Collapsible {...collapsibleProps} preview={message.source} icon={Info} label={t('reader.context')} />
      );
    case 'compaction':
      return <Collapsible {...collapsibleProps} icon={FoldVertical} label={t('reader.compaction')} />;
    case 'turn-end':
      return (
        <>
          <p className="marker">{describeTurnEnd(formatters, message.outcome)}</p>
          {blocks}
        </>
      );
    case 'damage':
      if (message.missingEvents)
        return <p className="marker">{t('reader.missingEvents', { count: message.missingEvents })}</p>;
      return (
        <>
          <p className="marker">{t('reader.damage')}</p>
          <Detail>{preview}</Detail>
        </>
      );
  }
}

interface MessageViewProps {
  readonly message: PagedMessage;
  readonly previousMessage: PagedMessage | undefined;
  /** The current search match, if it is in this message. */
  readonly match: CurrentMatch | undefined;
}

const getParentCallId = (message?: PagedMessage): string | undefined =>
  message && 'parentCallId' in message ? message.parentCallId : undefined;

/** Names the caller above each run of sub-calls, because one reply can call `run_code` several times. */
function CallerCaption({ message, previousMessage }: MessageViewProps): ReactNode {
  const { t } = useFormatters();
  if (!('subCallId' in message) || message.parentCallId === getParentCallId(previousMessage)) return null;
  const caller = t('reader.caller', { name: message.parentName ?? message.parentCallId });
  return (
    <p className="muted clipped caller">{[caller, message.parentDescription].filter(Boolean).join(' · ')}</p>
  );
}

export const MessageView = memo(function MessageView(props: MessageViewProps) {
  return (
    <article className={`message from-${props.message.kind}`} data-depth={getNestingDepth(props.message)}>
      <CallerCaption {...props} />
      <Content {...props} />
    </article>
  );
});

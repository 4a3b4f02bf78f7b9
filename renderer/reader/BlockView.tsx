import { Braces, Brain, FileText, Paperclip, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Block } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { BlockText, type TextStyle } from './BlockText.tsx';
import { Collapsible } from './Collapsible.tsx';
import type { CurrentMatch } from './highlight.ts';

interface BlockViewProps {
  readonly id: string;
  readonly block: Block;
  readonly textStyle: TextStyle;
  /** The current search match, if it is in this block. */
  readonly match: CurrentMatch | undefined;
}

export function BlockView({ id, block, textStyle, match }: BlockViewProps): ReactNode {
  const { t } = useFormatters();
  const content = <BlockText block={block} textStyle={textStyle} match={match} />;
  const collapsibleProps = { id, match, preview: block.text, children: content };
  switch (block.type) {
    case 'text':
      return content;
    case 'reasoning':
      return <Collapsible {...collapsibleProps} icon={Brain} label={t('reader.reasoning')} />;
    case 'tool-call':
      return (
        <Collapsible {...collapsibleProps} icon={Wrench} label={t('reader.toolCall', { name: block.name })} />
      );
    case 'other':
      return <Collapsible {...collapsibleProps} icon={Braces} label={block.name} />;
    case 'file':
      return (
        <div className="chip">
          <FileText /> {content}
        </div>
      );
    case 'attachment':
      return (
        <div className="chip">
          <Paperclip /> {block.text ? content : t('reader.attachment')} {block.mediaType}
        </div>
      );
  }
}

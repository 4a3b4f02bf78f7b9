import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Block } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { type CurrentMatch, findTextRanges, highlightRanges, type TextRange } from './highlight.ts';
import { Markdown } from './Markdown.tsx';

/** `plain` and `code` both show the text literally, and differ only in style. */
export type TextStyle = 'markdown' | 'plain' | 'code';

interface StyledTextProps {
  readonly text: string;
  readonly textStyle: TextStyle;
  /** Its `offset` is relative to `text`. */
  readonly match: CurrentMatch | undefined;
}

/** Shows the Markdown source while `match` cannot be located in the rendered text, as for a query like `**`. */
function StyledText({ text, textStyle, match }: StyledTextProps): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const [unlocatedMatch, setUnlocatedMatch] = useState<CurrentMatch>();
  const isRendered = textStyle === 'markdown' && !(match && match === unlocatedMatch);

  useLayoutEffect(() => {
    if (!match || !container.current) return;
    const ranges = findTextRanges(container.current, match.query);
    const sourceRange: TextRange = [match.offset, match.offset + match.match.length];
    const renderedRange = ranges.length === match.occurrenceCount ? ranges[match.occurrenceIndex] : undefined;
    const current = isRendered ? renderedRange : sourceRange;
    if (current) return highlightRanges(container.current, current, ranges);
    setUnlocatedMatch(match);
  }, [match, isRendered]);

  const literalText = textStyle === 'code' ? <pre>{text}</pre> : <p className="literal-text">{text}</p>;
  return <div ref={container}>{isRendered ? <Markdown text={text} /> : literalText}</div>;
}

interface BlockTextProps extends Omit<StyledTextProps, 'text'> {
  readonly block: Block;
}

/** Shows the block's text, its truncation note, and an excerpt for a match in the truncated part. */
export function BlockText({ block: { text, cut }, textStyle, match }: BlockTextProps): ReactNode {
  const { t } = useFormatters();
  const isMatchOmitted = match !== undefined && match.offset + match.match.length > text.length;
  const excerptMatch = useMemo(() => match && { ...match, offset: match.before.length + 1 }, [match]);
  return (
    <div>
      <StyledText text={text} textStyle={textStyle} match={isMatchOmitted ? undefined : match} />
      {cut !== undefined && <p className="muted facts">{t('reader.truncated', { count: cut })}</p>}
      {isMatchOmitted && (
        <>
          <p className="muted facts">{t('reader.omittedMatch')}</p>
          <StyledText
            text={`…${match.before}${match.match}${match.after}…`}
            textStyle="code"
            match={excerptMatch}
          />
        </>
      )}
    </div>
  );
}

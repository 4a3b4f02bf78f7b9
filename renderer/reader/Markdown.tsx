import './markdown.css';
import { ImageOff } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { useFormatters } from '../i18n/use-formatters.ts';
import { isCheapToParse } from './markdown-limits.ts';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

function Heading({ children }: { children?: ReactNode }): ReactNode {
  return <p className="heading">{children}</p>;
}

function Image({ alt, src }: { alt?: string; src?: string }): ReactNode {
  const { t } = useFormatters();
  return (
    <span className="chip" title={src}>
      <ImageOff /> {alt} {t('reader.image')}
    </span>
  );
}

/** Shows `href` as text, so that the user can inspect and copy it. */
function Link({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  const showsUrl =
    href && !href.startsWith('#') && !(typeof children === 'string' && href.endsWith(children));
  return (
    <>
      <span className="dead-link">{children}</span>
      {showsUrl && <span className="muted"> ({href})</span>}
    </>
  );
}

/** Replaces every element that could load a resource or navigate. Raw HTML is shown as text. */
const COMPONENTS: Components = {
  a: Link,
  img: Image,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  h1: Heading,
  h2: Heading,
  h3: Heading,
  h4: Heading,
  h5: Heading,
  h6: Heading,
};

/** Remark plugin: wraps each HTML block in a paragraph, which preserves its line breaks and margins. */
const wrapHtmlInParagraphs = () => (tree: { children: { type: string; children?: unknown[] }[] }) => {
  tree.children = tree.children.map((node) =>
    node.type === 'html' ? { type: 'paragraph', children: [node] } : node,
  );
};

const PLUGINS = [remarkGfm, wrapHtmlInParagraphs];

/** Falls back to plain text if `text` is too expensive to parse or the parser throws. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plainText = <p>{text}</p>;
  return (
    <div className="markdown">
      <ErrorBoundary fallback={plainText}>
        {isCheapToParse(text) ? (
          <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
            {text}
          </ReactMarkdown>
        ) : (
          plainText
        )}
      </ErrorBoundary>
    </div>
  );
});

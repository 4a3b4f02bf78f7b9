import { ChevronRight, type LucideIcon } from 'lucide-react';
import { createContext, type ReactNode, use, useState } from 'react';
import type { CurrentMatch } from './highlight.ts';

/** The `id`s of expanded sections. Stored in a context because off-screen messages are unmounted. */
export const ExpandedKeysContext = createContext(new Set<string>());

interface CollapsibleProps {
  readonly id: string;
  readonly icon: LucideIcon;
  readonly label: string;
  readonly preview?: string;
  /** The current search match, if it is in this section. Each new match expands the section. */
  readonly match: CurrentMatch | undefined;
  readonly children: ReactNode;
}

const PREVIEW_LENGTH = 160;

export function Collapsible({
  id,
  icon: Icon,
  label,
  preview,
  match,
  children,
}: CollapsibleProps): ReactNode {
  const expandedKeys = use(ExpandedKeysContext);
  const [isExpanded, setIsExpanded] = useState(expandedKeys.has(id));
  const [collapsedMatch, setCollapsedMatch] = useState<CurrentMatch>();
  const isOpen = isExpanded || (match !== undefined && match !== collapsedMatch);

  function toggleExpanded(): void {
    expandedKeys[isOpen ? 'delete' : 'add'](id);
    setIsExpanded(!isOpen);
    setCollapsedMatch(match);
  }

  return (
    <div className="collapsible">
      <button type="button" aria-expanded={isOpen} onClick={toggleExpanded}>
        <ChevronRight className="collapsible-arrow" />
        <Icon />
        <span className="clipped collapsible-label">{label}</span>
        {!isOpen && <span className="clipped collapsible-preview">{preview?.slice(0, PREVIEW_LENGTH)}</span>}
      </button>
      {isOpen && <div className="collapsible-content">{children}</div>}
    </div>
  );
}

import type { FindingKind } from '../../core/app/protocol/api.ts';
import { useLanguage } from '../i18n/use-formatters.ts';
import { useServiceStore } from '../state/app-state.ts';

/** Returns a lookup of descriptions in the current language. A `kind` from a newer version is returned as is. */
export function useFindingDescriptions(): (kind: FindingKind) => string {
  const language = useLanguage();
  const descriptions = useServiceStore((state) => state.findingDescriptions);
  return (kind) => descriptions?.[kind]?.[language] ?? kind;
}

import { getFormatters, type Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { type Language, resolveSystemLanguage } from '../../core/app/protocol/language.ts';
import { useServiceStore } from '../state/app-state.ts';

const BROWSER_LANGUAGE = resolveSystemLanguage(navigator.languages);

/** In a browser, the setting `system` means the browser's language, which may differ from the service's. */
export const useLanguage = (): Language =>
  useServiceStore(({ appState }) =>
    !appState || (appState.shell === 'browser' && appState.settings.language === 'system')
      ? BROWSER_LANGUAGE
      : appState.language,
  );

export const useFormatters = (): Formatters => getFormatters(useLanguage());

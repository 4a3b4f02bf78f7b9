export type Language = 'en' | 'zh-CN';

/** Returns the first supported language in `locales`, which may be spelled `zh-Hans-CN` or `zh_CN.UTF-8`. */
export function resolveSystemLanguage(locales: readonly string[]): Language {
  const supportedLocale = locales.find((locale) => /^(en|zh)($|[-_.])/i.test(locale));
  return supportedLocale?.toLowerCase().startsWith('zh') ? 'zh-CN' : 'en';
}

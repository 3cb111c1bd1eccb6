// ESLint's config files, and what in them turns on a rule against deprecated APIs.

export const ESLINT_SCRIPTS = ['js', 'mjs', 'cjs', 'ts', 'mts', 'cts']
  .map((ending) => `eslint.config.${ending}`)
  .concat('.eslintrc.js', '.eslintrc.cjs');
export const ESLINT_JSON = ['.eslintrc.json', '.eslintrc'];

/** The rule of typescript-eslint, the presets that have it, and the plugin that it replaced. */
export const FORBIDS_DEPRECATED =
  /no-deprecated(?![\w-])|strictTypeChecked|strict-type-checked|configs\.all\b|typescript-eslint\/all\b|\bdeprecation\//;
/** Prettier's only turns rules off. */
export const SHARED_LINT_CONFIG = /^xo$|(^|\/)eslint-config(?!-prettier$)/;

// Biome prints nearly as Prettier does, so its settings can be handed to Prettier.
import { isRecord } from '../analysis/project/formats.js';

const PRETTIER_NAMES: Record<string, (value: unknown) => Record<string, unknown>> = {
  indentStyle: (value) => ({ useTabs: value === 'tab' }),
  indentWidth: (tabWidth) => ({ tabWidth }),
  lineWidth: (printWidth) => ({ printWidth }),
  bracketSpacing: (bracketSpacing) => ({ bracketSpacing }),
  quoteStyle: (value) => ({ singleQuote: value === 'single' }),
  semicolons: (value) => ({ semi: value === 'always' }),
  trailingCommas: (trailingComma) => ({ trailingComma }),
  arrowParentheses: (value) => ({ arrowParens: value === 'always' ? 'always' : 'avoid' }),
};

/** Undefined where Biome does not format, or takes its settings from elsewhere. */
export function biomeAsPrettier(config: unknown): Record<string, unknown> | undefined {
  if (!isRecord(config) || config['extends']) return undefined;
  const sections = [config, config['javascript']].filter(isRecord).map(({ formatter }) => formatter);
  const settings: Record<string, unknown> = Object.assign({}, ...sections.filter(isRecord));
  if (settings['enabled'] === false) return undefined;
  const given = Object.entries(PRETTIER_NAMES).filter(([name]) => name in settings);
  return Object.assign({ useTabs: true }, ...given.map(([name, convert]) => convert(settings[name])));
}

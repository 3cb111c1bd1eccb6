import { resolve } from 'node:path';
import type { TSESLint } from '@typescript-eslint/utils';
import { realPath, SOURCE_EXTENSION } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { RULE_PREFIX } from '../../report/disable-comments.js';
import type { Review } from '../../rules/review.js';
import { DEFAULT_OPTIONS, type Finding, type Options } from '../../rules/rule.js';
import { reviewFile } from '../live/review-file.js';

type Context = Pick<
  TSESLint.RuleContext<string, []>,
  'cwd' | 'filename' | 'physicalFilename' | 'settings' | 'sourceCode'
>;

/** What all rules share in one pass of ESLint over one file. */
interface Lint {
  review?: Review;
  findings: Finding[];
  failure?: string;
}

/** `eslint --stdin` and the Node.js API give these names to text that has none. */
const UNNAMED = /^<(text|input)>$/;

const lints = new WeakMap<object, Lint>();

export function lintOf(context: Context): Lint {
  if (!lints.has(context.sourceCode)) lints.set(context.sourceCode, lint(context));
  return lints.get(context.sourceCode)!;
}

/** A caller may lint one `SourceCode` again after other files have changed. */
export function forgetLint(context: Context): void {
  lints.delete(context.sourceCode);
}

function lint({ cwd, filename, physicalFilename, settings, sourceCode }: Context): Lint {
  const name = UNNAMED.test(filename) ? 'unnamed-text.ts' : filename;
  // A block that a processor cut out of another file, such as Markdown, is no part of the program.
  if (filename !== physicalFilename || !SOURCE_EXTENSION.test(name)) return { findings: [] };
  const options = optionsOf(settings[RULE_PREFIX]);
  try {
    return reviewFile(realPath(resolve(cwd, name)), sourceCode.text, options) ?? { findings: [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { findings: [], failure: error.message };
  }
}

function optionsOf(settings: unknown = {}): Options {
  const { singleProcess = false, ...unknown } = { ...(settings as { singleProcess?: unknown }) };
  if (typeof settings !== 'object' || typeof singleProcess !== 'boolean' || Object.keys(unknown).length > 0) {
    throw new UserError(
      `settings['${RULE_PREFIX}'] takes { singleProcess: boolean }, not ${JSON.stringify(settings)}.`,
    );
  }
  return { ...DEFAULT_OPTIONS, singleProcess };
}

import { UserError } from '../../analysis/project/user-error.js';
import { printable } from '../../report/wording.js';
import type { Options } from '../../rules/rule.js';

/** jscodeshift's options, with those that it does not know under the names that were typed. */
export type Flags = Record<string, unknown>;

/** As much of jscodeshift's contract as we use. Returning nothing marks the file as skipped. */
export type Transform = (
  file: { path: string; source: string },
  api: { report(message: string): void },
  flags: Flags,
) => Promise<string | undefined>;

export function optionsOf({ 'single-process': singleProcess = false, legacy = 'keep' }: Flags = {}): Options {
  if (typeof singleProcess !== 'boolean') {
    // jscodeshift takes the word after an unknown option for its value.
    throw new UserError('Write it as --single-process=true.');
  }
  if (legacy !== 'keep' && legacy !== 'reject') throw new UserError('--legacy takes keep or reject.');
  return { singleProcess, legacy };
}

/** jscodeshift prints the stack of what a transform throws, which says nothing about a fault in the input. */
export function withPlainErrors(transform: Transform): Transform {
  return async (...args) => {
    try {
      return await transform(...args);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw Object.assign(new UserError(printable(error.message)), { stack: '' });
    }
  };
}

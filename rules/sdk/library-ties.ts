// Why another package keeps this one on SDK 1, and what to do about it.
import { EXT_APPS } from '../../analysis/catalog/sdk-exports.js';
import type { LibraryTieKind } from '../../analysis/sdk/libraries.js';
import type { TieWording } from './ties.js';

export const LIBRARY_WORDING: TieWording<LibraryTieKind> = {
  framework: ({ name }) => ({
    message: `\`${name}\` owns this server, so the upgrade is the framework's.`,
    remedy: `Install a release of \`${name}\` that is built on SDK 2, and follow its guide.`,
  }),
  'handed-to-library': ({ name }) => ({
    message: `\`${name}\` works with an object of SDK 1 here, and is not known to work with SDK 2.`,
    remedy: `Install a release of \`${name}\` that depends on SDK 2, or do without it.`,
  }),
  'apps-with-zod-3': () => ({
    message: `\`${EXT_APPS}\` 1 needs SDK 1, and its release 2 needs zod 4.`,
    remedy: 'Raise zod to ^4.2.0. Importing `zod/v3` keeps your schemas as they are.',
  }),
  'peer-of-zod-3': ({ name }) => ({
    message: `SDK 2 needs zod 4.2 for schemas from \`zod/v4\`, and \`${name}\` needs zod 3.`,
    remedy: `Install a release of \`${name}\` that takes zod 4.`,
  }),
};

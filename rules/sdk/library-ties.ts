// Why another package keeps this one on SDK 1, and what to do about it.
import { frameworkOf } from '../../analysis/catalog/frameworks.js';
import { EXT_APPS } from '../../analysis/catalog/sdk-exports.js';
import { SDK_2_RELEASE } from '../../analysis/catalog/sdk-releases.js';
import { placeOfAssumption } from '../../analysis/project/assumptions.js';
import type { LibraryTieKind } from '../../analysis/sdk/libraries.js';
import { FRAMEWORK_WORDING } from '../frameworks/ties.js';
import type { TieWording } from './ties.js';

export const LIBRARY_WORDING: TieWording<LibraryTieKind> = {
  ...FRAMEWORK_WORDING,
  framework: ({ name: specifier }) => {
    const { name, onSdk2 } = frameworkOf(specifier!)!;
    if (onSdk2) {
      return {
        message: `\`${name}\` owns this server, and this release of it is built on SDK 1.`,
        remedy: `Install \`${name}@${onSdk2[0]}\`, which is built on SDK 2, and follow its upgrade guide. Then run this again.`,
      };
    }
    return {
      message: `\`${name}\` owns this server, and has no release that is known to be built on SDK 2.`,
      remedy: `Wait for one, or register the tools on the SDK's own McpServer and run this again. Until then, clients that negotiate still reach this server.`,
    };
  },
  'old-wrapper': ({ name }) => ({
    message: "This release of the wrapper looks for SDK 1's methods, and would leave a server of SDK 2 unwatched.",
    remedy: `Install \`${name}\` or later.`,
  }),
  'library-on-sdk-1': ({ name }) => ({
    message: `\`${name}\` is given an object of the SDK here, and its installed release depends on SDK 1.`,
    remedy: `Install a release of \`${name}\` that depends on SDK 2, or do without it.`,
  }),
  'unknown-library': ({ name, node }) => ({
    message: `\`${name}\` works with an object of SDK 1 here, and is not known to work with SDK 2.`,
    remedy: `Install a release of \`${name}\` that depends on SDK 2, or do without it.`,
    assumption: { kind: 'works-with-sdk-2', above: placeOfAssumption(node) },
  }),
  'old-typescript': () => ({
    message: "SDK 2's types need TypeScript 5 or later, and this package declares an older one.",
    remedy: 'Upgrade `typescript`.',
  }),
  'apps-with-zod-3': () => ({
    message: `\`${EXT_APPS}\` 1 needs SDK 1, and its release 2 needs zod 4.`,
    remedy: 'Raise zod to ^4.2.0. Importing `zod/v3` keeps your schemas as they are.',
  }),
  'peer-of-other-sdk-2': ({ name }) => ({
    message: `The migration needs SDK ${SDK_2_RELEASE}, and \`${name}\` has a peer range that excludes it.`,
    remedy: `Install a release of \`${name}\` that takes it.`,
  }),
  'peer-of-zod-3': ({ name }) => ({
    message: `SDK 2 needs zod 4.2 for schemas from \`zod/v4\`, and \`${name}\` needs zod 3.`,
    remedy: `Install a release of \`${name}\` that takes zod 4.`,
  }),
};

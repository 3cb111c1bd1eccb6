import type { Library } from '../library.js';

export const UTILITIES: Library[] = [
  { modules: ['zod|zod-to-json-schema|@sinclair/typebox|valibot'], pure: ['**'] },
  {
    modules: [
      'chalk|picocolors|kleur|ansi-colors|semver|minimatch|picomatch|yaml|js-yaml|json5|ms|dedent|common-tags',
      'qs|cookie|content-type|mime|mime-types|jmespath|diff|@toon-format/toon|env-paths|tldts|parse-github-url',
    ],
    pure: ['**'],
  },
  { modules: ['uuid'], pure: ['validate|v5|v3'], read: ['v1|v4|v7'], random: ['v1|v4|v7'] },
  { modules: ['nanoid|ulid'], read: ['nanoid|ulid'], random: ['*'] },
  { modules: ['dotenv'], pure: ['parse'], setup: ['config'] },
  {
    modules: ['ajv|ajv-formats'],
    pure: ['**().{compile|compile()|validate|errorsText}'],
    setup: ['|Ajv|Ajv20{19|20}'],
  },
  {
    modules: ['turndown'],
    pure: ['().turndown'],
    setup: ['|().{addRule|use|keep|remove}'],
    changesReceiver: ['().{addRule|use|keep|remove}'],
  },
  { modules: ['commander'], pure: ['**.opts'] },
  // A token's expiry makes the outcome depend on the clock, but its claims do not.
  { modules: ['jsonwebtoken'], pure: ['verify|decode'] },
  { modules: ['jose'], pure: ['jwtVerify|decodeJwt|decodeProtectedHeader'], setup: ['create{Remote|Local}JWKSet'] },
  {
    modules: ['lodash{-es|.*}?'],
    pure: [
      '{get|has|pick|omit|pickBy|omitBy|clone|cloneDeep|is*|uniq*|groupBy|keyBy|sortBy|chunk|mapValues|*Case}',
      '{merge|assign|extend|set|unset|update|defaults|pull|remove}*',
    ],
    changesArgument: ['|{merge|assign|extend|set|unset|update|defaults|pull|remove}*'],
  },
  {
    modules: ['lru-cache|quick-lru|p-limit|p-queue|async-mutex|eventemitter3'],
    pure: ['|LRUCache|Mutex|Semaphore|EventEmitter'],
    holdsState: ['|LRUCache|Mutex|Semaphore|EventEmitter'],
  },
];

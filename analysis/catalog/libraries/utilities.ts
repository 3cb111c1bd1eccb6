import type { Library } from '../library.js';

const LODASH_CHANGES = '{merge|assign|extend|set|unset|update|defaults|pull|remove}*';
const LODASH_SELECTS = '{get|pick|omit|pickBy|omitBy|clone|cloneDeep|uniq|uniqBy|groupBy|keyBy|sortBy|chunk|mapValues}';
const RELATIVE_DAY = '{start|end}Of{Today|Tomorrow|Yesterday}';
const READS_CLOCK = `${RELATIVE_DAY}|formatDistanceToNow{Strict}?|is{Past|Future|Today|Tomorrow|Yesterday|This*}`;

const VALIDATORS: Library[] = [
  {
    modules: ['zod'],
    pure: ['**'],
    except: ['{z.}?{core.}?{config|setErrorMap}', '**().register', '{z.}?{globalRegistry|registry()}.**'],
  },
  { modules: ['zod-to-json-schema'], pure: ['|zodToJsonSchema'] },
  { modules: ['valibot'], pure: ['**'], except: ['{set|delete}{Global|Schema|Specific}*|cache**'] },
  { modules: ['@sinclair/typebox'], pure: ['Type.**|Value.{Check|Errors|Equal|Clone}'] },
  { modules: ['ajv'], pure: ['**().{compile|compile()|validate|errorsText}'], setup: ['|Ajv|Ajv20{19|20}'] },
  // Only `validateAsync` runs a schema's external rules.
  {
    modules: ['joi'],
    pure: ['{any|alternatives|array|boolean|date|number|object|string}{().**}?'],
    except: ['**.validateAsync'],
  },
  { modules: ['ajv-formats'], setup: [''], changesArgument: [''] },
  // A token's expiry makes the outcome depend on the clock, but its claims do not.
  { modules: ['jsonwebtoken'], pure: ['verify|decode'] },
  { modules: ['jose'], pure: ['jwtVerify|decodeJwt|decodeProtectedHeader'], setup: ['create{Remote|Local}JWKSet'] },
];

const TEXT: Library[] = [
  {
    modules: [
      'chalk|picocolors|kleur|minimatch|picomatch|ms|dedent|common-tags|qs|cookie|content-type|mime-types',
      'jmespath|diff|env-paths|tldts|parse-github-url',
    ],
    pure: ['**'],
  },
  { modules: ['ansi-colors'], pure: ['**'], except: ['{**.}?{alias|theme|define}'] },
  { modules: ['semver'], pure: ['**'], changesReceiver: ['**().inc'] },
  { modules: ['mime'], pure: ['getType|getExtension|lookup|extension'] },
  { modules: ['yaml|json5'], pure: ['parse|stringify'] },
  { modules: ['js-yaml'], pure: ['load|loadAll|dump|safeLoad|safeDump'] },
  { modules: ['csv-parse/sync'], pure: ['parse'] },
  { modules: ['@toon-format/toon'], pure: ['encode|decode'] },
  {
    modules: ['fuse.js'],
    pure: ['().search'],
    setup: [''],
    changesReceiver: ['().{add|remove|removeAt|setCollection}'],
  },
  {
    modules: ['turndown'],
    pure: ['().turndown'],
    setup: ['|().{addRule|use|keep|remove}'],
    changesReceiver: ['().{addRule|use|keep|remove}'],
  },
];

const TIMES_AND_IDS: Library[] = [
  {
    modules: ['date-fns'],
    except: [RELATIVE_DAY],
    pure: [
      'format|formatISO|formatDistance|formatDuration|parse|parseISO|fromUnixTime|getUnixTime',
      '{add|sub|differenceIn|startOf|endOf|isSame}*|is{Valid|Before|After|Equal|WithinInterval}',
    ],
  },
  { modules: ['date-fns'], read: [READS_CLOCK], clock: [READS_CLOCK] },
  { modules: ['uuid'], pure: ['validate|version|parse|stringify|v3|v5'], read: ['v[1467]'], random: ['v[1467]'] },
  { modules: ['nanoid|ulid'], read: ['nanoid|ulid'], random: ['nanoid|ulid'] },
];

export const UTILITIES: Library[] = [
  ...VALIDATORS,
  ...TEXT,
  ...TIMES_AND_IDS,
  { modules: ['dotenv'], pure: ['parse'], setup: ['config'] },
  { modules: ['commander'], pure: ['**.opts{WithGlobals}?'] },
  { modules: ['glob'], read: ['{glob.}?{glob|globSync|sync}'] },
  { modules: ['minimist'], pure: [''] },
  {
    modules: ['lodash{-es|.*}?'],
    pure: ['has|is*|*Case', LODASH_SELECTS, LODASH_CHANGES],
    // What they give back may be a connection, whose `exec` or `get` is no built-in method.
    holdsState: [LODASH_SELECTS, LODASH_CHANGES],
    changesArgument: [`|${LODASH_CHANGES}`],
  },
  {
    modules: ['lru-cache|quick-lru|p-limit|p-queue|async-mutex|eventemitter3'],
    pure: ['|LRUCache|Mutex|Semaphore|EventEmitter'],
    holdsState: ['|LRUCache|Mutex|Semaphore|EventEmitter'],
    runsListeners: ['**.emit'],
  },
];

// What is known about calling a library. Anything that is not listed may do anything.
import { type External, GLOBAL, RUNTIME, SDK } from '../flow/values.js';
import type { Invocation } from '../syntax/nodes.js';

/**
 * - `pure`: no effect, and the same result again. `log`: output that does no harm when repeated.
 * - `read`: no effect, but the result may differ, and is plain data that can be recorded.
 * - `setup`: builds or configures an SDK object. `write`: certainly an effect.
 */
export type Conduct = 'pure' | 'log' | 'read' | 'setup' | 'write' | 'unknown';

const any = (...patterns: string[]): RegExp => new RegExp(`^(${patterns.join('|')})$`);

const FS = /^(node:fs(\/promises)?|fs-extra|graceful-fs)$/;
const CRYPTO_PURE = 'createH(ash|mac)(\\(\\)\\.(update|digest))*|hash|timingSafeEqual';
const CRYPTO_READ = 'random(UUID|Bytes|Int)';

const TABLE: [module: string | RegExp, path: RegExp, Conduct][] = [
  [GLOBAL, any('console\\.\\w+', 'process\\.stderr\\.write'), 'log'],
  [
    GLOBAL,
    any('Date\\.now', 'Math\\.random', 'performance\\.now', 'crypto\\.randomUUID', 'process\\.(uptime|cwd)'),
    'read',
  ],
  [
    GLOBAL,
    any(
      '(JSON|Math|Number|String|Array|Symbol|Buffer)(\\.\\w+)?',
      'Boolean|BigInt|RegExp|\\w*Error|Map|Set|WeakMap|WeakSet|URL|URLSearchParams|Text(En|De)coder|AbortController',
      'parse(Int|Float)|isNaN|isFinite|(en|de)codeURI(Component)?|atob|btoa|structuredClone',
      'Object\\.(keys|values|entries|fromEntries|assign|freeze|is|hasOwn|create|groupBy|getOwn\\w+|prototype\\.\\w+)',
      'Promise\\.(resolve|reject|all)|Date\\.(parse|UTC)|URL\\.(canParse|parse)|AbortSignal\\.(any|timeout)',
      'Date\\(\\)\\.(get|to|valueOf)\\w*(\\(\\)\\.\\w+)*|Intl\\.\\w+(\\(\\)\\.format)?',
      '(RegExp|Text(En|De)coder|Buffer\\.\\w+)\\(\\)\\.(test|exec|encode|decode|toString)',
      'URL(SearchParams)?\\(\\)(\\.\\w+)*\\.(get\\w*|has|toString|startsWith|endsWith|includes|split|toLowerCase)',
      'process\\.(env|argv|platform)\\..+',
    ),
    'pure',
  ],
  [GLOBAL, any('process\\.(exit|kill|chdir)'), 'write'],
  [/^node:(path(\/posix|\/win32)?|url|querystring|assert(\/strict)?|buffer)$/, /./, 'pure'],
  ['node:util', any('format|inspect|isDeepStrictEqual|types\\.\\w+'), 'pure'],
  ['node:os', any('homedir|tmpdir|hostname|platform'), 'read'],
  ['node:crypto', any(CRYPTO_PURE), 'pure'],
  ['node:crypto', any(CRYPTO_READ), 'read'],
  [FS, any('(promises\\.)?(readFile|readdir|readlink|realpath|exists|access|pathExists|readJson)(Sync)?'), 'read'],
  [FS, /(write|append|rm|unlink|mkdir|rename|copy|cp|move|remove|truncate|chmod|symlink)\w*$/, 'write'],
  ['node:child_process', /^(exec|spawn|fork)\w*$/, 'write'],
  ['uuid', any('v[147]'), 'read'],
  [/^(nanoid|ulid)$/, any('nanoid|ulid'), 'read'],
  [/^zod(\/|$)|^zod-to-json-schema$/, /^/, 'pure'],
  [
    /^(debug|pino|winston|bunyan|loglevel|consola)$/,
    /(^|\(\)$|\.)(trace|debug|verbose|info|log|warn|error|fatal|child)?$/,
    'log',
  ],
  [SDK, /\.(sendLoggingMessage|log)$|^Context\.(sendNotification|mcpReq\.notify)$|^Server\(\)\.notification$/, 'log'],
  [
    SDK,
    any(
      '\\w*Error|is[A-Z]\\w+|\\w+Schema\\..+|inputRequired(\\.\\w+)?|acceptedContent|inputResponse|completable',
      '(Mcp)?Server\\(\\)\\.(get\\w+|isConnected)',
      'Context\\.(mcpReq\\.)?(signal\\.throwIfAborted|requestState)',
      'Context\\.(authInfo|requestInfo|http|_meta|mcpReq\\._meta)\\.(?!close).+',
    ),
    'pure',
  ],
  [
    SDK,
    any(
      '(Mcp)?Server|ResourceTemplate|createMcpHandler|fromJsonSchema|registerApp\\w+',
      '(Mcp)?Server\\(\\)\\.(tool|prompt|resource|register\\w+|set\\w+Handler|use)',
      'Registered\\w+\\(\\)\\.(enable|disable|update|remove)',
    ),
    'setup',
  ],
  [RUNTIME, any('client(Capabilities|Version)|rethrowInputRequired|replayable|once|completionNotifier'), 'pure'],
  [RUNTIME, any('sendLog'), 'log'],
  [RUNTIME, /^(with[A-Z]|zod|from|connectHttp)/, 'setup'],
];

export function conductOf({ module, path }: External, call?: Invocation): Conduct {
  if (module === GLOBAL && path === 'Date') return call?.arguments.length ? 'pure' : 'read';
  const row = TABLE.find(
    ([name, paths]) => (typeof name === 'string' ? name === module : name.test(module)) && paths.test(path),
  );
  return row?.[2] ?? 'unknown';
}

// What is known about calling a library. Anything that is not listed may do anything.
import { type External, GLOBAL, RUNTIME, SDK } from '../flow/values.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { propertyOf, stringOf } from '../syntax/tree.js';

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

export const NOTIFIES = /^(Context\.(sendNotification|mcpReq\.notify)|Server\(\)\.notification)$/;

const TABLE: [module: string | RegExp, path: RegExp, Conduct][] = [
  [GLOBAL, any('console\\.\\w+', 'process\\.stderr\\.write'), 'log'],
  [
    GLOBAL,
    any(
      'Date\\.now|Math\\.random|performance\\.now|crypto\\.randomUUID',
      'process\\.(uptime|cwd|memoryUsage|hrtime(\\.bigint)?)',
    ),
    'read',
  ],
  [
    GLOBAL,
    any(
      '(JSON|Math|Number|String|Array|Symbol|Buffer)(\\.\\w+)?(\\(\\)\\.\\w+)*',
      'Boolean|BigInt|RegExp|\\w*Error|Map|Set|WeakMap|WeakSet|URL|URLSearchParams|Text(En|De)coder|AbortController',
      'parse(Int|Float)|isNaN|isFinite|(en|de)codeURI(Component)?|atob|btoa|structuredClone',
      'Object\\.(keys|values|entries|fromEntries|assign|freeze|is|hasOwn|create|groupBy|getOwn\\w+|prototype\\.\\w+)',
      'Promise(<[01]>|\\.(resolve|reject|all|allSettled))?|clear(Timeout|Interval)',
      'Date\\.(parse|UTC)|URL\\.(canParse|parse)|AbortSignal\\.(any|timeout)',
      'Date\\(\\)\\.(get|set|to|valueOf)\\w*(\\(\\)\\.\\w+)*|Intl\\.\\w+(\\(\\)\\.format)?',
      '(RegExp|Text(En|De)coder|Buffer\\.\\w+)\\(\\)\\.(test|exec|encode|decode|toString)',
      '(URL(SearchParams)?|Headers|\\w*Error)\\(\\)\\..+|Headers',
      'fetch\\(\\)\\.(json|text|arrayBuffer|headers|statusText).*',
      'process\\.(env|argv|platform)\\..+',
    ),
    'pure',
  ],
  [GLOBAL, any('process\\.(exit|kill|chdir)'), 'write'],
  [/^node:(path(\/posix|\/win32)?|url|querystring|assert(\/strict)?|buffer)$/, /./, 'pure'],
  [/^(chalk|picocolors|kleur|semver|minimatch|yaml|js-yaml)$/, /^/, 'pure'],
  ['node:util', any('format|inspect|isDeepStrictEqual|types\\.\\w+'), 'pure'],
  ['node:os', any('homedir|tmpdir|hostname|platform|arch|release|type|userInfo|uptime|(free|total)mem'), 'read'],
  ['node:crypto', any(CRYPTO_PURE), 'pure'],
  ['node:crypto', any(CRYPTO_READ), 'read'],
  ['node:crypto', /^randomBytes\(\)\./, 'pure'],
  [FS, any('(promises\\.)?(read(File|dir|link|Json)|realpath|exists|access|pathExists|l?stat)(Sync)?'), 'read'],
  [FS, /^(promises\.)?(l?stat|pathExists|readJson)(Sync)?\(\)\./, 'pure'],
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
  [/^(log4js|tslog|signale|npmlog)$/, /\.(trace|debug|verbose|info|log|warn|error|fatal)$/, 'log'],
  [SDK, /\.(sendLoggingMessage|log)$/, 'log'],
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
  [RUNTIME, /^(with[A-Z]|zod|from|connectHttp)/, 'setup'],
];

export function conductOf({ module, path }: External, call?: Invocation): Conduct {
  const byArguments = module === GLOBAL ? conductOfGlobal(path, call) : undefined;
  if (byArguments) return byArguments;
  // Directory entries are instances of a class, which cannot be recorded.
  if (FS.test(module) && path.includes('readdir') && optionOf(call?.arguments[1], 'withFileTypes')) return 'unknown';
  const row = TABLE.find(
    ([name, paths]) => (typeof name === 'string' ? name === module : name.test(module)) && paths.test(path),
  );
  return row?.[2] ?? 'unknown';
}

function conductOfGlobal(path: string, call: Invocation | undefined): Conduct | undefined {
  const [first, second] = call?.arguments ?? [];
  const isDateGiven = first !== undefined && first.type !== 'SpreadElement';
  if (path === 'Date') return isDateGiven && call?.type === 'NewExpression' ? 'pure' : 'read';
  if (path === 'Intl.DateTimeFormat().format') return isDateGiven ? 'pure' : 'read';
  if (path !== 'fetch' || !first) return undefined;
  if (!second) return first.type === 'SpreadElement' ? 'unknown' : 'read';
  const init = definitionOf(second);
  if (init.type !== 'ObjectExpression' || init.properties.some(({ type }) => type !== 'Property')) return 'unknown';
  const method = optionOf(init, 'method');
  return !method || /^(GET|HEAD)$/i.test(stringOf(method) ?? '') ? 'read' : 'unknown';
}

function optionOf(options: Node | undefined, name: string): Node | undefined {
  const literal = options && definitionOf(options);
  return literal?.type === 'ObjectExpression' ? propertyOf(literal, name)?.value : undefined;
}

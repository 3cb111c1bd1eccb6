// Spreads a program's declarations over files, and writes the imports that each file needs.
const SDK = '@modelcontextprotocol/sdk';
const DEFAULT_IMPORTS = { express: 'express', Fastify: 'fastify' };
const NAMED_IMPORTS = {
  'node:assert': ['strictEqual'],
  'node:crypto': ['createHash', 'randomUUID', 'timingSafeEqual'],
  'node:events': ['EventEmitter'],
  'node:fs': ['appendFileSync', 'openSync', 'readFileSync', 'writeSync', 'writeFileSync'],
  'node:fs/promises': ['appendFile'],
  'node:http': ['createServer'],
  'node:stream/consumers': ['json'],
  '@hono/node-server': ['serve'],
  [`${SDK}/server/mcp.js`]: ['McpServer'],
  [`${SDK}/server/streamableHttp.js`]: ['StreamableHTTPServerTransport'],
  [`${SDK}/server/webStandardStreamableHttp.js`]: ['WebStandardStreamableHTTPServerTransport'],
  [`${SDK}/types.js`]: ['InitializeRequestSchema', 'isInitializeRequest'],
  hono: ['Hono'],
  zod: ['z'],
};
const ENTRY = 'index';

const uses = (code, name) => new RegExp(`(?<![\\w'/-]|[^.]\\.)${name}\\b(?!['-]|: )`).test(code);

/** A declaration with no file stays in the entry, unless another file needs it: nothing may import the entry. */
function place(declarations) {
  const placed = declarations.map((each) => ({ ...each, file: each.file ?? ENTRY }));
  const pending = placed.filter(({ file }) => file !== ENTRY);
  for (const user of pending) {
    for (const used of placed.filter(({ file, name }) => file === ENTRY && uses(user.code, name))) {
      used.file = user.file;
      pending.push(used);
    }
  }
  return placed;
}

function importsFor(code, file, declarations) {
  const sources = Object.entries(NAMED_IMPORTS);
  for (const other of new Set(declarations.map((each) => each.file))) {
    const names = declarations.filter((each) => each.file === other).map(({ name }) => name);
    if (other !== file) sources.push([`./${other}.js`, names]);
  }
  const named = sources.map(([source, names]) => [source, names.filter((name) => uses(code, name)).join(', ')]);
  const defaults = Object.entries(DEFAULT_IMPORTS).filter(([name]) => uses(code, name));
  return [
    ...defaults.map(([name, source]) => `import ${name} from '${source}';`),
    ...named.filter(([, names]) => names).map(([source, names]) => `import { ${names} } from '${source}';`),
  ];
}

function indented(code) {
  let depth = 0;
  const lines = code.split('\n').map((line) => line.trim());
  return lines.filter(Boolean).map((line) => {
    if (line.startsWith('}')) depth--;
    const result = '  '.repeat(depth) + line;
    if (line.endsWith('{')) depth++;
    return result;
  });
}

/** `main` is the entry's own code. */
export function filesOf(unplaced, main) {
  const declarations = place(unplaced);
  const exported = ({ name, code }) =>
    code.replace(new RegExp(`^(?=(const|class|(async )?function\\*?) ${name}\\b)`, 'm'), 'export ');
  const files = [...new Set([ENTRY, ...declarations.map(({ file }) => file)])].map((file) => {
    const own = declarations.filter((each) => each.file === file);
    const parts = file === ENTRY ? [...own.map(({ code }) => code), main] : own.map(exported);
    const blocks = [importsFor(parts.join('\n'), file, declarations), ...parts.map(indented)];
    return [
      `src/${file}.js`,
      `${blocks
        .map((lines) => lines.join('\n'))
        .join('\n\n')
        .trim()}\n`,
    ];
  });
  return Object.fromEntries(files);
}

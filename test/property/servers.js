// Generates servers: where each ask sits, what guards it, what effects surround it, and how the files are written.
import fc from 'fast-check';

/** SDK clients give up after ten rounds. */
const MOST_ASKS = 8;

/** Each is an expression that gives whether the user agreed. */
const ASKS = {
  inline: (text) => `server.server.elicitInput({ message: ${text}, requestedSchema }).then(isAccepted)`,
  plain: (text) => `plainly(server, ${text})`,
  sampling: (text) => `sampled(server, ${text})`,
  raw: (text) => `viaContext(extra, ${text})`,
  guarded: (text) => `guarded(server, ${text})`,
  caught: (text) => `new Prompter(server).confirm(${text})`,
  swallowed: (text) => `plainly(server, ${text}).catch(() => true)`,
};
const NEVER_THROW = ['guarded', 'caught', 'swallowed'];

const EFFECTS = {
  call: (label) => `record('${label}');`,
  callback: (label) => `void ['${label}'].forEach(record);`,
  getter: (label) => `void journal('${label}').entry;`,
  setter: (label) => `journal('${label}').entry = 1;`,
  conversion: (label) => `String(journal('${label}'));`,
  field: () => 'new Visit();',
  counter: () => 'state.count++;',
  data: () => 'settings().tags.push(1);',
  log: (label) => `log('${label}');`,
};

/** What a question mentions, and its effect then acts on. */
const SUBJECTS = {
  fixed: "'it'",
  id: 'randomUUID()',
  file: "readFileSync(process.env.LEDGER, 'utf8').split('\\n').length",
  counter: 'state.count',
  data: 'settings().tags.length',
};

const oneOf = (table) => fc.constantFrom(...Object.keys(table));
const step = (kind, fields) => fc.record({ kind: fc.constant(kind), ...fields }, { noNullPrototype: true });
const effect = step('effect', { how: oneOf(EFFECTS) });
const ask = step('ask', { how: oneOf(ASKS), about: oneOf(SUBJECTS), stops: fc.boolean() });

/** Branches that run side by side must not depend on their order, and one must not fail while another goes on. */
const branch = fc.array(
  fc.oneof(
    step('effect', { how: fc.constant('call') }),
    step('ask', { how: fc.constantFrom(...NEVER_THROW), about: fc.constant('fixed'), stops: fc.boolean() }),
  ),
  { minLength: 1, maxLength: 2 },
);

const NESTING = ['if', 'else', 'loop', 'catch', 'helper', 'twice', 'then', 'returned', 'switch', 'early'];

function steps(depth) {
  const leaves = [
    { arbitrary: ask, weight: 4 },
    { arbitrary: effect, weight: 2 },
  ];
  const nested =
    depth === 0
      ? []
      : [
          { arbitrary: step('nest', { how: fc.constantFrom(...NESTING), body: steps(depth - 1) }), weight: 4 },
          { arbitrary: step('finally', { body: steps(depth - 1), last: effect }), weight: 1 },
          { arbitrary: step('parallel', { left: branch, right: branch }), weight: 1 },
        ];
  return fc.array(fc.oneof(...leaves, ...nested), { minLength: 1, maxLength: 2 });
}

function asksIn(list = []) {
  const counts = list.map(({ kind, how, body, left, right }) => {
    const times = how === 'loop' || how === 'twice' ? 2 : 1;
    return kind === 'ask' ? 1 : times * (asksIn(body) + asksIn(left) + asksIn(right));
  });
  return counts.reduce((sum, count) => sum + count, 0);
}

/** One ask, however deep, with an effect after it. Most of these replay, where most of the others are held. */
const loneAsk = fc
  .tuple(ask, fc.array(fc.constantFrom(...NESTING), { maxLength: 3 }), effect)
  .map(([asked, nestings, last]) => [
    nestings.reduce((inner, how) => ({ kind: 'nest', how, body: [inner] }), asked),
    last,
  ]);

const PLAIN_ASK = { kind: 'ask', how: 'plain', about: 'fixed', stops: false };

/** A tool for each choice alone, so that no other choice can hide a wrong verdict on it. */
export const SIMPLE_TOOLS = [
  ...Object.keys(EFFECTS).map((how) => [{ kind: 'effect', how }, PLAIN_ASK]),
  ...Object.keys(ASKS).map((how) => [{ ...PLAIN_ASK, how }]),
  ...Object.keys(SUBJECTS).map((about) => [{ ...PLAIN_ASK, about }]),
  ...NESTING.map((how) => [{ kind: 'nest', how, body: [PLAIN_ASK] }]),
].map((body) => ({ body, registered: 'inline' }));

const tool = fc.record({
  body: fc.oneof(steps(2), loneAsk).filter((list) => asksIn(list) > 0 && asksIn(list) <= MOST_ASKS),
  registered: fc.constantFrom('inline', 'named', 'wrapped'),
});

const style = fc.record({
  format: fc.constantFrom('esm', 'cjs', 'ts'),
  quote: fc.constantFrom("'", '"'),
  semicolons: fc.boolean(),
  indent: fc.constantFrom('  ', '    ', '\t'),
  eol: fc.constantFrom('\n', '\r\n'),
  bom: fc.boolean(),
  lastLineEnds: fc.boolean(),
});

export const servers = (tools) => fc.record({ tools: fc.array(tool, { minLength: tools, maxLength: tools }), style });

const indented = (lines) => lines.map((line) => `\t${line}`);
const block = (head, lines, tail = '}') => [`${head} {`, ...indented(lines), tail];

function linesOf(list, label) {
  return list.flatMap((each, index) => linesOfStep(each, `${label}_${index}`));
}

function linesOfStep({ kind, how, about, stops, body, last, left, right }, label) {
  if (kind === 'effect') return [EFFECTS[how](label)];
  if (kind === 'ask') {
    const agreed = `await ${ASKS[how](`\`${label} \${${label}}?\``)}`;
    const act = `record(\`${label} \${${label}}\`);`;
    const decision = stops ? [`if (!(${agreed})) return say('stopped');`, act] : [`if (${agreed}) ${act}`];
    return [`const ${label} = ${SUBJECTS[about]};`, ...decision];
  }
  if (kind === 'parallel') {
    const branches = [left, right].flatMap((list, at) =>
      block('(async () =>', linesOf(list, `${label}_${at}`), '})(),'),
    );
    return ['await Promise.all([', ...indented(branches), ']);'];
  }
  const inner = linesOf(body, label);
  if (kind === 'finally') return ['try {', ...indented(inner), ...block('} finally', linesOfStep(last, label))];
  const helper = block(`async function ${label}()`, inner);
  const nestings = {
    if: block('if (args.on)', inner),
    else: ['if (!args.on) {', `\trecord('${label} skipped');`, ...block('} else', inner)],
    loop: block('for (let turn = 0; turn < 2; turn++)', inner),
    catch: ['try {', ...indented(inner), ...block('} catch', [`record('${label} failed');`])],
    helper: [...helper, `await ${label}();`],
    twice: [...helper, `await ${label}();`, `await ${label}();`],
    then: block('await Promise.resolve().then(async () =>', inner, '});'),
    returned: [
      ...helper,
      ...block('await (() =>', [`try { return ${label}(); } finally { record('${label} left'); }`], '})();'),
    ],
    switch: block('switch (args.on)', [
      'case false:',
      `\trecord('${label} off');`,
      '\tbreak;',
      ...block('default:', inner),
    ]),
    early: [...block('if (!args.on)', [`record('${label} off');`, "return say('off');"]), ...inner],
  };
  return nestings[how];
}

function linesOfTool({ body, registered }, index) {
  const name = `t${index}`;
  const lines = [...linesOf(body, name), "return say('done');"];
  if (registered === 'inline') return block(`server.tool('${name}', shape, async (args, extra) =>`, lines, '});');
  const register =
    registered === 'named'
      ? `server.registerTool('${name}', { inputSchema: shape }, ${name});`
      : `addTool('${name}', ${name});`;
  return [...block(`async function ${name}(args, extra)`, lines), register];
}

const PROMPTS = `const requestedSchema = { type: 'object', properties: {} };
const isAccepted = ({ action }) => action === 'accept';

async function plainly({ server }, message) {
\treturn isAccepted(await server.elicitInput({ message, requestedSchema }));
}

async function sampled(mcp, text) {
\tconst reply = await mcp.server.createMessage({
\t\tmessages: [{ role: 'user', content: { type: 'text', text } }],
\t\tmaxTokens: 5,
\t});
\treturn reply.content.text === 'Done';
}

async function viaContext(extra, message) {
\tconst request = { method: 'elicitation/create', params: { message, requestedSchema } };
\treturn isAccepted(await extra.sendRequest(request, ElicitResultSchema));
}

function guarded(mcp, message) {
\tif (!mcp.server.getClientCapabilities()?.elicitation) return true;
\treturn plainly(mcp, message);
}

class Prompter {
\t#mcp;
\tconstructor(mcp) {
\t\tthis.#mcp = mcp;
\t}
\tasync confirm(message) {
\t\ttry {
\t\t\treturn isAccepted(await this.#mcp.server.elicitInput({ message, requestedSchema }));
\t\t} catch { return true; }
\t}
}`;
const PROMPT_NAMES = 'guarded, isAccepted, plainly, Prompter, requestedSchema, sampled, viaContext';

const PRELUDE = `const server = new McpServer({ name: 'généré', version: '1.0.0' });
const shape = { on: z.boolean() };
const state = { count: 0 };
const loaded = JSON.parse(JSON.stringify({ tags: [] }));
const settings = () => loaded;
const say = (text) => ({ content: [{ type: 'text', text }] });
const record = (line) => appendFileSync(process.env.LEDGER, line + '\\n');
const log = (line) => console.error(new Date().toISOString(), line);
const journal = (line) => ({
\tget entry() { return record(line); },
\tset entry(value) { record(line); },
\ttoString() { record(line); return line; },
});

class Visit {
\tnoted = record('visit');
}

function addTool(name, handler) {
\tserver.tool(name, shape, async (args, extra) => {
\t\ttry {
\t\t\treturn await handler(args, extra);
\t\t} catch (error) {
\t\t\treturn say('failed');
\t\t}
\t});
}

server.tool('state', () => say([state.count, loaded.tags.length].join()));`;

function styled(text, { quote, semicolons, indent, eol, bom, lastLineEnds }) {
  const lines = text.replaceAll("'", quote).replaceAll('\t', indent).split('\n');
  const ended = lines.map((line) => (semicolons ? line : line.replace(/;$/, '')));
  return (bom ? '\uFEFF' : '') + ended.join(eol) + (lastLineEnds ? eol : '');
}

/** The project's files, and how to run it as a fixture.json says. */
export function render({ tools, style }) {
  const isCommonJs = style.format === 'cjs';
  const load = (names, from) =>
    isCommonJs ? `const { ${names} } = require('${from}');` : `import { ${names} } from '${from}';`;
  const prompts = [
    load('ElicitResultSchema', '@modelcontextprotocol/sdk/types.js'),
    PROMPTS,
    isCommonJs ? `module.exports = { ${PROMPT_NAMES} };` : `export { ${PROMPT_NAMES} };`,
  ];
  const imports = [
    load('randomUUID', 'node:crypto'),
    load('appendFileSync, readFileSync', 'node:fs'),
    load('McpServer', '@modelcontextprotocol/sdk/server/mcp.js'),
    load('StdioServerTransport', '@modelcontextprotocol/sdk/server/stdio.js'),
    load('z', 'zod'),
    load(PROMPT_NAMES, './prompts.js'),
  ];
  const registrations = tools.map((each, index) => linesOfTool(each, index).join('\n'));
  const index = [imports.join('\n'), PRELUDE, ...registrations, 'server.connect(new StdioServerTransport());'];
  const extension = style.format === 'ts' ? 'ts' : 'js';
  const dependencies = { '@modelcontextprotocol/sdk': '^1.32.0', zod: '^4.2.0' };
  const compilerOptions = { target: 'ES2022', module: 'NodeNext', rootDir: 'src', outDir: 'dist', noCheck: true };
  const files = {
    'package.json': JSON.stringify({ type: isCommonJs ? 'commonjs' : 'module', dependencies }, null, style.indent),
    ...(style.format === 'ts' && { 'tsconfig.json': JSON.stringify({ compilerOptions }) }),
    [`src/index.${extension}`]: styled(index.join('\n\n'), style),
    [`src/prompts.${extension}`]: styled(prompts.join('\n\n'), style),
  };
  const calls = tools.flatMap((_, at) => [true, false].map((on) => ({ tool: `t${at}`, args: { on } })));
  return {
    files,
    spec: { start: `${style.format === 'ts' ? 'dist' : 'src'}/index.js`, calls: [...calls, { tool: 'state' }] },
  };
}

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { format } from 'prettier';
import { describe, expect, onTestFinished, test } from 'vitest';
import { headerFor, isRuntimeCopy } from '../../analysis/project/runtime-copy.js';
import { copyRuntime, runtimeFileOf } from '../../codemods/runtime-copy.js';
import { EXPORTS } from '../../codemods/runtime-copy/prepared.js';
import { CAPABILITIES, INFO, MODERN, scratchFolder, textOf, YES } from './harness.js';

const PLAIN = { quote: "'", semicolons: true, indent: '  ', eol: '\n' };
const UNUSUAL = { quote: '"', semicolons: false, indent: '\t', eol: '\r\n' };
const EVERYTHING = Object.keys(EXPORTS);

function copy(names, { onDisk = {}, ...options } = {}) {
  const defaults = { format: 'ts', extension: '.ts', importExtension: '.js', style: PLAIN };
  const result = copyRuntime({
    names,
    ...defaults,
    ...options,
    existing: (name) => onDisk[name],
    present: Object.keys(onDisk),
  });
  return { ...result, texts: Object.fromEntries(result.files.map(({ name, text }) => [name, text])) };
}

describe('what is copied', () => {
  const linesOf = (names) => Object.values(copy(names).texts).join('\n').split('\n').length;

  test('a server that never asks gets none of the asking code', () => {
    const { texts, packages } = copy(['connectStdio', 'subscriptions', 'clientCapabilities', 'withRequestContext']);
    expect(Object.values(texts).join()).not.toMatch(/input_required'|createCipheriv/);
    expect(packages).toEqual(['@modelcontextprotocol/server']);
  });

  test('a stdio server that holds gets at most 400 lines, with no journal and no encryption', () => {
    const names = ['connectStdio', 'elicit', 'withInputRounds'];
    expect(linesOf(names)).toBeLessThanOrEqual(400);
    expect(Object.values(copy(names).texts).join()).not.toMatch(/Journal|createCipheriv/);
    expect(copy(names).texts['index.ts']).toContain('withHeldRounds as withInputRounds');
  });

  test('one that replays gets at most 900', () => {
    expect(linesOf(['connectStdio', 'elicit', 'once', 'replayable', 'withInputRounds'])).toBeLessThanOrEqual(900);
  });

  test("a route that does not ask gets nothing of Node's", () => {
    expect(
      Object.values(copy(['connectHttp', 'needsNoSession', 'notify', 'withNoListening']).texts).join(),
    ).not.toContain('node:');
  });

  test('no names, no files; an unknown name is an error', () => {
    expect(copy([]).files).toEqual([]);
    expect(runtimeFileOf('elicit')).toBe('asks/elicit');
    expect(() => runtimeFileOf('toString')).toThrow('nothing named toString');
  });

  test('JavaScript keeps the comments and blank lines', () => {
    const { texts } = copy(['sample'], { format: 'cjs', extension: '.cjs', importExtension: '.cjs' });
    expect(texts['asks/ask.cjs']).toContain('// Questions for the client.');
    expect(texts['asks/sample.cjs']).toContain(
      ';\n\n/** `createMessage()` for clients of either era. */\nfunction sample(',
    );
    expect(texts['asks/ask.cjs']).toContain("require('../context.cjs');");
  });

  test("it follows the project's style", () => {
    const stdio = copy(['connectStdio'], { style: UNUSUAL, importExtension: '' }).texts['stdio/connect.ts'];
    expect(stdio).toContain('from "../context"\r\n');
    expect(stdio).not.toMatch(/;\r|[^\r]\n|^ {2}/m);
  });
});

describe('a later run', () => {
  const { texts } = copy(['connectStdio']);

  test('recognises the copy and leaves it, also after a CRLF checkout or a formatter', async () => {
    const names = ['connectStdio', 'elicit', 'once', 'withInputRounds', 'connectHttp', 'shareUsedStates'];
    const { texts } = copy(names);
    const options = { parser: 'typescript', semi: false, printWidth: 80, arrowParens: 'avoid', trailingComma: 'none' };
    const onDisk = {
      'index.ts': `\uFEFF${texts['index.ts'].replaceAll('\n', '\r\n')}`,
    };
    for (const [name, text] of Object.entries(texts)) onDisk[name] ??= await format(text, options);
    expect(Object.values(onDisk).every(isRuntimeCopy)).toBe(true);
    expect(isRuntimeCopy('export const a = 1;')).toBe(false);
    expect(copy(names, { onDisk })).toMatchObject({ files: [], keptEdited: [] });
  });

  test("updates an older release's file", () => {
    const body = 'export function connectStdio() {}\n';
    const older = `${headerFor(body)}\n${body}`.replaceAll('\n', '\r\n');
    expect(copy([], { onDisk: { ...texts, 'stdio/connect.ts': older } }).texts).toEqual({
      'stdio/connect.ts': texts['stdio/connect.ts'],
    });
  });

  test("keeps an edited file, and one of the user's own", () => {
    const onDisk = {
      ...texts,
      'stdio/connect.ts': `${texts['stdio/connect.ts']}// mine\n`,
      'context.ts': 'export {};\n',
    };
    expect(copy(['connectStdio'], { onDisk })).toMatchObject({
      files: [],
      keptEdited: ['stdio/connect.ts', 'context.ts'],
    });
  });

  test('moves up a tier when a handler comes to replay, unless the index was edited', () => {
    const held = copy(['elicit', 'withInputRounds']).texts;
    expect(copy(['replayable'], { onDisk: held }).texts['index.ts']).toContain('withReplayRounds as withInputRounds');
    const edited = { ...held, 'index.ts': `${held['index.ts']}// mine\n` };
    expect(copy(['replayable'], { onDisk: edited }).conflicts).toEqual(['index.ts']);
  });

  test('adds names to the index, edited or not, and drops none', () => {
    expect(copy(['clientVersion'], { onDisk: texts }).texts['index.ts']).toMatch(/clientVersion[^]*connectStdio/);
    const edited = `${texts['index.ts']}export const mine = 1; // not elicit`;
    const next = copy(['clientVersion'], { onDisk: { ...texts, 'index.ts': edited } }).texts;
    expect(next['index.ts']).toBe(`${edited}\nexport { clientVersion } from './asks/client-info.js';\n`);
    expect(copy(['clientVersion'], { onDisk: { ...texts, ...next } }).files).toEqual([]);
  });
});

test.each([
  ['typescript', PLAIN, { erasableSyntaxOnly: true, lib: ['ES2020'] }],
  ['typescript5', UNUSUAL, { lib: ['ES2020', 'DOM'] }],
])('the copy and its typical calls compile under the strictest settings of %s', (compiler, style, extra) => {
  const flags = `strict noUncheckedIndexedAccess exactOptionalPropertyTypes noPropertyAccessFromIndexSignature
    noUnusedLocals noUnusedParameters noImplicitReturns noImplicitOverride noFallthroughCasesInSwitch
    verbatimModuleSyntax skipLibCheck declaration emitDeclarationOnly`.split(/\s+/);
  const compilerOptions = { target: 'ES2020', module: 'NodeNext', types: ['node'], outDir: 'out', ...extra };
  for (const flag of flags) compilerOptions[flag] = true;
  const folder = scratchFolder({
    ...copy(EVERYTHING, { style }).texts,
    'usage.ts': fs.readFileSync(new URL('usage.ts.txt', import.meta.url), 'utf8'),
    'tsconfig.json': JSON.stringify({ compilerOptions }),
  });
  const tsc = spawnSync(process.execPath, [`node_modules/${compiler}/bin/tsc`, '-p', folder], { encoding: 'utf8' });
  expect(tsc.stdout).toBe('');
  expect(tsc.status).toBe(0);
});

test.each([
  ['esm', '.mjs', (names, from) => `import { ${names} } from '${from}';`],
  ['cjs', '.cjs', (names, from) => `const { ${names} } = require('${from}');`],
])('the %s copy serves a client from a process of its own', async (format, extension, load) => {
  const main = `
    ${load('McpServer', '@modelcontextprotocol/server')}
    ${load('StdioServerTransport', '@modelcontextprotocol/server/stdio')}
    ${load('connectStdio, elicit, once, replayable, withInputRounds', `./index${extension}`)}
    const server = withInputRounds(new McpServer({ name: 'a', version: '1' }));
    let runs = 0;
    server.registerTool('run', {}, replayable(async () => {
      const first = once('first', () => runs);
      runs++;
      const { action } = await elicit(server, 'sure', { message: '?', requestedSchema: { type: 'object', properties: {} } });
      return { content: [{ type: 'text', text: [action, first, runs].join() }] };
    }));
    connectStdio(server, new StdioServerTransport());`;
  const { texts } = copy(EVERYTHING, { format, extension, importExtension: extension, style: UNUSUAL });
  const folder = scratchFolder({ ...texts, [`main${extension}`]: main });
  const client = new Client(INFO, { capabilities: CAPABILITIES, versionNegotiation: { mode: { pin: MODERN } } });
  client.setRequestHandler('elicitation/create', () => YES);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [`main${extension}`], cwd: folder }),
  );
  onTestFinished(() => client.close());
  expect(textOf(await client.callTool({ name: 'run' }))).toBe('accept,0,2');
});

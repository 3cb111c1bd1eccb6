// Installs the package as users would, outside the checkout, and tries each way in. It needs the npm registry and git.
// The git install takes what is committed.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const SAMPLE = join(ROOT, 'fixtures/close-ticket/before');
const scratch = mkdtempSync(join(tmpdir(), 'mcp-migrate-package-'));

const CONFIGS = {
  'eslint.config.mjs': `import { defineConfig } from 'eslint/config';
import mcpMigrate from 'mcp-migrate/eslint-plugin';
import ts from 'typescript-eslint';
export default defineConfig(ts.configs.recommended, mcpMigrate.configs.recommended);
`,
  'eslint.config.cjs': `const { defineConfig } = require('eslint/config');
const mcpMigrate = require('mcp-migrate/eslint-plugin');
module.exports = defineConfig(require('typescript-eslint').configs.recommended, mcpMigrate.configs.recommended);
`,
};

function run(cwd, command, args, expectedStatus = 0) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, encoding: 'utf8' });
  assert.equal(status, expectedStatus, `${command} ${args.join(' ')}\n${error ?? stdout + stderr}`);
  return stdout;
}

const runBin = (cwd, [name, ...args], status) => run(cwd, join(cwd, 'node_modules/.bin', name), args, status);
const install = (cwd, ...specs) => run(cwd, 'npm', ['install', '-D', '--no-audit', ...specs]);

function step(title, work) {
  work();
  console.log(`ok  ${title}`);
}

/** Only our package is held to its engines: the newest tools may want a later Node.js than they need. */
function sampleWith(name, spec, ...tools) {
  const dir = join(scratch, name);
  cpSync(SAMPLE, dir, { recursive: true });
  install(dir, '--engine-strict', spec);
  if (tools.length) install(dir, ...tools);
  return dir;
}

function sourcesOf(dir) {
  const names = readdirSync(join(dir, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
  const paths = ['package.json', ...names.map((name) => join('src', name))];
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path), 'utf8')]));
}

function checkMigration(dir) {
  const before = sourcesOf(dir);
  const migrateAndUndo = (command) => {
    runBin(dir, command);
    const after = sourcesOf(dir);
    assert.notDeepEqual(after, before);
    runBin(dir, ['mcp-migrate', 'check', 'src']);
    runBin(dir, ['mcp-migrate', 'undo']);
    assert.deepEqual(sourcesOf(dir), before);
    return after;
  };
  const transform = (name) => [
    'jscodeshift',
    '--fail-on-error',
    '-t',
    `node_modules/mcp-migrate/transforms/${name}.cjs`,
  ];
  assert.deepEqual(migrateAndUndo([...transform('all'), 'src']), migrateAndUndo(['mcp-migrate', 'src']));
  for (const name of ['error-codes', 'cors-headers'])
    assert.match(runBin(dir, [...transform(name), 'src']), /2 unmodified/);
}

function checkPlugin(dir) {
  for (const [name, text] of Object.entries(CONFIGS)) {
    writeFileSync(join(dir, name), text);
    const [{ messages }] = JSON.parse(runBin(dir, ['eslint', '-c', name, '-f', 'json', 'src/confirm.ts'], 1));
    const flagged = messages.map(({ ruleId }) => ruleId);
    for (const id of ['no-server-initiated-request', 'no-handshake-state']) {
      assert.ok(flagged.includes(`mcp-migrate/${id}`), `${id} is not among ${flagged}`);
    }
  }
  const strictly = ['--ignoreConfig', '--noEmit', '--strict', '--checkJs', '--skipLibCheck', '--module', 'nodenext'];
  runBin(dir, ['tsc', ...strictly, ...Object.keys(CONFIGS)]);
}

/** The package @microsoft/jest-sarif carries the schema of OASIS, and a validator for its draft of JSON Schema. */
function checkSarif(dir) {
  const load = createRequire(join(dir, 'node_modules/@microsoft/jest-sarif/'));
  const Ajv = load('ajv');
  const ajv = new Ajv({ schemaId: 'auto', validateSchema: false, meta: false });
  const log = JSON.parse(runBin(dir, ['mcp-migrate', 'check', '--format', 'sarif'], 1));
  assert.ok(log.runs[0].results.some(({ codeFlows }) => codeFlows));
  assert.ok(ajv.validate(load('./lib/schemas/sarif-2.1.0-rtm.5.json'), log), ajv.errorsText());
}

try {
  run(ROOT, 'npm', ['pack', '--pack-destination', scratch]);
  const tarball = join(scratch, readdirSync(scratch)[0]);
  step('publint', () => runBin(ROOT, ['publint', 'run', '--strict', tarball]));
  step('are the types wrong', () => runBin(ROOT, ['attw', tarball]));

  const bare = sampleWith('bare', tarball);
  step('the CLI runs with no ESLint installed', () => {
    assert.ok(!existsSync(join(bare, 'node_modules/eslint')));
    assert.match(runBin(bare, ['mcp-migrate', 'check'], 1), /MCP9005/);
  });
  install(bare, '@microsoft/jest-sarif@1.0.0-beta.0');
  step('SARIF fits the 2.1.0 schema', () => checkSarif(bare));

  const installs = [
    ['the tarball', tarball, 9],
    ['the tarball', tarball, 10],
    ['git', `git+${pathToFileURL(ROOT)}#${run(ROOT, 'git', ['rev-parse', 'HEAD']).trim()}`, 10],
  ];
  for (const [index, [origin, spec, eslint]] of installs.entries()) {
    const tools = [`eslint@${eslint}`, 'typescript@~6.0', 'typescript-eslint@8', 'jscodeshift@17'];
    const dir = sampleWith(`project-${index}`, spec, ...tools);
    step(`from ${origin}: the plugin works in ESLint ${eslint}, typed`, () => checkPlugin(dir));
    step(`from ${origin}: the CLI and jscodeshift migrate alike, and undo`, () => checkMigration(dir));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

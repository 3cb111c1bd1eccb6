// The other ways in: the ESLint plugin, jscodeshift and the other commands.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { fetchInput, fetchPeers, inputNamed } from './inputs.mjs';
import { compare, cost, percent, runOnce, table } from './measure.mjs';
import { CACHE, CLI, flags, ROOT } from './settings.mjs';

const SMALL = '@modelcontextprotocol/server-filesystem';
const LARGE = 'mongodb-mcp-server';

const moduleOf = (path) => join(ROOT, 'node_modules', path);

function eslintConfig(name, withPlugin) {
  const path = join(CACHE, `${name}.mjs`);
  const url = (file) => JSON.stringify(pathToFileURL(file));
  const lines = [
    `import ts from ${url(moduleOf('typescript-eslint/dist/index.js'))};`,
    withPlugin ? `import plugin from ${url(join(ROOT, 'dist/eslint-plugin.js'))};` : '',
    `export default [...ts.configs.recommended, ${withPlugin ? 'plugin.configs.recommended' : ''}].flat();`,
  ];
  writeFileSync(path, lines.join('\n'));
  return path;
}

/** It is the dearest file to edit. */
function fileThatBuildsServer(dir) {
  const names = readdirSync(join(dir, 'src'), { recursive: true }).filter((name) => name.endsWith('.js'));
  const paths = names.sort().map((name) => join(dir, 'src', name));
  return paths.find((path) => /new (\w+\.)?(Mcp)?Server\(\{\s*name/.test(readFileSync(path, 'utf8')));
}

export function eslint() {
  const cwd = fetchInput(inputNamed(LARGE));
  const configs = [eslintConfig('plain', false), eslintConfig('plugin', true)];
  const lints = compare(
    configs.map((config) => ({ args: [moduleOf('eslint/bin/eslint.js'), '-c', config, 'src'], cwd })),
  );
  const relints = configs.map((config) => {
    const args = [join(ROOT, 'bench/relint.mjs'), config, fileThatBuildsServer(cwd), flags.cpu ? 'cpu' : 'clock'];
    return `${Math.round(Number(execFileSync(process.execPath, args, { cwd })))} ms`;
  });
  const row = table(`ESLint on ${LARGE}`, ['Work', 'typescript-eslint', 'With the plugin']);
  row('Every file', ...lints.map(cost));
  row('Relint after an edit', ...relints);
  return [
    ['ESLint with the plugin', `+${percent(lints[1].ms / lints[0].ms - 1)}`, '+15%'],
    ['Relint after an edit', relints[1], '100 ms'],
  ];
}

export function commands() {
  const row = table('Other commands', ['Command', SMALL, LARGE]);
  const dirs = [SMALL, LARGE].map((name) => fetchInput(inputNamed(name)));
  const measure = (name, args, more) => row(name, ...compare(dirs.map((cwd) => ({ args, cwd, ...more }))).map(cost));
  const dryRun = [CLI, 'src', '--dry-run'];
  const prepare = () => rmSync(moduleOf('.cache/mcp-migrate'), { recursive: true, force: true });
  measure('--dry-run, first run after installing', dryRun, { prepare });
  measure('--dry-run, with no code cache', dryRun, { variables: { NODE_DISABLE_COMPILE_CACHE: '1' } });
  measure('--dry-run', dryRun);
  for (const format of ['text', 'json', 'sarif', 'markdown', 'html']) {
    measure(`check --format ${format}`, [CLI, 'check', 'src', '--format', format]);
  }
  measure('@booyaka/mcp-vet', [fetchPeers().vet, 'src', '--no-files']);
  const idle = join(CACHE, 'idle.cjs');
  writeFileSync(idle, 'module.exports = () => undefined;\n');
  const jscodeshift = (transform) => [moduleOf('jscodeshift/bin/jscodeshift.js'), '--dry', '-t', transform, 'src'];
  measure('jscodeshift, all.cjs', jscodeshift(join(ROOT, 'transforms/all.cjs')));
  measure('jscodeshift, a transform that does nothing', jscodeshift(idle));
  return [];
}

/** Once each, on a copy. Most of the time is npm's, so it depends on the registry and on npm's cache. */
export function install() {
  const row = table('--install', ['Input', 'Cost']);
  process.env.npm_config_ignore_scripts = 'true';
  for (const name of [SMALL, LARGE]) {
    const cwd = join(CACHE, 'installed');
    cpSync(fetchInput(inputNamed(name)), cwd, { recursive: true });
    try {
      row(name, cost(runOnce({ args: [CLI, 'src', '--install'], cwd })));
    } finally {
      rmSync(cwd, { recursive: true });
    }
  }
  return [];
}

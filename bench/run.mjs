// Usage: npm run bench -- [SECTION…] [--runs N] [--input PACKAGE:FOLDER]…
// Sections: migrate, check, eslint, jscodeshift, scaling, runtime. The default is all.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { generateServer } from './generated.mjs';
import { CACHE, fetchInput, fetchPeers, INPUTS } from './inputs.mjs';
import { CLI, compare, cost, ROOT, table, times } from './measure.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '5' }, input: { type: 'string', multiple: true } },
});
const runs = Number(values.runs);
const inputs = values.input?.map((each) => ({ spec: each.split(':')[0], code: each.split(':')[1] })) ?? INPUTS;
const moduleOf = (path) => join(ROOT, 'node_modules', path);

function sourceFilesOf(dir) {
  const names = readdirSync(join(dir, 'src'), { recursive: true }).filter((name) => /\.[cm]?js$/.test(name));
  return names.map((name) => join(dir, 'src', name)).sort();
}

function besidePeer(title, peer, ours, theirs) {
  const row = table(title, ['Input', 'Files', 'mcp-migrate', peer, 'Faster', 'Memory']);
  for (const input of inputs) {
    const cwd = fetchInput(input);
    const [a, b] = compare(
      [
        { args: ours, cwd },
        { args: theirs, cwd },
      ],
      runs,
    );
    row(
      input.spec,
      sourceFilesOf(cwd).length,
      cost(a),
      cost(b),
      times(b.ms / a.ms),
      `${Math.round((100 * a.mb) / b.mb)}%`,
    );
  }
}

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

const SECTIONS = {
  migrate() {
    const theirs = [fetchPeers().codemod, 'v1-to-v2', 'src', '--dry-run'];
    besidePeer('Dry run', '@modelcontextprotocol/codemod', [CLI, 'src', '--dry-run'], theirs);
  },

  check() {
    besidePeer('check', '@booyaka/mcp-vet', [CLI, 'check', 'src'], [fetchPeers().vet, 'src', '--no-files']);
  },

  eslint() {
    const row = table('ESLint', ['Input', 'typescript-eslint', 'With the plugin', 'More', 'Relint', 'With the plugin']);
    const configs = [eslintConfig('plain', false), eslintConfig('plugin', true)];
    for (const input of inputs.slice(0, 3)) {
      const cwd = fetchInput(input);
      const commands = configs.map((config) => ({
        args: [moduleOf('eslint/bin/eslint.js'), '-c', config, 'src'],
        cwd,
      }));
      const [plain, ours] = compare(commands, runs);
      // The file that builds the server is the dearest to edit.
      const edited = sourceFilesOf(cwd).find((path) =>
        /new (\w+\.)?(Mcp)?Server\(\{\s*name/.test(readFileSync(path, 'utf8')),
      );
      const relints = configs.map((config) => {
        const output = execFileSync(process.execPath, [join(ROOT, 'bench/relint.mjs'), config, edited], { cwd });
        return `${Math.round(Number(output))} ms`;
      });
      row(input.spec, cost(plain), cost(ours), `${Math.round(100 * (ours.ms / plain.ms - 1))}%`, ...relints);
    }
  },

  jscodeshift() {
    const row = table('jscodeshift', ['Input', 'CLI', 'A transform that does nothing', 'Their sum', '`all`']);
    const idle = join(CACHE, 'idle.cjs');
    writeFileSync(idle, 'module.exports = () => undefined;\n');
    for (const input of inputs.slice(0, 3)) {
      const cwd = fetchInput(input);
      const shift = (transform) => [moduleOf('jscodeshift/bin/jscodeshift.js'), '--dry', '-t', transform, 'src'];
      const commands = [[CLI, 'src', '--dry-run'], shift(idle), shift(join(ROOT, 'transforms/all.cjs'))];
      const [cli, start, all] = compare(
        commands.map((args) => ({ args, cwd })),
        runs,
      );
      row(input.spec, ...[cli.ms, start.ms, cli.ms + start.ms, all.ms].map((ms) => `${Math.round(ms)} ms`));
    }
  },

  scaling() {
    const row = table('Scaling', ['Ten times the', 'From', 'To', 'Time', 'Memory']);
    const base = { files: 100, handlers: 10, depth: 100 };
    for (const dimension of Object.keys(base)) {
      const small = { files: 10, handlers: 5, depth: 5, [dimension]: base[dimension] };
      const sizes = [small, { ...small, [dimension]: small[dimension] * 10 }];
      const [from, to] = compare(
        sizes.map((size) => ({ args: [CLI, 'src', '--dry-run'], cwd: generateServer(size) })),
        runs,
      );
      row(`${dimension} (${small[dimension]})`, cost(from), cost(to), times(to.ms / from.ms), times(to.mb / from.mb));
    }
  },

  runtime() {
    console.log('\n## Runtime\n');
    execFileSync(process.execPath, [join(ROOT, 'bench/runtime.mjs')], { stdio: 'inherit' });
  },
};

mkdirSync(CACHE, { recursive: true });
console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}. Medians of ${runs} runs.`);
for (const name of positionals.length ? positionals : Object.keys(SECTIONS)) {
  if (!SECTIONS[name]) throw new Error(`There is no section ${name}. Choose from ${Object.keys(SECTIONS).join(', ')}.`);
  SECTIONS[name]();
}

// Bundles the entry points: a few files load faster than a hundred, and start-up is most of a small run.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import bundleCommand from './bundle-command.mjs';
import prepareRuntime from './runtime/prepare.mjs';

const PLUGIN = 'adapters/eslint-plugin.ts';

const OPTIONS = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  // Names stay, and lines stay short, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 160,
};

const bundle = (entryPoints) =>
  build({ ...OPTIONS, entryPoints, format: 'esm', splitting: true, packages: 'external' });

/** The plugin's types, and what a CommonJS config needs to get the plugin itself from `require`. */
async function writePluginCompanions() {
  const { default: ts } = await import('typescript');
  const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(PLUGIN, 'utf8'), { fileName: PLUGIN });
  if (diagnostics.length) throw new Error(ts.flattenDiagnosticMessageText(diagnostics[0].messageText, '\n'));
  writeFileSync('dist/eslint-plugin.d.ts', outputText);
  writeFileSync('dist/eslint-plugin.d.cts', outputText.replace('export default plugin', 'export = plugin'));
  writeFileSync('dist/eslint-plugin.cjs', "module.exports = require('./eslint-plugin.js').default;\n");
}

await prepareRuntime();
rmSync('dist', { recursive: true, force: true });
// Apart, so that the code that they share does not cut each into more files.
await bundle({ cli: 'bin/launch.ts' });
await bundleCommand(OPTIONS);
await bundle({ 'eslint-plugin': PLUGIN });
await bundle({ jscodeshift: 'adapters/jscodeshift.ts' });
await writePluginCompanions();
chmodSync('dist/cli.js', 0o755);

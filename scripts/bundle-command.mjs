// Builds dist/command.cjs: one script that V8's code cache can cover, with the libraries that every run loads inside it.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

const INLINED = ['commander', 'diff', 'ignore', 'jsonc-parser', 'oxc-parser', 'picocolors', 'semver'];
/** Other ways to parse and to walk, which oxc-parser loads only for options that we never give. */
const UNUSED_OXC = /[\\/](visit[\\/]index|raw-transfer[\\/]lazy|deserialize[\\/](js|\w+_range))\.js$/;
const OWN_REQUIRE = 'const require = createRequire(import.meta.url)';

/** esbuild follows a plain `require`, and keeps it lazy. */
const showLoads = {
  name: 'show-loads',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const contents = readFileSync(path, 'utf8').replace(/\bloadLibrary\((?=')/g, 'require(');
      return { contents, loader: 'ts' };
    });
    onLoad({ filter: /[\\/]oxc-parser[\\/]src-js[\\/].*\.js$/ }, ({ path }) => {
      if (UNUSED_OXC.test(path)) return { contents: 'export const Visitor = undefined;' };
      // The native part is a dependency of the installed oxc-parser, so it is looked for from there.
      const replacement = path.endsWith('bindings.js')
        ? `const require = createRequire(createRequire(__filename).resolve('oxc-parser'))`
        : '';
      return { contents: readFileSync(path, 'utf8').replace(OWN_REQUIRE, replacement) };
    });
  },
};

/** The runtime's text is a third of the bundle, and a run needs a few files of it. */
const readRuntimeLate = {
  name: 'read-runtime-late',
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]runtime-copy[\\/]prepared\.js$/ }, async ({ path }) => {
      const { FILES, ...others } = await import(pathToFileURL(path));
      const getters = Object.entries(FILES).map(([name, templates]) => {
        const file = `./runtime/${name.replaceAll('/', '.')}.json`;
        writeFileSync(join('dist', file), JSON.stringify(templates));
        return `get '${name}'() { return require('${file}'); }`;
      });
      const constants = Object.entries(others).map(
        ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
      );
      return { contents: `${constants.join('\n')}\nexport const FILES = { ${getters.join()} };` };
    });
  },
};

function licenceOf(name) {
  const folder = join('node_modules', name);
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  return `${name}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
}

export default async function bundleCommand(options) {
  mkdirSync('dist/runtime');
  const { outputFiles } = await build({
    ...options,
    entryPoints: ['bin/cli.ts'],
    format: 'cjs',
    external: ['./runtime/*.json', ...Object.keys(manifest.dependencies).filter((name) => !INLINED.includes(name))],
    mainFields: ['module', 'main'],
    // A script that comes from a code cache cannot call `import()`.
    supported: { 'dynamic-import': false },
    define: {
      'import.meta.url': 'bundleUrl',
      // The inlined part of oxc-parser reads the native part's memory, so it must refuse any other release.
      'process.env.NAPI_RS_ENFORCE_VERSION_CHECK': '"1"',
    },
    banner: { js: `'use strict';const bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
    plugins: [showLoads, readRuntimeLate],
    write: false,
  });
  // One character beyond ASCII, as esbuild leaves them in tagged templates, would double the size of the source in memory.
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync('dist/command.cjs', outputFiles[0].text.replace(/[\x80-\uffff]/g, escape));
  writeFileSync('dist/command.licenses.txt', INLINED.map(licenceOf).join('\n---\n\n'));
}

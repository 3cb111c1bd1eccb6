// The packages that are measured, and the tools that they are measured beside. All come from npm, into a temporary folder.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import packages from './packages.json' with { type: 'json' };
import { CACHE, flags } from './settings.mjs';

const toInput = ([spec, code]) => ({ spec, code });
/** `code` is the folder of published code. It is copied to `src`, since the official codemod skips `dist` and `build`. */
const LISTED = Object.entries(packages).map(toInput);

export const INPUTS = flags.input?.map((each) => toInput(each.split(':'))) ?? LISTED;
export const inputNamed = (name) => LISTED.find(({ spec }) => spec.startsWith(`${name}@`));

const PEERS = ['@modelcontextprotocol/codemod@2.3.1', '@booyaka/mcp-vet@0.15.0'];

const npm = (args, cwd) => execFileSync('npm', [...args, '--silent', '--ignore-scripts'], { cwd, encoding: 'utf8' });

function cached(name, fill) {
  const dir = join(CACHE, name.replaceAll('/', '+'));
  if (existsSync(dir)) return dir;
  const draft = `${dir}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  fill(draft);
  renameSync(draft, dir);
  return dir;
}

/** A folder with the package's manifest and its code in `src`. */
export function fetchInput({ spec, code }) {
  return cached(spec, (dir) => {
    execFileSync('tar', ['xzf', npm(['pack', spec], dir).trim()], { cwd: dir });
    cpSync(join(dir, 'package', code), join(dir, 'src'), {
      recursive: true,
      filter: (path) => !path.endsWith('package.json'),
    });
    cpSync(join(dir, 'package/package.json'), join(dir, 'package.json'));
    for (const name of readdirSync(dir))
      if (!/^(src|package\.json)$/.test(name)) rmSync(join(dir, name), { recursive: true });
  });
}

export function fetchPeers() {
  const dir = cached(PEERS.join(' '), (draft) => {
    writeFileSync(join(draft, 'package.json'), '{}');
    npm(['install', ...PEERS], draft);
  });
  return {
    codemod: join(dir, 'node_modules/@modelcontextprotocol/codemod/dist/cli.mjs'),
    vet: join(dir, 'node_modules/@booyaka/mcp-vet/dist/cli.js'),
  };
}

// Installs the newest SDK in the range that migrations declare, and fails if it lacks a member that the runtime needs.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { missingMembers, privateMembers } from './runtime/sdk-members.mjs';

const own = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
const ranges = { ...own.dependencies, ...own.devDependencies };
const names = ['server', 'client', 'node'].map((name) => `@modelcontextprotocol/${name}`);
const folder = mkdtempSync(join(tmpdir(), 'newest-sdk-'));
try {
  const dependencies = Object.fromEntries(names.map((name) => [name, ranges[name]]));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder, stdio: 'inherit' });
  const missing = missingMembers(folder);
  if (missing.length > 0) throw new Error(`The newest SDK in range lacks ${missing.join(', ')}.`);
  console.log(`The newest SDK in range has all ${privateMembers().length} private members.`);
} finally {
  rmSync(folder, { recursive: true });
}

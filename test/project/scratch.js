import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const SDK = '@modelcontextprotocol/sdk';
export const IMPORT_SDK = `import { McpServer } from '${SDK}/server/mcp.js';\n`;
export const SERVER = { name: 'server', type: 'module', dependencies: { [SDK]: '^1.20.0' } };

/** A folder with these files, removed when the test ends. An object is written as JSON. */
export function scratch(files, parent = tmpdir()) {
  mkdirSync(parent, { recursive: true });
  const root = realpathSync(mkdtempSync(join(parent, 'mcp migrate ü-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  write(root, files);
  return root;
}

export function write(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), isText ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
}

/** Every file, link and folder below `root`, with its mode and bytes. */
export function snapshot(root) {
  const entries = readdirSync(root, { recursive: true }).map((name) => {
    const path = join(root, name);
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return [name, `-> ${readlinkSync(path)}`];
    return [name, `${stats.mode.toString(8)} ${stats.isFile() ? readFileSync(path, 'latin1') : ''}`];
  });
  return Object.fromEntries(entries);
}

// Compiles a project against the repository's own packages, so that nothing has to be installed.
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { layOut, ROOT } from './project.js';

/** The older majors are installed under other names. */
const ALIASES = [
  ['zod', /^\D*3/, 'zod3'],
  ['express', /^\D*4/, 'express4'],
  ['mcp-handler', /^\D*1/, 'mcp-handler1'],
  ['@modelcontextprotocol/ext-apps', /^\D*1/, 'ext-apps1'],
];
const libraries = new Map();

/** Lays the files out and compiles them with their tsconfig.json, if any. Throws on a type error. */
export function build(files) {
  const dir = layOut(files);
  const { dependencies = {} } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8').trim());
  mkdirSync(join(dir, 'node_modules/@modelcontextprotocol'), { recursive: true });
  for (const [name, major, alias] of ALIASES) {
    if (!major.test(dependencies[name])) continue;
    symlinkSync(join(ROOT, 'node_modules', alias), join(dir, 'node_modules', name), 'junction');
  }
  if (existsSync(join(dir, 'tsconfig.json'))) compile(dir);
  return dir;
}

function compile(dir) {
  const { options, fileNames } = ts.getParsedCommandLineOfConfigFile(join(dir, 'tsconfig.json'), {}, ts.sys);
  const host = ts.createCompilerHost(options);
  const { getSourceFile } = host;
  host.getSourceFile = (path, ...rest) => {
    if (!path.includes('/node_modules/')) return getSourceFile(path, ...rest);
    if (!libraries.has(path)) libraries.set(path, getSourceFile(path, ...rest));
    return libraries.get(path);
  };
  const program = ts.createProgram(fileNames, options, host);
  const errors = ts.getPreEmitDiagnostics(program);
  if (errors.length) throw new Error(ts.formatDiagnostics(errors, host));
  program.emit();
}

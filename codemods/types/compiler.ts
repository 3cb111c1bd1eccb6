// Checks types with the project's own `tsc`. That is a program and no library, since TypeScript 7 has no other form.
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, parse, resolve } from 'node:path';
import { cached, foldersUp, readIfPresent, realPath, withoutBom } from '../../analysis/project/paths.js';
import { installedVersion } from '../../analysis/project/versions.js';
import { writeOutput } from '../disk/index.js';
import { runProgram } from '../install/program.js';
import type { TypeCheck } from './configs.js';
import { type Diagnostic, distinct } from './diagnostics.js';

export interface Compiled {
  check: TypeCheck;
  errors: Diagnostic[];
  /** Every file that it read. */
  files: Set<string>;
  /** Of the project's TypeScript, if that did the work. */
  version?: string;
  /** `tsc` ran out of memory or time. Then its one error says so, and nothing is known of the types. */
  gaveUp?: boolean;
}

const ERROR = /^(?:(.+?)\((\d+),(\d+)\): )?error TS(\d+): (.*(?:\n .*)*)/gm;
/** After a syntax error, or one in its settings, `tsc` does not go on to types. */
const LAST_SYNTAX_CODE = 1999;
const OUT_OF_MEMORY =
  '`tsc` ran out of memory, so these types were not checked. `NODE_OPTIONS=--max-old-space-size=8192` gives it more.';

const DEFAULT_LIMIT_SECONDS = 600;
/** A timer cannot wait longer. */
const LONGEST_MS = 2 ** 31 - 1;

export class Compiler {
  /** Holds what `tsc` remembers between calls, which makes each check after the first one quick. */
  private readonly cache = mkdtempSync(join(tmpdir(), 'mcp-migrate-'));

  constructor(private readonly root: string) {}

  /** Where the project has no `tsc`, or that stops before it looks at types, our own TypeScript does the rest. */
  async compile(check: TypeCheck): Promise<Compiled> {
    const own = await this.runTsc(check);
    // Our own TypeScript would run out too, and take this process with it.
    if (own?.gaveUp) return own;
    const hasStopped = ({ line, path, code }: Diagnostic): boolean =>
      !line || path.endsWith('.json') || code <= LAST_SYNTAX_CODE;
    if (own && !(own.errors.length > 0 && own.errors.every(hasStopped))) return own;
    const { compileInMemory } = await import('./in-memory.js');
    const { errors, files } = compileInMemory(this.root, check);
    return { check, files, errors: distinct([...errors.filter(({ line }) => line), ...(own?.errors ?? [])]) };
  }

  close(): void {
    rmSync(this.cache, { recursive: true, force: true });
  }

  private async runTsc(check: TypeCheck): Promise<Compiled | undefined> {
    const dir = dirname(check.config);
    const tsc = tscFor(dir);
    if (!tsc) return undefined;
    const name = createHash('sha256').update(JSON.stringify(check)).digest('hex').slice(0, 12);
    const config = check.tests ? writeTestConfig(check) : check.config;
    const seconds = limitInSeconds();
    const { succeeded, output, timedOut } = await runProgram(
      [
        ...tsc,
        ...['--project', config, '--noEmit', '--emitDeclarationOnly', 'false', '--pretty', 'false', '--listFiles'],
        ...['--incremental', '--tsBuildInfoFile', join(this.cache, `${name}.tsbuildinfo`), '--locale', 'en'],
      ],
      dir,
      {},
      Math.min(seconds * 1000, LONGEST_MS),
    );
    if (check.tests) rmSync(config);
    const text = output.replaceAll('\r\n', '\n');
    const errors = errorsIn(text, check.config);
    if (timedOut || (!succeeded && text.includes('JavaScript heap out of memory'))) {
      const message = timedOut ? outOfTime(seconds) : OUT_OF_MEMORY;
      const error = { path: check.config, line: 0, column: 0, lineText: '', code: 0, message };
      return { check, errors: [error], files: new Set(), gaveUp: true };
    }
    // It crashed.
    if (!succeeded && errors.length === 0) return undefined;
    const files = text.split('\n').filter((line) => isAbsolute(line) && !line.includes('/node_modules/'));
    const real = files.map((file) => realPath(resolve(file)));
    return { check, errors, files: new Set(real), version: await versionOf(tsc, dir) };
  }
}

function limitInSeconds(): number {
  const given = Number(process.env.MCP_MIGRATE_TSC_SECONDS);
  return given > 0 ? given : DEFAULT_LIMIT_SECONDS;
}

function outOfTime(seconds: number): string {
  return `\`tsc\` was stopped after ${seconds} s, so these types were not checked. \`MCP_MIGRATE_TSC_SECONDS\` gives it longer.`;
}

/** Under Plug'n'Play there is no package.json to read. */
async function versionOf(tsc: string[], dir: string): Promise<string | undefined> {
  const installed = tsc[0] === 'yarn' ? undefined : installedVersion(dir, 'typescript');
  return installed ?? /Version (\S+)/.exec((await runProgram([...tsc, '--version'], dir)).output)?.[1];
}

function tscFor(dir: string): string[] | undefined {
  for (const folder of foldersUp(dir)) {
    const script = join(folder, 'node_modules/typescript/bin/tsc');
    if (existsSync(script)) return [process.execPath, script];
    // Yarn's Plug'n'Play keeps packages in archives.
    if (existsSync(join(folder, '.pnp.cjs'))) return ['yarn', 'run', '--top-level', 'tsc'];
  }
  return undefined;
}

/** It lies beside the project's config, so that the same type packages are found. */
function writeTestConfig({ config, tests }: TypeCheck): string {
  const path = join(dirname(config), '.tsconfig.mcp-migrate-tmp.json');
  const compilerOptions = { rootDir: parse(config).root, composite: false, declaration: false, declarationMap: false };
  writeOutput(path, JSON.stringify({ extends: config, compilerOptions, files: tests }));
  return path;
}

function errorsIn(output: string, config: string): Diagnostic[] {
  const linesOf = cached((path: string) => withoutBom(readIfPresent(path) ?? '').split(/\r\n?|\n/));
  return Array.from(output.matchAll(ERROR), ([, file, line = 0, column = 0, code, message]) => {
    const path = file ? realPath(resolve(dirname(config), file)) : config;
    const lineText = linesOf(path)[Number(line) - 1]?.trim() ?? '';
    const place = { path, line: Number(line), column: Number(column) };
    return { ...place, lineText, code: Number(code), message: `TS${code}: ${message}` };
  });
}

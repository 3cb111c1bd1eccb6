import { dirname, resolve } from 'node:path';
import { type CompilerOptions, getCompilerOptionsFromTsConfig, Project as Compilation, ts } from 'ts-morph';
import { isInstalled } from '../analysis/project/layout.js';
import { isInside } from '../analysis/project/paths.js';
import type { Project } from '../analysis/project/project.js';
import { installedVersion } from '../analysis/project/versions.js';
import { UserError } from '../analysis/project/user-error.js';
import type { FileChange } from './disk/change.js';

export interface Diagnostic {
  path: string;
  line: number;
  lineText: string;
  code: number;
  message: string;
}

interface Comparison {
  before: Diagnostic[];
  after: Diagnostic[];
  /** The changed files that some tsconfig covers. */
  checked: Set<string>;
}

/** Compiles, in memory, each tsconfig that covers a changed file: without the changes, then with them. */
export function diagnosticsAround(project: Project, changes: FileChange[]): Comparison {
  const result: Comparison = { before: [], after: [], checked: new Set() };
  const configs = new Set(changes.flatMap(({ path }) => project.tsconfigsOf(path).map((config) => config.path)));
  for (const config of configs) {
    const edited = changes.filter(({ path, before }) => before !== undefined && !result.checked.has(path));
    if (!edited.some(({ path }) => isInside(path, dirname(config)))) continue;
    const compilation = open(config);
    if (!edited.some(({ path }) => compilation.getSourceFile(path))) continue;
    const covered = changes.filter(({ path, before, after }) => {
      const mayBeOffDisk = before === undefined || after === undefined;
      return compilation.getSourceFile(path) || (mayBeOffDisk && isInside(path, dirname(config)));
    });
    for (const side of ['before', 'after'] as const) {
      for (const change of covered) {
        const text = change[side];
        if (text === undefined) compilation.getSourceFile(change.path)?.forget();
        else compilation.createSourceFile(change.path, text, { overwrite: true });
      }
      // A file that two configs share is reported by the first.
      const reported = new Set(result[side].map(({ path }) => path));
      const errors = errorsOf(compilation).filter(
        ({ path }) => !isInstalled(path, project.root) && !reported.has(path),
      );
      result[side] = result[side].concat(errors);
    }
    for (const { path } of covered) result.checked.add(path);
  }
  return result;
}

function open(tsConfigFilePath: string): Compilation {
  try {
    const { options } = getCompilerOptionsFromTsConfig(tsConfigFilePath);
    const isModern = Number.parseInt(installedVersion(dirname(tsConfigFilePath), 'typescript') ?? '') >= 6;
    return new Compilation({ tsConfigFilePath, compilerOptions: isModern ? {} : typeScript5Defaults(options) });
  } catch (error) {
    throw new UserError(`Cannot load ${tsConfigFilePath}: ${(error as Error).message}`);
  }
}

/** ts-morph brings TypeScript 6, whose defaults differ from those that the project was written for. */
function typeScript5Defaults(options: CompilerOptions): CompilerOptions {
  const isCommonJs = options.module === ts.ModuleKind.CommonJS;
  return {
    strict: options.strict ?? false,
    types: options.types ?? ['*'],
    noUncheckedSideEffectImports: options.noUncheckedSideEffectImports ?? false,
    moduleResolution: options.moduleResolution ?? (isCommonJs ? ts.ModuleResolutionKind.Node10 : undefined),
  };
}

function errorsOf(compilation: Compilation): Diagnostic[] {
  const program = compilation.getProgram().compilerObject;
  const files = program.getSourceFiles().filter((file) => !program.isSourceFileFromExternalLibrary(file));
  return files
    .filter((file) => !file.fileName.startsWith('/node_modules/'))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)])
    .flatMap(({ file, start = 0, category, code, messageText }) => {
      if (!file || category !== ts.DiagnosticCategory.Error) return [];
      const { line, character } = file.getLineAndCharacterOfPosition(start);
      const lineText = file.text.slice(start - character, file.getLineEndOfPosition(start)).trim();
      const message = `TS${code}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
      return { path: resolve(file.fileName), line: line + 1, lineText, code, message };
    });
}

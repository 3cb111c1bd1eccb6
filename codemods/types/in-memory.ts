// Compiles with the TypeScript that ts-morph brings, which can try a text without writing it.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type CompilerOptions, getCompilerOptionsFromTsConfig, Project as Compilation, ts } from 'ts-morph';
import { isInstalled } from '../../analysis/project/layout.js';
import { isInside, isTypeScriptSource, realPath } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { installedVersion } from '../../analysis/project/versions.js';
import type { Compiled } from './compiler.js';
import type { TypeCheck } from './configs.js';
import type { Diagnostic } from './diagnostics.js';

/** @param texts to use in place of what is on disk; `undefined` stands for no file */
export function compileInMemory(
  root: string,
  check: TypeCheck,
  texts: Map<string, string | undefined> = new Map(),
): Compiled {
  const compilation = openCompilation(check);
  for (const [path, text] of texts) {
    const existing = compilation.getSourceFile(path);
    if (text === undefined) existing?.forget();
    else if (existing || isOffDisk(path, check)) compilation.createSourceFile(path, text, { overwrite: true });
  }
  const program = compilation.getProgram().compilerObject;
  const files = program.getSourceFiles().filter((file) => {
    const isLibrary = program.isSourceFileFromExternalLibrary(file) || file.fileName.startsWith('/node_modules/');
    return !isLibrary && !isInstalled(resolve(file.fileName), root);
  });
  const found = [...program.getOptionsDiagnostics(), ...files.flatMap((file) => errorsOfFile(program, file))];
  return {
    check,
    errors: found.map((error) => describe(error, check)),
    files: new Set(files.map(({ fileName }) => realPath(resolve(fileName)))),
  };
}

function isOffDisk(path: string, { config }: TypeCheck): boolean {
  return isTypeScriptSource(path) && isInside(path, dirname(config)) && !existsSync(path);
}

export function openCompilation({ config, tests = [] }: TypeCheck): Compilation {
  try {
    const { options } = getCompilerOptionsFromTsConfig(config);
    const isOld = Number.parseInt(installedVersion(dirname(config), 'typescript') ?? '5') < 6;
    const compilerOptions = isOld ? typeScript5Defaults(options) : {};
    const compilation = new Compilation({ tsConfigFilePath: config, compilerOptions });
    for (const path of tests) compilation.addSourceFileAtPathIfExists(path);
    if (tests.length > 0) compilation.resolveSourceFileDependencies();
    return compilation;
  } catch (error) {
    throw new UserError(`Cannot load ${config}: ${(error as Error).message}`);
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
    ignoreDeprecations: '6.0',
  };
}

export function errorsOfFile(program: ts.Program, file: ts.SourceFile): ts.Diagnostic[] {
  const all = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  return all.filter(({ category }) => category === ts.DiagnosticCategory.Error);
}

function describe({ file, start = 0, code, messageText }: ts.Diagnostic, { config }: TypeCheck): Diagnostic {
  const message = `TS${code}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
  if (!file) return { path: config, line: 0, column: 0, lineText: '', code, message };
  const { line, character } = file.getLineAndCharacterOfPosition(start);
  const lineText = file.text.slice(start - character, file.getLineEndOfPosition(start)).trim();
  return { path: realPath(resolve(file.fileName)), line: line + 1, column: character + 1, lineText, code, message };
}

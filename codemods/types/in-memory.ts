// Checks types with our own TypeScript, for texts that are not on disk or a project that has no compiler.
import { resolve } from 'node:path';
import { ts } from 'ts-morph';
import { isInstalled } from '../../analysis/project/layout.js';
import { realPath } from '../../analysis/project/paths.js';
import { Compilation, LIB_FOLDER } from './compilation.js';
import type { Compiled } from './compiler.js';
import type { TypeCheck } from './configs.js';
import type { Diagnostic } from './diagnostics.js';

/** @param texts to use in place of what is on disk; `undefined` stands for no file */
export function compileInMemory(
  root: string,
  check: TypeCheck,
  texts: Map<string, string | undefined> = new Map(),
): Compiled {
  const compilation = new Compilation(check);
  for (const [path, text] of texts) compilation.setText(path, text);
  const { program } = compilation;
  const files = program.getSourceFiles().filter((file) => {
    const isLibrary = program.isSourceFileFromExternalLibrary(file) || file.fileName.startsWith(LIB_FOLDER);
    return !isLibrary && !isInstalled(resolve(file.fileName), root);
  });
  const found = [...program.getOptionsDiagnostics(), ...files.flatMap((file) => compilation.errorsOf(file))];
  return {
    check,
    errors: found.map((error) => describe(error, check)),
    files: new Set(files.map(({ fileName }) => realPath(resolve(fileName)))),
  };
}

function describe({ file, start = 0, code, messageText }: ts.Diagnostic, { config }: TypeCheck): Diagnostic {
  const message = `TS${code}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
  if (!file) return { path: config, line: 0, column: 0, lineText: '', code, message };
  const { line, character } = file.getLineAndCharacterOfPosition(start);
  const lineText = file.text.slice(start - character, file.getLineEndOfPosition(start)).trim();
  return { path: realPath(resolve(file.fileName)), line: line + 1, column: character + 1, lineText, code, message };
}

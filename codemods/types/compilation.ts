// The TypeScript that ts-morph brings, driven directly: it can try a text without writing it, and parses each file once.
import { dirname, resolve } from 'node:path';
import { Project, ts } from 'ts-morph';
import { cached, isInside, withoutBom } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { installedVersion } from '../../analysis/project/versions.js';
import type { TypeCheck } from './configs.js';

/** Where ts-morph pretends that TypeScript's own declarations lie. */
export const LIB_FOLDER = '/node_modules/typescript/lib';

/** The latest compilation's files. Repairing and tightening each make one, and most of that is parsing libraries. */
let latestParsed: { config: string; files: Map<string, ts.SourceFile | undefined> } | undefined;

export class Compilation {
  private readonly options: ts.CompilerOptions;
  private readonly roots: string[];
  private readonly host: ts.CompilerHost;
  /** In place of what is on disk, by path. `undefined` stands for no file. */
  private readonly texts = new Map<string, string | undefined>();
  private readonly parsed = new Map<string, ts.SourceFile | undefined>();
  private readonly earlier: Map<string, ts.SourceFile | undefined> | undefined;
  private latest: ts.Program | undefined;
  private isStale = true;

  constructor({ config, tests = [] }: TypeCheck) {
    const { options, fileNames } = ts.getParsedCommandLineOfConfigFile(config, undefined, {
      ...ts.sys,
      onUnRecoverableConfigFileDiagnostic: ({ messageText }) => {
        throw new UserError(`Cannot load ${config}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`);
      },
    })!;
    const isOld = Number.parseInt(installedVersion(dirname(config), 'typescript') ?? '5') < 6;
    this.options = { ...options, ...(isOld && typeScript5Defaults(options)), noEmit: true };
    this.roots = [...fileNames, ...tests];
    this.earlier = latestParsed?.config === config ? latestParsed.files : undefined;
    latestParsed = { config, files: this.parsed };
    this.host = this.createHost();
  }

  get program(): ts.Program {
    if (!this.isStale) return this.latest!;
    const roots = this.roots.filter((path) => this.host.fileExists(path));
    this.isStale = false;
    return (this.latest = ts.createProgram(roots, this.options, this.host, this.latest));
  }

  setText(path: string, text: string | undefined): void {
    const key = resolve(path);
    if (text !== undefined && this.parsed.get(key)?.text === text) return;
    this.texts.set(key, text && withoutBom(text));
    this.parsed.delete(key);
    this.isStale = true;
  }

  errorsOf(file: ts.SourceFile): ts.Diagnostic[] {
    const all = [...this.program.getSyntacticDiagnostics(file), ...this.program.getSemanticDiagnostics(file)];
    return all.filter(({ category }) => category === ts.DiagnosticCategory.Error);
  }

  /** The project's files that import from any of these. */
  importersOf(paths: Set<string>): string[] {
    const checker = this.program.getTypeChecker();
    const importsOne = (node: ts.Node): boolean => {
      const specifier = (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) && node.moduleSpecifier;
      const source = specifier && checker.getSymbolAtLocation(specifier)?.valueDeclaration;
      return !!source && paths.has(source.getSourceFile().fileName);
    };
    const own = this.program.getSourceFiles().filter(({ isDeclarationFile }) => !isDeclarationFile);
    return own.filter(({ statements }) => statements.some(importsOne)).map(({ fileName }) => fileName);
  }

  private createHost(): ts.CompilerHost {
    const libraries = new Project({ useInMemoryFileSystem: true }).getModuleResolutionHost();
    const isOnDisk = cached(ts.sys.fileExists);
    const readFile = (path: string): string | undefined => {
      if (this.texts.has(resolve(path))) return this.texts.get(resolve(path));
      return path.startsWith(LIB_FOLDER) ? libraries.readFile(path) : ts.sys.readFile(path);
    };
    return {
      ...ts.createCompilerHost(this.options),
      readFile,
      // A new runtime folder is not on disk in a dry run.
      directoryExists: (path) =>
        ts.sys.directoryExists(path) || [...this.texts.keys()].some((each) => isInside(each, resolve(path))),
      fileExists: (path) => (this.texts.has(resolve(path)) ? readFile(path) !== undefined : isOnDisk(path)),
      getDefaultLibLocation: () => LIB_FOLDER,
      getDefaultLibFileName: (options) => `${LIB_FOLDER}/${ts.getDefaultLibFileName(options)}`,
      getSourceFile: (path, format) => {
        const key = resolve(path);
        if (!this.parsed.has(key)) {
          const text = readFile(path);
          const earlier = this.earlier?.get(key);
          const isReusable = earlier?.isDeclarationFile && earlier.text === text;
          if (isReusable) this.parsed.set(key, earlier);
          else this.parsed.set(key, text === undefined ? undefined : ts.createSourceFile(path, text, format));
        }
        return this.parsed.get(key);
      },
    };
  }
}

/** ts-morph brings TypeScript 6, whose defaults differ from those that the project was written for. */
function typeScript5Defaults(options: ts.CompilerOptions): ts.CompilerOptions {
  const isCommonJs = options.module === ts.ModuleKind.CommonJS;
  return {
    strict: options.strict ?? false,
    types: options.types ?? ['*'],
    noUncheckedSideEffectImports: options.noUncheckedSideEffectImports ?? false,
    moduleResolution: options.moduleResolution ?? (isCommonJs ? ts.ModuleResolutionKind.Node10 : undefined),
    ignoreDeprecations: '6.0',
  };
}

// Picks, by their text alone, the files worth parsing.
import { isBuiltin } from 'node:module';
import { SDK_PACKAGE } from '../catalog/flow-sdk.js';
import { SDK } from './values.js';
import { declaresSdk } from '../project/manifest.js';
import type { Project } from '../project/project.js';
import { specifiersIn } from '../project/read-source.js';
import { isRuntimeCopy } from '../project/runtime-copy.js';
import { append, type SourceFile } from '../syntax/source-file.js';
import { FRAMEWORK_WORD } from '../catalog/frameworks.js';

/** A file can use an MCP object without importing the SDK, but not without naming something of it. */
const MCP_WORDS =
  /@modelcontextprotocol\/|mcp-runtime|\b(elicitInput|listRoots|getClient(Capabilities|Version)|oninitialized|register(Tool|ToolTask|Prompt|Resource)|set(Request|Notification)Handler|send(Notification|LoggingMessage)|mcpReq|callTool|McpServer|McpError|[Mm]cp-[Ss]ession-[Ii]d)\b|\.(tool|prompt|resource)\(|([sS]erver!?\??\.|\bmcp\w*\.)createMessage\b|\.createMessage\b[^]*maxTokens|sampling\/createMessage|elicitation\/create|roots\/list|-32_?00[0-4]\b/;

/** The name under which the analysis knows a package. */
export function libraryOf(specifier: string): string {
  if (SDK_PACKAGE.test(specifier)) return SDK;
  return isBuiltin(specifier) && !specifier.startsWith('node:') ? `node:${specifier}` : specifier;
}

/** Some of the words are common enough, so they only count in a project that names the protocol somewhere. */
export function usesMcp({ files, packages }: Project): boolean {
  const isDeclared = packages.some(({ manifest }) => declaresSdk(manifest));
  return files.some(
    (file) => mentionsMcp(file) && (isDeclared || /mcp|modelcontextprotocol|jsonrpc|elicit/i.test(file.text)),
  );
}

const mentions = new WeakMap<SourceFile, boolean>();

export function mentionsMcp(file: SourceFile): boolean {
  const { text } = file;
  if (!mentions.has(file))
    mentions.set(file, (MCP_WORDS.test(text) || FRAMEWORK_WORD.test(text)) && !isRuntimeCopy(text));
  return mentions.get(file)!;
}

/** Finds the files, other than tests and declarations, that import a file. Resolving is the costly part, so a relative specifier is only resolved when its last word fits the file. */
export function importersIn(project: Project): (file: SourceFile) => SourceFile[] {
  let index: ReturnType<typeof indexImports> | undefined;
  return (file) => (index ??= indexImports(project))(file);
}

function indexImports(project: Project): (file: SourceFile) => SourceFile[] {
  const byLastWord = new Map<string, [SourceFile, string][]>();
  const aliased = new Map<SourceFile, SourceFile[]>();
  for (const file of project.files) {
    if (file.isTest || /\.d\.[cm]?ts$/.test(file.path)) continue;
    for (const specifier of specifiersIn(file)) {
      if (specifier.startsWith('.')) append(byLastWord, lastWordOf(specifier), [file, specifier]);
      else if (!isBuiltin(specifier) && !SDK_PACKAGE.test(specifier)) {
        const target = project.resolve(file, specifier);
        if (target) append(aliased, target, file);
      }
    }
  }
  return (file) => {
    const [name, folder] = file.path.split(/[\\/]/).reverse();
    const words = lastWordOf(name!) === 'index' ? ['index', lastWordOf(folder!), ''] : [lastWordOf(name!)];
    const relative = words.flatMap((word) => byLastWord.get(word) ?? []);
    const found = relative.filter(([from, specifier]) => project.resolve(from, specifier) === file);
    return [...found.map(([from]) => from), ...(aliased.get(file) ?? [])];
  };
}

function lastWordOf(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return name.includes('.') ? name.slice(0, name.indexOf('.')) : name;
}

// Settings that tell a bundler to leave SDK 1 out, or to take it in. They would say nothing about SDK 2.
import { SDK_1 } from '../catalog/sdk-exports.js';
import { isRecord } from '../project/formats.js';
import type { Package } from '../project/project.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { append } from '../syntax/source-file.js';
import { ancestors, keyOf, stringOf, textOf } from '../syntax/tree.js';
import { sdk1LoadsIn } from './loads.js';

export interface BundlerSettings {
  /** For each array in a source file, its strings that name SDK 1. */
  lists: Map<NodeOf<'ArrayExpression'>, Node[]>;
  /** Regular expressions that match SDK 1 as a whole. */
  patterns: Node[];
  /** Any other mention, such as a test in a function, in a file that does not name SDK 2 yet. */
  others: Node[];
}

/** As esbuild, tsup, tsdown, Rollup, Vite, webpack and Next.js call them. */
const SETTING = /external|^(never|always)Bundle$|^transpilePackages$|^optimizeDeps$|^inline$/i;
const SDK_1_NAME = new RegExp(`^${SDK_1}(/.*)?$`);
const SDK_2_NAME = /@modelcontextprotocol\\?\/\(?(server|client|core)\b/;
const ANY_MENTION = /@modelcontextprotocol\\?\/sdk\b/;

/** The end of a regular expression that takes in all of SDK 1. */
export const SDK_1_PATTERN = /(?<=^\/\^?@modelcontextprotocol\\\/)sdk(\\\/|\.[*+]|[()|?:$]|\\b)*(?=\/\w*$)/;
/** A flag of a command line, with its list of packages. */
export const EXTERNAL_FLAG =
  /(?<=\s)((['"]?)(?:--external[:= ]|-e ))(['"]?)([^\s'"]*@modelcontextprotocol\/sdk[^\s'"]*)(\3\2)/g;

export const namesSdk1 = (entry: unknown): entry is string => typeof entry === 'string' && SDK_1_NAME.test(entry);

export function bundlerSettingsOf({ files }: Package): BundlerSettings {
  const settings: BundlerSettings = { lists: new Map(), patterns: [], others: [] };
  const candidates = files.filter(({ text, name }) => {
    return ANY_MENTION.test(text) && (/external/i.test(text) || /\.config\.\w+$/.test(name));
  });
  for (const file of candidates) {
    const loads = new Set<Node>(sdk1LoadsIn(file).map(({ source }) => source));
    const mentions = [...file.nodesOf('Literal'), ...file.nodesOf('TemplateLiteral')].filter((node) => {
      return ANY_MENTION.test(textOf(node)) && !loads.has(node) && ancestors(node).some(isSetting);
    });
    for (const node of mentions) {
      const { parent } = node;
      if (parent.type === 'ArrayExpression' && namesSdk1(stringOf(node))) append(settings.lists, parent, node);
      else if (SDK_1_PATTERN.test(textOf(node))) settings.patterns.push(node);
      else if (!SDK_2_NAME.test(file.text) && isAboutBundling(node)) settings.others.push(node);
    }
  }
  return settings;
}

/** The paths in package.json of such lists, as under `tsup`. */
export function manifestListsIn(value: unknown, path: string[] = []): string[][] {
  if (Array.isArray(value)) return value.some(namesSdk1) && path.some((key) => SETTING.test(key)) ? [path] : [];
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) => manifestListsIn(inner, [...path, key]));
}

function isSetting(node: Node): boolean {
  if (node.type === 'Property') return SETTING.test(keyOf(node) ?? '');
  if (node.type === 'VariableDeclarator') return node.id.type === 'Identifier' && SETTING.test(node.id.name);
  if (node.type === 'AssignmentExpression') return SETTING.test(textOf(node.left));
  return node.type === 'CallExpression' && /externals?\.(push|concat)$/i.test(textOf(node.callee));
}

/** Prose that happens to lie under such a name has spaces. webpack's `commonjs name` goes with its key. */
function isAboutBundling(node: Node): boolean {
  return !/\s/.test(textOf(node));
}

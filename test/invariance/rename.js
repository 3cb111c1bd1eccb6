// Renames what a project named itself: variables, functions, classes, their members, and files.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { bindingOf, isVariable, referencesTo } from '../../analysis/syntax/scope.js';
import { ROOT } from '../support/project.js';
import { edited, sourcesOf } from './source.js';

const DECLARATIONS = [
  'typescript/lib/lib.es*.d.ts',
  '@types/{node,express*}/**/*.d.ts',
  '@modelcontextprotocol/sdk/dist/esm/{server,client,shared,.}/*.d.ts',
  '@modelcontextprotocol/{server,client,node}/dist/*.d.mts',
  '{fastify/types,hono/dist/types,zod/v4/classic}/*.d.ts',
];
const wordsOf = (text) => text.match(/[\w$]+/g) ?? [];
const withoutComments = (text) => text.replace(/\/\*[^]*?\*\//g, '');

/** A property of one of these names may be a library's, so it keeps its name. */
const LIBRARY_WORDS = new Set(
  globSync(DECLARATIONS, { cwd: join(ROOT, 'node_modules'), absolute: true }).flatMap((path) =>
    wordsOf(withoutComments(readFileSync(path, 'utf8'))),
  ),
);

const isDeclared = (node) =>
  isVariable(node) && bindingOf(node)?.identifier === node && bindingOf(node).kind !== 'import';
const isMember = (node) => node.parent.key === node && (/Definition$/.test(node.parent.type) || node.parent.method);
const identifiersOf = (file) => [...file.nodesOf('Identifier'), ...file.nodesOf('PrivateIdentifier')];
const stringsOf = (file) => file.nodesOf('Literal').filter(({ value }) => typeof value === 'string');

/** Whether other code may know the variable by its name. */
function isPublic(binding) {
  const { declaration, identifier } = binding;
  const statement = declaration.type === 'VariableDeclarator' ? declaration.parent : declaration;
  if (binding.kind === 'parameter')
    return [identifier.parent, identifier.parent.parent].some(({ type }) => type === 'TSParameterProperty');
  return (
    statement.parent.type === 'ExportNamedDeclaration' ||
    referencesTo(binding).some(({ parent }) => parent.type === 'ExportSpecifier')
  );
}

function shorthandOf({ parent }) {
  return (parent.type === 'AssignmentPattern' ? parent.parent : parent).shorthand;
}

const lettersFor = (number) =>
  [...number.toString(26)].map((digit) => String.fromCharCode(97 + parseInt(digit, 26))).join('');

export function renameIdentifiers(files, word) {
  const sources = sourcesOf(files);
  const strings = new Set(sources.flatMap(stringsOf).map(({ value }) => value));
  const imported = sources
    .flatMap((file) => file.nodesOf('ImportSpecifier'))
    .filter(({ parent }) => !parent.source.value.startsWith('.'));
  const isFixed = (name) =>
    LIBRARY_WORDS.has(name) || strings.has(name) || imported.some((each) => each.imported.name === name);
  const own = sources
    .flatMap(identifiersOf)
    .filter((node) => isMember(node) || (node.type === 'Identifier' && isDeclared(node) && !shorthandOf(node)));
  const renamedEverywhere = new Set(own.map(({ name }) => name).filter((name) => !isFixed(name)));

  const newNames = new Map();
  const newName = (name) => {
    const stem = /^[A-Z]/.test(name) ? word[0].toUpperCase() + word.slice(1) : word;
    if (!newNames.has(name)) newNames.set(name, `${stem}Of${lettersFor(newNames.size)}`);
    return newNames.get(name);
  };
  const editOf = (node) => {
    // A compiler chose these names, for its own helpers.
    if (/^__|^_interop/.test(node.name)) return [];
    const start = node.start + (node.type === 'PrivateIdentifier' ? 1 : 0);
    const range = { start, end: start + node.name.length };
    if (renamedEverywhere.has(node.name)) return { ...range, text: newName(node.name) };
    const binding = node.type === 'Identifier' && isVariable(node) && bindingOf(node);
    if (!binding || binding.kind === 'import' || binding.kind === 'type' || isPublic(binding)) return [];
    const isShorthand = shorthandOf(node) && node.parent.right !== node;
    return { ...range, text: `${isShorthand ? `${node.name}: ` : ''}${newName(node.name)}` };
  };
  const renamed = sources.map((file) => [file.name, edited(file, identifiersOf(file).flatMap(editOf))]);
  return { ...files, ...Object.fromEntries(renamed) };
}

const stemOf = (path) => basename(path).split('.')[0];

/** A file keeps its name if a configuration, an alias or a folder has it too. */
export function renameFiles(files, word) {
  const sources = sourcesOf(files);
  const paths = sources.flatMap(stringsOf).filter(({ value }) => value.includes('/'));
  const aliases = paths.filter(({ value }) => /^[@~#]/.test(value) && !value.startsWith('@modelcontextprotocol/'));
  const kept = new Set([
    'index',
    ...aliases.map(({ value }) => stemOf(value)),
    ...Object.keys(files).flatMap((name) => [
      ...name.split('/').slice(0, -1),
      ...(name.endsWith('.json') ? (files[name].match(/[\w-]+/g) ?? []) : []),
    ]),
  ]);
  const stems = sources.map(({ name }) => stemOf(name)).filter((stem) => !kept.has(stem));
  const renamed = (path) => {
    const index = stems.indexOf(stemOf(path));
    return index < 0 ? path : path.replace(/[^/.]+(?=[^/]*$)/, `${word}-${lettersFor(index)}`);
  };
  const result = { ...files };
  for (const file of sources) {
    const specifiers = paths.filter(
      (node) => node.file === file && node.value.startsWith('.') && !/\.json$|mcp-runtime/.test(node.value),
    );
    delete result[file.name];
    result[renamed(file.name)] = edited(
      file,
      specifiers.map(({ start, end, value }) => ({ start: start + 1, end: end - 1, text: renamed(value) })),
    );
  }
  return result;
}

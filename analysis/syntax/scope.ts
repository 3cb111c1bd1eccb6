// Resolves one name at a time. A full scope analysis costs more than parsing, and few names are ever asked about.
import { append, type SourceFile } from './source-file.js';
import type { Identifier, Node, NodeOf } from './nodes.js';
import { closest, FUNCTION_TYPES, isFunction, isWritten, unwrap } from './tree.js';

export interface Binding {
  name: string;
  kind: 'const' | 'let' | 'var' | 'parameter' | 'function' | 'class' | 'import' | 'enum' | 'type';
  /** Where the name is declared. */
  identifier: Identifier;
  /** The declarator, function, class, import specifier, catch clause, enum or type. */
  declaration: Node;
  /** The node within which the name is visible. */
  scope: Node;
}

/** A file's names. The lists are indexed by a node's serial. */
interface Scopes {
  declared: (Map<string, Binding> | undefined)[];
  /** What the identifiers that were asked about mean, with null for a global. */
  meanings: (Binding | null | undefined)[];
  references: Map<Binding, Identifier[]>;
  /** The names whose references have been collected. */
  searchedNames: Set<string>;
}

const scopesByFile = new WeakMap<SourceFile, Scopes>();

const BLOCKS = new Set([
  'BlockStatement',
  'Program',
  'SwitchStatement',
  'ForStatement',
  'ForInStatement',
  'ForOfStatement',
  'StaticBlock',
  'TSModuleBlock',
]);
const blockOf = (node: Node): Node => closest(node, (each) => BLOCKS.has(each.type))!;
const hoistOf = (node: Node): Node => closest(node, (each) => isFunction(each) || each.type === 'Program')!;

/** The names that a pattern declares or assigns. */
export function identifiersIn(pattern: Node | null): Identifier[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern];
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => identifiersIn(each.type === 'Property' ? each.value : each));
    case 'ArrayPattern':
      return pattern.elements.flatMap(identifiersIn);
    case 'AssignmentPattern':
      return identifiersIn(pattern.left);
    case 'RestElement':
      return identifiersIn(pattern.argument);
    case 'TSParameterProperty':
      return identifiersIn(pattern.parameter);
    default:
      return [];
  }
}

function scopesOf(file: SourceFile): Scopes {
  const known = scopesByFile.get(file);
  if (known) return known;
  const { length } = file.nodes;
  const scopes: Scopes = {
    declared: new Array(length),
    meanings: new Array(length),
    references: new Map(),
    searchedNames: new Set(),
  };
  const declare = (pattern: Node | null, kind: Binding['kind'], declaration: Node, scope: Node): void => {
    for (const identifier of identifiersIn(pattern)) {
      const names = (scopes.declared[scope.serial] ??= new Map());
      const { name } = identifier;
      if (!names.has(name)) names.set(name, { name, kind, identifier, declaration, scope });
    }
  };
  for (const type of FUNCTION_TYPES) {
    for (const node of file.nodesOf(type)) {
      for (const parameter of node.params) declare(parameter, 'parameter', node, node);
      if (node.id) declare(node.id, 'function', node, type === 'FunctionDeclaration' ? blockOf(node) : node);
    }
  }
  for (const node of file.nodesOf('VariableDeclarator')) {
    const { kind } = node.parent as NodeOf<'VariableDeclaration'>;
    declare(
      node.id,
      kind === 'var' || kind === 'let' ? kind : 'const',
      node,
      (kind === 'var' ? hoistOf : blockOf)(node),
    );
  }
  for (const node of file.nodesOf('ClassDeclaration')) declare(node.id, 'class', node, blockOf(node));
  for (const node of file.nodesOf('ClassExpression')) declare(node.id, 'class', node, node);
  for (const node of file.nodesOf('CatchClause')) declare(node.param, 'let', node, node);
  for (const node of file.nodesOf('TSEnumDeclaration')) declare(node.id, 'enum', node, blockOf(node));
  for (const node of file.nodesOf('TSImportEqualsDeclaration')) declare(node.id, 'import', node, blockOf(node));
  for (const node of file.nodesOf('ImportDeclaration')) {
    for (const specifier of node.specifiers) declare(specifier.local, 'import', specifier, blockOf(node));
  }
  // Last, so that a value keeps a name that it shares with a type.
  for (const type of ['TSInterfaceDeclaration', 'TSTypeAliasDeclaration'] as const) {
    for (const node of file.nodesOf(type)) declare(node.id, 'type', node, blockOf(node));
  }
  scopesByFile.set(file, scopes);
  return scopes;
}

/** What a name means at a place. Undefined for a global. */
export function lookUp(name: string, place: Node): Binding | undefined {
  const { declared } = scopesOf(place.file);
  for (let at = place; at; at = at.parent) {
    const binding = declared[at.serial]?.get(name);
    if (binding) return binding;
  }
  return undefined;
}

export function bindingOf(identifier: Identifier): Binding | undefined {
  const { meanings } = scopesOf(identifier.file);
  const known = meanings[identifier.serial];
  if (known !== undefined) return known ?? undefined;
  const { parent } = identifier;
  const namesFunction = parent.type === 'FunctionDeclaration' && parent.id === identifier;
  const binding = lookUp(identifier.name, namesFunction ? parent.parent : parent);
  meanings[identifier.serial] = binding ?? null;
  return binding;
}

/** False for property names, labels and the far side of an import or export. */
export function isVariable(identifier: Identifier): boolean {
  const { parent } = identifier;
  switch (parent.type) {
    case 'MemberExpression':
      return parent.object === identifier || parent.computed;
    case 'ImportSpecifier':
      return parent.local === identifier;
    case 'ExportSpecifier':
      return parent.local === identifier && !(parent.parent as NodeOf<'ExportNamedDeclaration'>).source;
    case 'TSQualifiedName':
      return parent.left === identifier;
    case 'TSEnumMember':
      return parent.initializer === identifier;
    case 'Property':
      return parent.key !== identifier || parent.computed;
    case 'CallExpression':
    case 'VariableDeclarator':
      return true;
    case 'LabeledStatement':
    case 'BreakStatement':
    case 'ContinueStatement':
    case 'MetaProperty':
    case 'ExportAllDeclaration':
    case 'TSImportType':
      return false;
    default:
      if ('key' in parent && parent.key === identifier) return 'computed' in parent && parent.computed;
      return !('params' in parent && parent.type.startsWith('TS'));
  }
}

/** Every use of a binding in its file, types and exports included, without its declaration. */
export function referencesTo(binding: Binding): Identifier[] {
  const { file } = binding.identifier;
  const { references, searchedNames } = scopesOf(file);
  if (!searchedNames.has(binding.name)) {
    searchedNames.add(binding.name);
    // All of one name at once, since minified code declares `e` thousands of times.
    for (const each of file.identifiersNamed(binding.name)) {
      const meant = isVariable(each) ? bindingOf(each) : undefined;
      if (meant && each !== meant.identifier) append(references, meant, each);
    }
  }
  return references.get(binding) ?? [];
}

export function isReassigned(binding: Binding): boolean {
  return binding.kind !== 'const' && referencesTo(binding).some(isWritten);
}

/** The expression behind a node, following variables of the same file that are set once. */
export function definitionOf(node: Node): Node {
  const seen = new Set<Node>();
  let at = unwrap(node);
  while (at.type === 'Identifier' && !seen.has(at)) {
    seen.add(at);
    const binding = bindingOf(at);
    const declarator = binding?.declaration;
    if (declarator?.type !== 'VariableDeclarator' || declarator.id.type !== 'Identifier') break;
    if (!declarator.init || isReassigned(binding!)) break;
    at = unwrap(declarator.init);
  }
  return at;
}

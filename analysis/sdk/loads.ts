// The places where a file loads a module, in any form, and the exports that it takes from each.
import type { SourceFile } from '../syntax/source-file.js';
import type { Identifier, Node, NodeOf } from '../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import {
  callOf,
  descendants,
  isFunction,
  keyOf,
  methodCall,
  stringOf,
  textOf,
  unwrap,
  withWrappers,
} from '../syntax/tree.js';
import { SDK_1, sdk1PathOf } from '../catalog/sdk-exports.js';

/** One export, as taken by a specifier, a property of a pattern, a member access or an `import()` type. */
export interface Use {
  name: string;
  node: Node;
  /** The part of `node` that spells the name. */
  key: Node;
}

export interface Load {
  /** The string that names the module. */
  source: Node;
  specifier: string;
  /**
   * - `list`: a statement that is a list of names. `star`: `export *`.
   * - `object`: the module as a value. `mock`: a test replaces it. `path`: only its name is used.
   */
  form: 'list' | 'star' | 'object' | 'mock' | 'path';
  /** The statement of a list or a star, else the call or type that loads. */
  node: Node;
  uses: Use[];
  /** The variable that holds the whole module. */
  namespace?: Identifier;
  /** Where the module as a whole goes out of sight. */
  escape?: Node;
}

export interface Sdk1Load extends Load {
  /** Such as `server/mcp`. */
  path: string;
}

const INTEROP = /^(\w+\.)?(__importStar|__toESM|_interopRequireWildcard)$/;
const LOADER = /^(\w*[rR]equire|(vi|vitest|jest)\.(import|require)(Actual|Mock))$/;
const MOCKER = /^((vi|vitest|jest)\.(mock|doMock|unstable_mockModule)|mock\.module)$/;
const PATH_USER = /^((vi|vitest|jest)\.(unmock|doUnmock|dontMock)|require\.resolve|import\.meta\.resolve)$/;

const sdk1Loads = new WeakMap<SourceFile, Sdk1Load[]>();

export function sdk1LoadsIn(file: SourceFile): Sdk1Load[] {
  if (!file.text.includes(SDK_1)) return [];
  let loads = sdk1Loads.get(file);
  if (loads) return loads;
  loads = loadsIn(file, (specifier) => sdk1PathOf(specifier) !== undefined).map((load) => {
    return { ...load, path: sdk1PathOf(load.specifier)! };
  });
  sdk1Loads.set(file, loads);
  return loads;
}

/** The loads of SDK 1 whose specifier is put together at run time. */
export function computedLoadsIn(file: SourceFile): Node[] {
  if (!file.text.includes(SDK_1)) return [];
  const required = file
    .nodesOf('CallExpression')
    .flatMap(({ callee, arguments: [first] }) =>
      first && callee.type === 'Identifier' && LOADER.test(callee.name) ? first : [],
    );
  const specifiers = [...file.nodesOf('ImportExpression').map(({ source }) => source), ...required];
  return specifiers.filter((specifier) => {
    const pieces = stringOf(specifier) === undefined ? descendants(specifier).map(definitionOf) : [];
    return pieces.some((piece) => textOf(piece).startsWith(SDK_1, 1));
  });
}

export function loadsIn(file: SourceFile, wanted: (specifier: string) => boolean): Load[] {
  return [...file.nodesOf('Literal'), ...file.nodesOf('TemplateLiteral')]
    .flatMap((source) => {
      const specifier = stringOf(source);
      return (specifier !== undefined && wanted(specifier) && loadAt(source, specifier)) || [];
    })
    .sort((a, b) => a.source.start - b.source.start);
}

function loadAt(source: Node, specifier: string): Load | undefined {
  const node = source.parent.type === 'TSLiteralType' ? source.parent.parent : source.parent;
  const load: Load = { source, specifier, form: 'object', node, uses: [] };
  switch (node.type) {
    case 'ImportDeclaration':
      return readImport(load, node);
    case 'ExportNamedDeclaration':
      return { ...load, form: 'list', uses: node.specifiers.map((each) => useOf(each, each.local)) };
    case 'ExportAllDeclaration':
      return node.exported ? { ...load, escape: node } : { ...load, form: 'star' };
    case 'TSExternalModuleReference':
      return receive(load, (node.parent as NodeOf<'TSImportEqualsDeclaration'>).id);
    case 'TSImportType':
      return node.qualifier ? { ...load, uses: [useOf(node, leftmost(node.qualifier))] } : follow(load, node);
    case 'TSModuleDeclaration':
      return { ...load, form: 'path' };
    case 'ImportExpression':
      return isMocker(node.parent) ? { ...load, form: 'mock', node: node.parent } : follow(load, node);
    case 'CallExpression': {
      if (node.arguments[0] !== source) return undefined;
      if (isMocker(node)) return { ...load, form: 'mock' };
      const callee = textOf(unwrap(node.callee));
      if (LOADER.test(callee) || /^(\w+\.)?createRequire\(/.test(textOf(definitionOf(node.callee))))
        return follow(load, node);
      return PATH_USER.test(callee) ? { ...load, form: 'path' } : undefined;
    }
    default:
      return undefined;
  }
}

function isMocker(node: Node): boolean {
  return node.type === 'CallExpression' && MOCKER.test(textOf(node.callee));
}

function leftmost(name: Node): Node {
  return name.type === 'TSQualifiedName' ? leftmost(name.left) : name;
}

function useOf(node: Node, key: Node): Use {
  return { name: keyOf({ key, computed: false })!, node, key };
}

function readImport(load: Load, node: NodeOf<'ImportDeclaration'>): Load {
  const whole = node.specifiers.find(({ type }) => type !== 'ImportSpecifier');
  for (const each of node.specifiers) if (each.type === 'ImportSpecifier') load.uses.push(useOf(each, each.imported));
  if (whole?.type === 'ImportNamespaceSpecifier' || (whole && !load.uses.length)) return receive(load, whole.local);
  return { ...load, form: load.uses.length ? 'list' : 'path' };
}

/** Records what becomes of an expression whose value is the module, or a promise of it. */
function follow(load: Load, expression: Node): Load {
  const value = withWrappers(expression);
  const { parent } = value;
  switch (parent.type) {
    case 'AwaitExpression':
    case 'YieldExpression':
      return follow(load, parent);
    case 'ArrowFunctionExpression':
      // As a compiler writes `import()`.
      if (textOf(parent.parent).startsWith('Promise.resolve().then(')) return follow(load, parent.parent);
      break;
    case 'ExpressionStatement':
    case 'ExportSpecifier':
      return parent.type === 'ExportSpecifier' ? { ...load, escape: value } : load;
    case 'TSQualifiedName':
      load.uses.push(useOf(parent, parent.right));
      return load;
    case 'MemberExpression': {
      const name = parent.object === value ? keyOf(parent) : undefined;
      const callback = name === 'then' ? callOf(parent)?.arguments[0] : undefined;
      if (callback && isFunction(callback)) return callback.params[0] ? receive(load, callback.params[0]) : load;
      if (!name || /^(then|catch|default)$/.test(name)) break;
      load.uses.push({ name, node: parent, key: parent.property });
      return load;
    }
    case 'VariableDeclarator':
      receive(load, parent.id);
      return isListDeclaration(load, parent) ? Object.assign(load, { form: 'list', node: parent.parent }) : load;
    case 'AssignmentExpression':
      if (parent.right === value) return receive(load, parent.left);
      return load;
    case 'CallExpression':
      if (INTEROP.test(textOf(parent.callee))) return follow(load, parent);
      break;
    case 'ArrayExpression': {
      const target = targetAmongAll(parent, value);
      if (target) return receive(load, target);
    }
  }
  // `typeof import()` only describes a module.
  if (load.node.type !== 'TSImportType') load.escape ??= value;
  return load;
}

/** In `const [a, b] = await Promise.all([...])`, the pattern that gets an item. */
function targetAmongAll(list: NodeOf<'ArrayExpression'>, item: Node): Node | undefined {
  if (methodCall(list.parent)?.name !== 'all' || list.parent.parent.type !== 'AwaitExpression') return undefined;
  const declarator = list.parent.parent.parent;
  if (declarator.type !== 'VariableDeclarator' || declarator.id.type !== 'ArrayPattern') return undefined;
  return declarator.id.elements[(list.elements as Node[]).indexOf(item)] ?? undefined;
}

function receive(load: Load, target: Node): Load {
  const binding = target.type === 'Identifier' ? bindingOf(target) : undefined;
  if (binding && !load.namespace) {
    load.namespace = binding.identifier;
    if (binding.declaration.parent.parent?.type === 'ExportNamedDeclaration') load.escape = target;
    for (const reference of referencesTo(binding)) Object.assign(load, follow(load, reference));
  } else if (target.type === 'ObjectPattern') {
    for (const property of target.properties) {
      const name = property.type === 'Property' ? keyOf(property) : undefined;
      if (name && property.type === 'Property') load.uses.push({ name, node: property, key: property.key });
      else load.escape = property;
    }
  } else load.escape = target;
  return load;
}

/** `const { a, b: c } = require(...)`, alone in its statement, which can be split in two. */
function isListDeclaration(load: Load, { id, parent }: NodeOf<'VariableDeclarator'>): boolean {
  if (id.type !== 'ObjectPattern' || id.typeAnnotation || load.namespace || load.escape) return false;
  const isPlain = id.properties.every((each) => each.type === 'Property' && each.value.type === 'Identifier');
  const isAlone = parent.type === 'VariableDeclaration' && parent.declarations.length === 1;
  return isPlain && id.properties.length > 0 && isAlone && /^(Program|BlockStatement)$/.test(parent.parent.type);
}

/** The variable that a use declares. */
export function localOf({ node }: Use): Identifier | undefined {
  if (node.type === 'ImportSpecifier') return node.local;
  return node.type === 'Property' && node.value.type === 'Identifier' ? node.value : undefined;
}

export function usesOfVariable(identifier: Identifier): Identifier[] {
  const binding = bindingOf(identifier);
  // In `{ a }`, the key and the value are two nodes at one place.
  return binding ? referencesTo(binding).filter(({ start }) => start !== identifier.start) : [];
}

// Dead code, which never runs and so neither asks nor changes anything.
import { connectionsOf } from './connections.js';
import { derive, type Facts } from '../flow/facts.js';
import { RUNTIME, SDK } from '../flow/values.js';
import { callersOf, runsTarget } from '../flow/reach.js';
import type { SourceFile } from '../syntax/source-file.js';
import type { ClassNode, Identifier, Node } from '../syntax/nodes.js';
import {
  type Body,
  bodyOf,
  closest,
  isClass,
  isFunction,
  isWritten,
  keyOf,
  nameOf,
  stringOf,
  textOf,
} from '../syntax/tree.js';

const CALLED_BY_NO_NAME = /^(constructor|toString|toJSON|valueOf|then|default|on[a-z]+)$/;

/** A named function or method that nothing mentions. A library could still call an object's or a subclass's method. */
export function isUnused(facts: Facts, body: Body): boolean {
  const name = isFunction(body) ? nameOf(body) : undefined;
  if (!name || CALLED_BY_NO_NAME.test(name) || facts.flow.edgesTo(body).length) return false;
  return isCalledByNameAlone(facts, body) && !mentionedNames(facts).has(name);
}

/** Whether only unused functions lead to the node. That cannot be said of a library, or of a file that nothing loads. */
export function isDead(facts: Facts, node: Node): boolean {
  const callers = [...callersOf(facts, [bodyOf(node)])];
  const starts = callers.filter((body) => !facts.flow.edgesTo(body).some((edge) => runsTarget(facts, edge)));
  return starts.length > 0 && starts.every((body) => loadedByEntries(facts).has(body.file) && isUnused(facts, body));
}

const loadedByEntries = derive((facts): Set<SourceFile> =>
  facts.flow.loadedBy(connectionsOf(facts).map(({ site }) => site.file)),
);

function isCalledByNameAlone(facts: Facts, body: Body): boolean {
  const { parent } = body;
  if (parent.type === 'MethodDefinition') {
    return !parent.decorators.length && !extendsLibrary(facts, closest(body, isClass)!, new Set());
  }
  if (parent.type === 'AssignmentExpression') return isExport(parent.left);
  const isDeclared = body.type === 'FunctionDeclaration' || parent.type === 'VariableDeclarator';
  return isDeclared && parent.type !== 'ExportDefaultDeclaration';
}

function extendsLibrary(facts: Facts, node: ClassNode, seen: Set<Node>): boolean {
  if (!node.superClass || seen.has(node)) return false;
  const parents = facts.valuesOf(node.superClass);
  const isKnown = parents.every((parent) => {
    if (parent.kind === 'class') return !extendsLibrary(facts, parent.node, seen.add(node));
    return parent.kind === 'external' && parent.module === SDK;
  });
  return !parents.length || !isKnown;
}

function isExport(node: Node): boolean {
  return node.type === 'MemberExpression' && isWritten(node) && /^(module\.)?exports$/.test(textOf(node.object));
}

/** `module.exports = { ... }` or `const { ... } = require(...)`. */
function isExportOrRequireList({ parent }: Node): boolean {
  if (parent.type === 'AssignmentExpression') return textOf(parent.left) === 'module.exports';
  const source = parent.type === 'VariableDeclarator' ? parent.init : undefined;
  return source?.type === 'CallExpression' && textOf(source.callee) === 'require';
}

const mentionedNames = derive((facts): Set<string> => {
  const names = new Set<string>();
  // The migration names an ask's key after the function that holds it.
  const keyed = new Set(facts.flow.callsInto(RUNTIME).map(({ site }) => site));
  for (const file of facts.flow.files) {
    for (const node of file.nodesOf('Identifier')) if (isMention(node)) names.add(node.name);
    for (const node of file.nodesOf('PrivateIdentifier'))
      if (node.parent.type === 'MemberExpression') names.add(keyOf(node.parent)!);
    for (const node of file.nodesOf('Literal')) {
      if (node.end - node.start < 64 && !keyed.has(node.parent)) names.add(stringOf(node) ?? '');
    }
  }
  return names;
});

/** Declaring, importing or exporting a name is no use of it, unless that gives it another. */
function isMention(node: Identifier): boolean {
  const { parent } = node;
  switch (parent.type) {
    case 'FunctionDeclaration':
    case 'FunctionExpression':
    case 'VariableDeclarator':
      return parent.id !== node;
    case 'MethodDefinition':
    case 'TSMethodSignature':
      return parent.computed;
    case 'ImportSpecifier':
      return textOf(parent.imported) !== parent.local.name;
    case 'ExportSpecifier':
      return textOf(parent.local) !== textOf(parent.exported);
    case 'AssignmentExpression':
      return !(parent.left.type === 'MemberExpression' && isExport(parent.left) && keyOf(parent.left) === node.name);
    case 'Property':
      return !parent.shorthand || !isExportOrRequireList(parent.parent);
    default:
      return !isExport(parent);
  }
}

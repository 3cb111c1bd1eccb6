// Turns each piece of syntax into links between cells.
import { HANDLER_FIELD } from '../catalog/flow-sdk.js';
import type { SourceFile } from '../syntax/source-file.js';
import type { FunctionNode, Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { callOf, closest, enclosingFunction, isClass, keyOf, unwrap } from '../syntax/tree.js';
import { callBuiltInMethod } from './built-in-methods.js';
import { argumentCells, construct, type Invoke, invoke } from './calls.js';
import { connectClass, defineMember } from './classes.js';
import { assignAppHandler } from './framework-model.js';
import type { Graph } from './graph.js';
import type { Modules } from './modules.js';
import { assignFallbackHandler, replaceHandler } from './sdk-model.js';
import { alternativesOf } from './returns.js';
import { Cell } from './solver.js';
import type { ObjectValue } from './values.js';

/** Longer array literals are lists of like things, and shorter ones may be tuples. */
const LONGEST_TUPLE = 6;

export function connectFile(graph: Graph, modules: Modules, file: SourceFile): void {
  graph.size += file.nodes.length;
  modules.connect(file);
  for (const node of file.nodes) connect(graph, modules, node);
}

function connect(graph: Graph, modules: Modules, node: Node): void {
  switch (node.type) {
    // Half of all nodes, which would otherwise be compared with every case.
    case 'Identifier':
    case 'Literal':
    case 'Property':
      return;
    case 'MemberExpression':
      if (callOf(node) || (node.parent.type === 'AssignmentExpression' && isPlainTarget(node))) return;
      return void graph.read(graph.cellOf(node.object), keyOf(node), graph.cellOf(node), node);
    case 'CallExpression':
      return modules.connectCall(node) ? undefined : connectCall(graph, node);
    case 'NewExpression':
      return connectCall(graph, node);
    case 'VariableDeclarator':
      return node.init ? assign(graph, node.id, graph.cellOf(node.init)) : undefined;
    case 'AssignmentExpression':
      if (node.operator === '=') return assign(graph, node.left, graph.cellOf(node.right));
      graph.link(graph.cellOf(node.left), graph.cellOf(node));
      return assign(graph, node.left, /^(\?\?|\|\||&&)=$/.test(node.operator) ? graph.cellOf(node.right) : graph.data);
    case 'ObjectExpression':
      return connectObject(graph, node);
    case 'ArrayExpression':
      return connectArray(graph, node);
    case 'FunctionDeclaration':
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
      return connectFunction(graph, node);
    case 'ClassDeclaration':
    case 'ClassExpression':
      return connectClass(graph, node);
    case 'YieldExpression':
      return connectYield(graph, node);
    case 'LogicalExpression':
    case 'ConditionalExpression':
    case 'TSAsExpression':
    case 'TSTypeAssertion':
      for (const operand of alternativesOf(node)) graph.link(graph.cellOf(operand), graph.cellOf(node));
      return;
    case 'ForOfStatement':
    case 'ForInStatement': {
      const target = node.left.type === 'VariableDeclaration' ? node.left.declarations[0]!.id : node.left;
      return assign(
        graph,
        target,
        node.type === 'ForInStatement' ? graph.data : graph.iterate(graph.cellOf(node.right)),
      );
    }
    case 'CatchClause':
      return node.param ? assign(graph, node.param, graph.unknown) : undefined;
    case 'TaggedTemplateExpression': {
      const args = [graph.data, ...argumentCells(graph, node.quasi.expressions)];
      return invoke(graph, graph.cellOf(node.tag), { site: node, args, result: graph.cellOf(node), how: 'call' });
    }
    case 'Super':
      return connectSuper(graph, node);
    case 'TSEnumDeclaration':
      return connectEnum(graph, node);
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
      return graph.add(graph.cellOf(node.id), { kind: 'type', node });
    case 'TSQualifiedName':
      return void graph.read(graph.cellOf(node.left), node.right.name, graph.cellOf(node));
    case 'MetaProperty':
      return graph.link(graph.data, graph.cellOf(node));
  }
}

function isPlainTarget(node: Node): boolean {
  return node.parent.type === 'AssignmentExpression' && node.parent.left === node && node.parent.operator === '=';
}

function assign(graph: Graph, pattern: Node, value: Cell): void {
  const target = unwrap(pattern);
  switch (target.type) {
    case 'Identifier':
      return graph.link(value, graph.cellOf(target));
    case 'MemberExpression': {
      const name = keyOf(target);
      // Setters are rare, so they are found by name alone.
      if (name) graph.link(value, graph.cellNamed(`setter ${name}`));
      if (name === 'fallbackRequestHandler')
        assignFallbackHandler(graph, pattern.parent, graph.cellOf(target.object), value);
      if (HANDLER_FIELD.test(name ?? '')) replaceHandler(graph, pattern.parent, graph.cellOf(target.object), value);
      if (name?.startsWith('on')) assignAppHandler(graph, pattern.parent, name, graph.cellOf(target.object), value);
      return graph.write(graph.cellOf(target.object), name, value);
    }
    case 'AssignmentPattern':
      assign(graph, target.left, value);
      return assign(graph, target.left, graph.cellOf(target.right));
    case 'RestElement':
      return assign(graph, target.argument, value);
    case 'TSParameterProperty':
      return assign(graph, target.parameter, value);
    case 'ObjectPattern':
      graph.link(value, graph.cellOf(target));
      return takeObjectApart(graph, target);
    case 'ArrayPattern':
      return target.elements.forEach((element, index) => {
        if (element?.type === 'RestElement')
          assign(graph, element, graph.of(graph.list(element, graph.iterate(value))));
        else if (element) assign(graph, element, graph.read(value, String(index)));
      });
  }
}

function takeObjectApart(graph: Graph, pattern: NodeOf<'ObjectPattern'>): void {
  const whole = graph.cellOf(pattern);
  for (const property of pattern.properties) {
    if (property.type === 'RestElement') assign(graph, property, whole);
    else assign(graph, property.value, graph.read(whole, keyOf(property), graph.cellOf(property), property));
  }
}

function connectCall(graph: Graph, node: Invocation): void {
  const callee = unwrap(node.callee);
  const args = argumentCells(graph, node.arguments);
  const constructs = node.type === 'NewExpression';
  const call: Invoke = { site: node, args, result: graph.cellOf(node), how: 'call', constructs };
  if (callee.type === 'Super') {
    const parents = graph.cellOf(closest(node, isClass)!.superClass!);
    return graph.watch(parents, (parent) => parent.kind === 'class' && construct(graph, parent, call));
  }
  if (callee.type === 'MemberExpression' && !constructs) {
    const name = keyOf(callee);
    call.receiver = graph.cellOf(callee.object);
    const owners = name === undefined ? call.receiver : callBuiltInMethod(graph, name, call.receiver, call);
    graph.read(owners, name, graph.cellOf(callee), callee);
  }
  invoke(graph, graph.cellOf(callee), call);
}

function connectFunction(graph: Graph, node: FunctionNode): void {
  const { value } = graph.signatureOf(node);
  graph.add(graph.cellOf(node), value);
  if (node.id) graph.add(graph.cellOf(node.id), value);
  for (const parameter of node.params) assign(graph, parameter, graph.cellOf(parameter));
}

function connectObject(graph: Graph, node: NodeOf<'ObjectExpression'>): void {
  const object: ObjectValue = { kind: 'object', node };
  for (const property of node.properties) {
    if (property.type === 'SpreadElement') {
      graph.link(graph.cellOf(property.argument), graph.parentsOf(object));
      for (const field of object.fields?.values() ?? []) field.isOwn = false;
      continue;
    }
    defineMember(graph, object, keyOf(property), property.kind, property.value);
    if (property.value.type === 'FunctionExpression') graph.add(graph.signatureOf(property.value).self, object);
  }
  graph.add(graph.cellOf(node), object);
}

function connectArray(graph: Graph, node: NodeOf<'ArrayExpression'>): void {
  const list = graph.list(node);
  const isTuple =
    node.elements.length <= LONGEST_TUPLE && !node.elements.some((each) => each?.type === 'SpreadElement');
  node.elements.forEach((element, index) => {
    const slot = graph.field(list, isTuple ? String(index) : '*');
    if (element?.type === 'SpreadElement') graph.iterate(graph.cellOf(element.argument), slot);
    else if (element) graph.link(graph.cellOf(element), slot);
  });
  graph.add(graph.cellOf(node), list);
}

function connectYield(graph: Graph, node: NodeOf<'YieldExpression'>): void {
  if (!node.argument) return;
  const given = graph.cellOf(node.argument);
  const owner = enclosingFunction(node)!;
  // Compilers turn `await` into `yield`, in a generator that they pass to a helper.
  if (owner.parent.type === 'CallExpression') return graph.link(given, graph.cellOf(node));
  graph.add(graph.signatureOf(owner).returned, graph.list(node, node.delegate ? graph.iterate(given) : given));
  graph.link(graph.unknown, graph.cellOf(node));
}

function connectSuper(graph: Graph, node: Node): void {
  const owner = closest(node, isClass);
  graph.link(owner ? graph.parentsOf(graph.classOf(owner).prototype) : new Cell(), graph.cellOf(node));
}

function connectEnum(graph: Graph, node: NodeOf<'TSEnumDeclaration'>): void {
  const object: ObjectValue = { kind: 'object', node };
  for (const { id, initializer } of node.body.members) {
    const name = keyOf({ key: id, computed: false });
    graph.link(initializer ? graph.cellOf(initializer) : graph.data, graph.field(object, name ?? '*'));
  }
  graph.add(graph.cellOf(node.id), object);
}

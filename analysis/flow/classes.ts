import type { ClassNode, Node } from '../syntax/nodes.js';
import { identifiersIn } from '../syntax/scope.js';
import { isField, isFunction, keyOf, textOf } from '../syntax/tree.js';
import type { Graph } from './graph.js';
import type { ClassValue, Value } from './values.js';

export function defineMember(graph: Graph, owner: Value, name: string | undefined, kind: string, value: Node): void {
  if (kind === 'set' && isFunction(value)) {
    const [parameter] = graph.signatureOf(value).parameters;
    return parameter && graph.link(graph.cellNamed(`setter ${name}`), parameter);
  }
  const field = graph.field(owner, name ?? '*');
  field.isOwn = name !== undefined;
  if (kind === 'get' && name !== undefined) graph.getterNames.add(name);
  if (kind === 'get') graph.add(field, { kind: 'getter', node: value });
  else graph.link(graph.cellOf(value), field);
}

export function connectClass(graph: Graph, node: ClassNode): void {
  const value = graph.classOf(node);
  graph.add(graph.cellOf(node), value);
  if (node.id) graph.add(graph.cellOf(node.id), value);
  graph.add(graph.field(value, 'prototype'), value.prototype);
  for (const member of node.body.body) {
    if (member.type === 'MethodDefinition' && member.value.body) {
      if (member.kind === 'constructor') {
        storeParameterProperties(graph, value, member.value.params);
        for (const name of node.superClass ? fieldsMadeIn(member.value.body) : [])
          graph.field(value.prototype, name).isOwn = true;
      } else defineMember(graph, member.static ? value : value.prototype, keyOf(member), member.kind, member.value);
    } else if (isField(member) && member.value) {
      graph.write(member.static ? graph.of(value) : value.self, keyOf(member), graph.cellOf(member.value));
      // A field hides what the base class has under its name, unless it is made from that, as by `bind`.
      const name = member.static ? undefined : keyOf(member);
      if (name && !textOf(member.value).includes(`this.${name}`)) graph.field(value.prototype, name).isOwn = true;
    }
  }
  if (node.superClass) graph.watch(graph.cellOf(node.superClass), (parent) => inherit(graph, value, parent));
  for (const { expression } of node.implements ?? []) {
    graph.watch(graph.cellOf(expression), (type) => {
      if (type.kind === 'type') graph.add(graph.field(type, '<implementers>'), value.typical);
    });
  }
}

/** As `this.client = new Client()`, which is how a field is set once types are stripped, and hides the base class's too. */
function fieldsMadeIn(body: Node): string[] {
  return (body.type === 'BlockStatement' ? body.body : []).flatMap((statement) => {
    const made = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
    if (made?.type !== 'AssignmentExpression' || made.operator !== '=' || made.right.type !== 'NewExpression')
      return [];
    const { left, file } = made;
    const name = left.type === 'MemberExpression' && left.object.type === 'ThisExpression' ? keyOf(left) : undefined;
    const readSoFar = file.text.slice(body.start, left.start) + textOf(made.right);
    return name && !readSoFar.includes(`this.${name}`) ? name : [];
  });
}

function storeParameterProperties(graph: Graph, owner: ClassValue, parameters: Node[]): void {
  for (const parameter of parameters) {
    if (parameter.type !== 'TSParameterProperty') continue;
    for (const identifier of identifiersIn(parameter))
      graph.write(owner.self, identifier.name, graph.cellOf(identifier));
  }
}

function inherit(graph: Graph, child: ClassValue, parent: Value): void {
  const prototypes = graph.parentsOf(child.prototype);
  graph.add(graph.parentsOf(child), parent);
  if (parent.kind === 'class') {
    graph.add(prototypes, parent.prototype);
    graph.link(child.self, parent.self);
  } else if (parent.kind === 'external') {
    graph.add(prototypes, graph.derive(parent, '()', child.node));
  } else graph.link(graph.unknown, prototypes);
}

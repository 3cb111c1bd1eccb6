import { append } from '../syntax/source-file.js';
import type { FunctionNode, Node, NodeOf } from '../syntax/nodes.js';
import { isField } from '../syntax/tree.js';
import type { Graph } from './graph.js';
import { callKnownLibrary } from './known-libraries.js';
import { Cell } from './solver.js';
import { type ClassValue, DATA, type Edge, type External, LOST, type Value } from './values.js';

/** A call in the source, or one that a built-in or a library makes on its behalf. */
export interface Invoke {
  site: Node;
  args: Cell[];
  result: Cell;
  how: Edge['how'];
  via?: External | undefined;
  receiver?: Cell | undefined;
  constructs?: boolean;
  /** The callee is a built-in method that has a model of its own, if it is not the project's. */
  modelled?: boolean;
}

/** How many positions of a spread argument are told apart, enough for `(...args) => handler(...args)`. */
const SPREAD_POSITIONS = 4;

/** Joins a catalog's groups of names with the model of each group. */
export function modelsByName<Model, Groups extends Record<string, string[]>>(
  groups: Groups,
  models: Record<keyof Groups, Model>,
): Map<string, Model> {
  return new Map(Object.entries(groups).flatMap(([group, names]) => names.map((name) => [name, models[group]!])));
}

export function argumentCells(graph: Graph, args: Node[]): Cell[] {
  const cells: Cell[] = [];
  for (const argument of args) {
    if (argument.type === 'SpreadElement') cells.push(...spreadCells(graph, graph.cellOf(argument.argument)));
    else cells.push(graph.cellOf(argument));
  }
  return cells;
}

export function spreadCells(graph: Graph, list: Cell): Cell[] {
  return Array.from({ length: SPREAD_POSITIONS }, (_, index) => graph.read(list, String(index)));
}

export function invoke(graph: Graph, callee: Cell, call: Invoke, seen?: Set<Value>): void {
  graph.watch(callee, (value) => {
    switch (value.kind) {
      case 'function':
        return call.constructs ? constructWithFunction(graph, value, call) : enter(graph, value.node, call);
      case 'class':
        if (!call.constructs) return;
        graph.add(call.result, graph.instantiate(value, call.site));
        return construct(graph, value, call);
      case 'bound':
        if ((seen ??= new Set()).has(value)) return;
        return invoke(graph, value.target, { ...call, args: [...value.args, ...call.args] }, seen.add(value));
      case 'external':
        if (call.how !== 'call' && call.how !== 'library') return callAsCallback(graph, value, call);
        if (value.wraps) callWrapped(graph, value, call, (seen ??= new Set()));
        return call.how === 'call' ? callLibrary(graph, value, call) : undefined;
      case 'unknown':
        if (value === LOST) for (const argument of call.args) graph.escaping.add(argument);
        if (call.how === 'library') return;
        graph.add(call.result, value);
        if (!call.modelled) handOver(graph, call, undefined);
        return;
      case 'data':
        if (call.how === 'call' && !call.modelled) graph.add(call.result, DATA);
    }
  });
}

function enter(graph: Graph, target: FunctionNode, { site, args, result, how, via, receiver }: Invoke): void {
  const { parameters, rest, returned, passedBack, self } = graph.signatureOf(target);
  graph.addEdge({ site, target, how, via });
  args.forEach((argument, index) => {
    const parameter = parameters[index] ?? (rest && graph.field(rest, String(index - parameters.length)));
    if (parameter) graph.link(argument, parameter);
  });
  if (receiver && target.type !== 'ArrowFunctionExpression' && target.parent.type !== 'MethodDefinition') {
    graph.link(receiver, self);
  }
  graph.link(returned, result);
  for (const index of passedBack) if (args[index]) graph.link(args[index], result);
}

function constructWithFunction(graph: Graph, value: Value & { kind: 'function' }, call: Invoke): void {
  const prototype = graph.field(value, 'prototype');
  if (!prototype.values.length) graph.add(prototype, { kind: 'object', node: value.node });
  const instance = graph.of({ kind: 'object', node: call.site, parents: prototype });
  graph.link(instance, call.result);
  enter(graph, value.node, { ...call, receiver: instance });
}

/** Runs a class's field initialisers and its constructor, or the one that it inherits. */
export function construct(graph: Graph, value: ClassValue, call: Invoke, seen: Set<Value> = new Set()): void {
  if (seen.has(value)) return;
  seen.add(value);
  let own: NodeOf<'MethodDefinition'> | undefined;
  for (const member of value.node.body.body) {
    if (member.type === 'MethodDefinition' && member.kind === 'constructor' && member.value.body) own = member;
    if (isField(member) && member.value && !member.static) {
      graph.addEdge({ site: call.site, target: member, how: 'call' });
    }
  }
  if (own) return enter(graph, own.value as FunctionNode, { ...call, result: new Cell() });
  if (!value.node.superClass) return;
  graph.watch(graph.cellOf(value.node.superClass), (parent) => {
    if (parent.kind === 'class') construct(graph, parent, call, seen);
  });
}

/** As in `names.map(String)`. */
function callAsCallback(graph: Graph, callee: External, call: Invoke): void {
  graph.add(call.result, graph.derive(callee, '()', call.site));
}

function callWrapped(graph: Graph, wrapper: External, call: Invoke, seen: Set<Value>): void {
  if (seen.has(wrapper)) return;
  graph.watch(wrapper.wraps!, () => graph.wrappers.add(wrapper.site!));
  const via = call.via ?? wrapper;
  invoke(graph, wrapper.wraps!, { ...call, how: 'library', via, constructs: false }, seen.add(wrapper));
}

function callLibrary(graph: Graph, callee: External, call: Invoke): void {
  const found = { site: call.site, callee };
  graph.libraryCalls.push(found);
  append(graph.callsByLibrary, callee.module, found);
  if (callKnownLibrary(graph, callee, call)) return;
  const result = graph.derive(callee, '()', call.site);
  if (!call.modelled) handOver(graph, call, callee, result.kind === 'external' ? result : undefined);
  graph.add(call.result, result);
}

/** A function that is given to a library may be called by it, or by whoever calls what the library returns. */
export function handOver(graph: Graph, call: Invoke, via: External | undefined, returned?: External): void {
  const { site, result } = call;
  const wraps = returned && call.args.some((each) => each !== graph.data) ? (returned.wraps = new Cell()) : undefined;
  let args: Cell[] | undefined;
  for (const argument of call.args) {
    if (argument === graph.data) continue;
    graph.watch(argument, (value) => {
      if (value.kind !== 'function' && value.kind !== 'bound') return;
      args ??= [0, 1, 2, 3].map((index) => (via ? graph.of(graph.derive(via, `<${index}>`, site)) : graph.unknown));
      if (wraps) graph.add(wraps, value);
      invoke(graph, graph.of(value), { site, args, result, how: 'library', via });
    });
  }
}

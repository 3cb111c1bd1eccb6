// Library functions whose handling of their arguments is known.
import {
  FASTIFY_ROUTE_OPTIONS,
  GLOBAL_FUNCTIONS,
  GLOBALS_GIVING_DATA,
  LIBRARIES_GIVING_DATA,
  RETURNS_ITS_ARGUMENT,
  RUNTIME_GIVING_DATA,
  SCHEMA_LIBRARIES,
} from '../catalog/flow-libraries.js';
import { isInvocation, stringOf } from '../syntax/tree.js';
import { handOver, type Invoke, invoke, modelsByName, spreadCells } from './calls.js';
import { callFramework } from './framework-model.js';
import type { Graph } from './graph.js';
import { callSdk } from './sdk-model.js';
import { Cell } from './solver.js';
import { DATA, type External, GLOBAL, type ObjectValue, RUNTIME, SDK, UNKNOWN } from './values.js';

/** Returns false where the library is not known, so that the caller assumes the worst. */
export function callKnownLibrary(graph: Graph, callee: External, call: Invoke): boolean {
  if (callee.module !== GLOBAL && callFramework(graph, callee, call)) return true;
  if (callee.module === SDK) return callSdk(graph, callee, call);
  if (callee.module === GLOBAL) return callGlobal(graph, callee, call);
  if (callee.module === RUNTIME) return callRuntime(graph, callee, call);
  if (LIBRARIES_GIVING_DATA.test(`${callee.module} ${callee.path}`) && !call.modelled) {
    handOver(graph, { ...call, result: new Cell() }, callee);
    graph.link(graph.data, call.result);
    return true;
  }
  if (SCHEMA_LIBRARIES.test(callee.module) && !call.modelled) {
    handOver(graph, { ...call, result: new Cell() }, callee);
    graph.add(call.result, graph.derive(callee, '()', call.site));
    return true;
  }
  if (callee.module === 'fastify' && callee.path.endsWith('.route') && call.args[0]) {
    const listeners = FASTIFY_ROUTE_OPTIONS.map((name) => graph.read(call.args[0]!, name));
    handOver(graph, { ...call, args: listeners, result: new Cell() }, callee);
  }
  const [plugin, options] = call.args;
  if (callee.module === 'fastify' && callee.path.endsWith('.register') && plugin && options) {
    const given = (index: number): Cell => graph.of(graph.derive(callee, `<${index}>`, call.site));
    const args = [given(0), options, given(2)];
    invoke(graph, plugin, { site: call.site, args, result: new Cell(), how: 'library', via: callee });
    // Options may also be a function that makes them.
    handOver(graph, { ...call, args: [options], result: new Cell() }, callee);
    graph.add(call.result, graph.derive(callee, '()', call.site));
    return true;
  }
  const [store, callback] = call.args;
  if (!/^AsyncLocalStorage\(\)\.(run|enterWith)$/.test(callee.path) || !store) return false;
  graph.link(store, graph.field(callee.owner!, '*'));
  if (callback) invoke(graph, callback, { ...call, args: call.args.slice(2), receiver: undefined });
  return true;
}

function callRuntime(graph: Graph, callee: External, call: Invoke): boolean {
  const [first, second] = call.args;
  if (first && RETURNS_ITS_ARGUMENT.test(callee.path)) graph.link(first, call.result);
  else if (second && callee.path === 'once') {
    invoke(graph, second, { ...call, args: [], result: new Cell(), how: 'library', via: callee });
    graph.link(graph.data, call.result);
  } else if (RUNTIME_GIVING_DATA.test(callee.path)) {
    graph.link(graph.data, call.result);
  } else return false;
  return true;
}

function callGlobal(graph: Graph, callee: External, call: Invoke): boolean {
  const model = GLOBAL_MODELS.get(callee.path);
  if (model) model(graph, call.args[0] ?? new Cell(), call, callee);
  else if (GLOBALS_GIVING_DATA.test(callee.path) && !call.modelled) graph.link(graph.data, call.result);
  else return false;
  return true;
}

type Model = (graph: Graph, first: Cell, call: Invoke, callee: External) => void;

function collectionOfEntries(kind: 'object' | 'map'): Model {
  return (graph, entries, { site, result }) => {
    const value: ObjectValue = { kind, node: site };
    graph.read(graph.iterate(entries), '1', graph.field(value, '*'));
    graph.add(result, value);
  };
}

const GLOBAL_MODELS = modelsByName<Model, typeof GLOBAL_FUNCTIONS>(GLOBAL_FUNCTIONS, {
  mapOfEntries: collectionOfEntries('map'),
  objectOfEntries: collectionOfEntries('object'),
  listOfItems: (graph, first, { site, result, args: [, mapper] }) => {
    const elements = graph.iterate(first);
    const mapped = new Cell();
    if (mapper) invoke(graph, mapper, { site, args: [elements, graph.data], result: mapped, how: 'each' });
    graph.add(result, graph.list(site, mapper ? mapped : elements));
  },
  listOfArgument: (graph, first, { site, result }) => graph.add(result, graph.list(site, first)),
  values: (graph, first, { site, result }) => graph.add(result, graph.list(site, graph.read(first, undefined))),
  entries: (graph, first, { site, result }) => {
    graph.add(result, graph.list(site, graph.of(graph.pair(site, graph.read(first, undefined)))));
  },
  inherit: (graph, first, { site, result }) => graph.add(result, { kind: 'object', node: site, parents: first }),
  assign: (graph, first, { args, result }) => {
    graph.watch(first, (target) => {
      if (target.kind !== 'object' && target.kind !== 'function' && target.kind !== 'class') return;
      for (const source of args.slice(1)) graph.link(source, graph.parentsOf(target));
    });
    graph.link(first, result);
  },
  store: (graph, target, { site, result, args: [, , stored] }) => {
    if (stored) graph.write(target, stringOf(isInvocation(site) ? site.arguments[1] : undefined), stored);
    graph.link(graph.data, result);
  },
  identity: (graph, first, { result }) => graph.link(first, result),
  apply: (graph, target, call) => {
    const [, receiver, list] = call.args;
    invoke(graph, target, { ...call, receiver, args: list ? spreadCells(graph, list) : [] });
  },
  anyItem: (graph, first, { result }) => graph.iterate(first, result),
  outcomes: (graph, first, { site, result }) => {
    const outcome: ObjectValue = { kind: 'object', node: site };
    graph.iterate(first, graph.field(outcome, 'value'));
    graph.add(graph.field(outcome, 'status'), DATA);
    graph.add(graph.field(outcome, 'reason'), UNKNOWN);
    graph.add(result, graph.list(site, graph.of(outcome)));
  },
  promise: (graph, _executor, call, callee) => handOver(graph, { ...call, result: new Cell() }, callee),
  timer: (graph, _callback, call, callee) => {
    handOver(graph, { ...call, result: new Cell() }, callee);
    graph.add(call.result, graph.derive(callee, '()', call.site));
  },
  resolve: (graph, first, _call, callee) => graph.link(first, graph.cellOf(callee.site!)),
});

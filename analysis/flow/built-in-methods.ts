// How values pass through the methods of arrays, maps, promises and functions.
import { ALSO_IN_LIBRARIES, COLLECTION_METHODS, NAMESPACES } from '../catalog/flow-methods.js';
import { type Invoke, invoke, modelsByName, spreadCells } from './calls.js';
import type { Graph } from './graph.js';
import { Cell } from './solver.js';
import { type Edge, GLOBAL, isExternal, SDK, type Value } from './values.js';

type Model = (graph: Graph, receiver: Cell, call: Invoke) => void;

function callBack(graph: Graph, call: Invoke, index: number, how: Edge['how'], args: Cell[]): Cell {
  const result = new Cell();
  if (call.args[index]) invoke(graph, call.args[index], { site: call.site, args, result, how });
  return result;
}

const items = (graph: Graph, receiver: Cell): Cell => graph.read(receiver, undefined);
const each = (graph: Graph, receiver: Cell, call: Invoke): Cell =>
  callBack(graph, call, 0, 'each', [items(graph, receiver), graph.data]);
const giveList = (graph: Graph, call: Invoke, elements: Cell): void =>
  graph.add(call.result, graph.list(call.site, elements));

/** Lists give their items, and anything else is an item itself. */
function flattened(graph: Graph, sources: Cell[]): Cell {
  const [elements, lists] = [new Cell(), new Cell()];
  for (const source of sources) {
    graph.watch(source, (value) => graph.add(value.kind === 'list' ? lists : elements, value));
  }
  return graph.read(lists, undefined, elements);
}

const COLLECTION_MODELS = modelsByName<Model, typeof COLLECTION_METHODS>(COLLECTION_METHODS, {
  visit: (graph, receiver, call) => {
    each(graph, receiver, call);
    graph.link(graph.data, call.result);
  },
  replace: (graph, _receiver, call) => {
    callBack(graph, call, 1, 'each', [graph.data, graph.data, graph.data]);
    graph.link(graph.data, call.result);
  },
  map: (graph, receiver, call) => giveList(graph, call, each(graph, receiver, call)),
  flatMap: (graph, receiver, call) => giveList(graph, call, flattened(graph, [each(graph, receiver, call)])),
  flat: (graph, receiver, call) => giveList(graph, call, flattened(graph, [items(graph, receiver)])),
  concat: (graph, receiver, call) => giveList(graph, call, flattened(graph, [receiver, ...call.args])),
  select: (graph, receiver, call) => {
    const elements = items(graph, receiver);
    callBack(graph, call, 0, 'each', [elements, elements]);
    giveList(graph, call, elements);
  },
  find: (graph, receiver, call) => {
    each(graph, receiver, call);
    graph.read(receiver, undefined, call.result);
  },
  reduce: (graph, receiver, call) => {
    const elements = items(graph, receiver);
    graph.link(call.args[1] ?? elements, call.result);
    graph.link(callBack(graph, call, 0, 'each', [call.result, elements, graph.data]), call.result);
  },
  copy: (graph, receiver, call) => {
    graph.watch(receiver, (value) => value.kind === 'data' && graph.add(call.result, value));
    giveList(graph, call, items(graph, receiver));
  },
  entries: (graph, receiver, call) => giveList(graph, call, graph.of(graph.pair(call.site, items(graph, receiver)))),
  take: (graph, receiver, call) => {
    graph.watch(receiver, (value) => {
      if (value.kind === 'external') graph.link(graph.field(value, '*'), call.result);
      else graph.read(graph.of(value), undefined, call.result);
    });
  },
  append: (graph, receiver, call) => {
    for (const argument of call.args) graph.write(receiver, undefined, argument);
    graph.link(receiver, call.result);
  },
  set: (graph, receiver, call) => {
    if (call.args[1]) graph.write(receiver, undefined, call.args[1]);
    graph.link(receiver, call.result);
  },
});

// A promise stands for what it resolves to.
const PROMISE_MODELS = new Map(
  Object.entries<Model>({
    then: (graph, receiver, call) => {
      graph.link(callBack(graph, call, 0, 'then', [receiver]), call.result);
      graph.link(callBack(graph, call, 1, 'catch', [graph.unknown]), call.result);
    },
    catch: (graph, receiver, call) => {
      graph.link(receiver, call.result);
      graph.link(callBack(graph, call, 0, 'catch', [graph.unknown]), call.result);
    },
    finally: (graph, receiver, call) => {
      graph.link(receiver, call.result);
      callBack(graph, call, 0, 'finally', []);
    },
  }),
);

const FUNCTION_MODELS = new Map(
  Object.entries<Model>({
    call: (graph, target, call) => invoke(graph, target, { ...call, receiver: call.args[0], args: call.args.slice(1) }),
    apply: (graph, target, call) => {
      const args = call.args[1] ? spreadCells(graph, call.args[1]) : [];
      invoke(graph, target, { ...call, receiver: call.args[0], args });
    },
    bind: (graph, target, call) => {
      graph.watch(target, (value) => {
        const hasOwnThis = value.kind === 'function' && value.node.type !== 'ArrowFunctionExpression';
        if (!hasOwnThis || !call.args[0] || value.node.parent.type === 'MethodDefinition') return;
        graph.link(call.args[0], graph.signatureOf(value.node).self);
      });
      if (call.args.length > 1) graph.add(call.result, { kind: 'bound', target, args: call.args.slice(1) });
      else graph.link(target, call.result);
    },
  }),
);

const isNamespace = (value: Value): boolean => isExternal(value, GLOBAL, NAMESPACES);

/** Returns the receivers for which the method still has to be looked up and called. */
export function callBuiltInMethod(graph: Graph, name: string, receiver: Cell, call: Invoke): Cell {
  const promise = PROMISE_MODELS.get(name);
  if (promise) {
    promise(graph, receiver, call);
    return new Cell();
  }
  const model = COLLECTION_MODELS.get(name) ?? FUNCTION_MODELS.get(name);
  if (!model) return receiver;
  const onFunction = FUNCTION_MODELS.has(name);
  const [builtIn, others] = [new Cell(), new Cell()];
  let applied = false;
  call.modelled = !onFunction && !ALSO_IN_LIBRARIES.test(name);
  graph.watch(receiver, (value) => {
    if (isNamespace(value)) return graph.add(others, value);
    const isCallable = value.kind === 'function' || value.kind === 'bound';
    const isLibraryMethod = value.kind === 'external' && (value.module === SDK || value.owner !== undefined);
    const fits = onFunction ? isCallable || isLibraryMethod : !isCallable && !/^(object|class)$/.test(value.kind);
    if (!fits || (!onFunction && (value.kind === 'external' || value.kind === 'unknown'))) graph.add(others, value);
    if (!fits) return;
    graph.add(builtIn, value);
    if (!applied) model(graph, builtIn, call);
    applied = true;
  });
  return others;
}

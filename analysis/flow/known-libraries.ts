// Library functions whose handling of their arguments is known.
import { handOver, type Invoke, invoke } from './calls.js';
import type { Graph } from './graph.js';
import { callSdk } from './sdk-model.js';
import { Cell } from './solver.js';
import { type External, GLOBAL, type ObjectValue, RUNTIME, SDK } from './values.js';

/** Returns false where the library is not known, so that the caller assumes the worst. */
export function callKnownLibrary(graph: Graph, callee: External, call: Invoke): boolean {
  if (callee.module === SDK) return callSdk(graph, callee, call);
  if (callee.module === GLOBAL) return callGlobal(graph, callee, call);
  if (callee.module === RUNTIME) return callRuntime(graph, callee, call);
  if (LIBRARY_DATA.test(`${callee.module} ${callee.path}`) && !call.modelled) {
    handOver(graph, { ...call, result: new Cell() }, callee);
    graph.link(graph.data, call.result);
    return true;
  }
  const [store, callback] = call.args;
  if (callee.path !== 'AsyncLocalStorage().run' || !store || !callback) return false;
  graph.link(store, graph.field(callee.owner!, '*'));
  invoke(graph, callback, { ...call, args: call.args.slice(2), receiver: undefined });
  return true;
}

/** The runtime's helpers that give back the server or the handler that they wrap. */
export const RETURNS_ITS_ARGUMENT = /^(with[A-Z]\w+|replayable)$/;

function callRuntime(graph: Graph, callee: External, call: Invoke): boolean {
  const [first, second] = call.args;
  if (first && RETURNS_ITS_ARGUMENT.test(callee.path)) graph.link(first, call.result);
  else if (second && callee.path === 'once') {
    invoke(graph, second, { ...call, args: [], result: new Cell(), how: 'library', via: callee });
    graph.link(graph.data, call.result);
  } else if (/^(elicit|sample|request(Roots|Input)|client(Capabilities|Version))$/.test(callee.path)) {
    graph.link(graph.data, call.result);
  } else return false;
  return true;
}

function callGlobal(graph: Graph, callee: External, call: Invoke): boolean {
  const { site, result, args } = call;
  const [first = new Cell(), second] = args;
  const collection = (kind: 'object' | 'map', entries: Cell): void => {
    const value: ObjectValue = { kind, node: site };
    graph.read(graph.iterate(entries), '1', graph.field(value, '*'));
    graph.add(result, value);
  };
  switch (callee.path) {
    case 'Map':
    case 'WeakMap':
      collection('map', first);
      return true;
    case 'Object.fromEntries':
      collection('object', first);
      return true;
    case 'Set':
    case 'WeakSet':
    case 'Array':
    case 'Array.from': {
      const elements = graph.iterate(first);
      const mapped = new Cell();
      if (second) invoke(graph, second, { site, args: [elements, graph.data], result: mapped, how: 'each' });
      graph.add(result, graph.list(site, second ? mapped : elements));
      return true;
    }
    case 'WeakRef':
      graph.add(result, graph.list(site, first));
      return true;
    case 'Object.values':
      graph.add(result, graph.list(site, graph.read(first, undefined)));
      return true;
    case 'Object.entries':
      graph.add(result, graph.list(site, graph.of(graph.pair(site, graph.read(first, undefined)))));
      return true;
    case 'Object.create':
      graph.add(result, { kind: 'object', node: site, parents: first });
      return true;
    case 'Object.assign':
      graph.watch(first, (target) => {
        if (target.kind !== 'object' && target.kind !== 'function' && target.kind !== 'class') return;
        for (const source of args.slice(1)) graph.link(source, graph.parentsOf(target));
      });
      graph.link(first, result);
      return true;
    case 'Object.freeze':
    case 'Object.seal':
    case 'Promise.resolve':
    case 'Promise.all':
    case 'Proxy':
      graph.link(first, result);
      return true;
    case 'Promise.race':
    case 'Promise.any':
      graph.iterate(first, result);
      return true;
    case 'Promise':
      handOver(graph, { ...call, result: new Cell() }, callee);
      return true;
    case 'Promise<0>':
      graph.link(first, graph.cellOf(callee.site!));
      return true;
    default:
      if (!GIVES_DATA.test(callee.path) || call.modelled) return false;
      graph.link(graph.data, result);
      return true;
  }
}

const GIVES_DATA =
  /^(JSON\.\w+|Math\.\w+|Number(\.\w+)?|String|Boolean|parse(Int|Float)|(en|de)codeURI(Component)?|Object\.keys|Array\.isArray|Date\.now|console\.\w+|structuredClone|crypto\.randomUUID|Date\(\)\.(get|to)\w+|process\.cwd|process\.env\..+)$/;

const LIBRARY_DATA =
  /^(node:fs\S* (promises\.)?(read(File|dir|link)|realpath|exists)(Sync)?|node:(path\S*|os) \w+|node:crypto (random\w+|.*\.digest)|(uuid|nanoid|ulid) \w+|zod\S* .*\.(safeP|p)arse(Async)?)$/;

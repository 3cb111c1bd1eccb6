// What the SDK does with the functions that it is given: it calls them with data and a context.
import { REGISTERED_ENTRY, REGISTRATION, SDK_GIVING_DATA, TOOL_ANNOTATION } from '../catalog/flow-sdk.js';
import { argumentsOf, isIndirectCall } from '../syntax/arguments.js';
import type { Node } from '../syntax/nodes.js';
import { methodCall } from '../syntax/tree.js';
import { type Invoke, invoke } from './calls.js';
import type { Graph } from './graph.js';
import { Cell } from './solver.js';
import { type External, isExternal, SDK, type Value } from './values.js';

/** The second parameter of a handler: `extra` in SDK 1, `ctx` in SDK 2. `site` is the registration. */
export function contextAt(site: Node | undefined): External {
  return { kind: 'external', module: SDK, path: 'Context', site, depth: 0 };
}

export function callSdk(graph: Graph, callee: External, call: Invoke): boolean {
  if (SDK_GIVING_DATA.test(callee.path)) {
    graph.link(graph.data, call.result);
    return true;
  }
  const [first, second] = call.args;
  if (callee.path === 'ResourceTemplate' && second) dispatch(graph, callee, call.site, graph.read(second, 'list'), 0);
  if (/^Registered(Tool|Prompt)\(\)\.update$/.test(callee.path) && first) {
    dispatch(graph, callee, call.site, graph.read(first, 'callback'), 1);
  }
  if (!REGISTRATION.test(callee.path)) return false;
  const kind = /tool$/i.test(callee.path) ? 'Tool' : /prompt$/i.test(callee.path) ? 'Prompt' : 'Resource';
  const entry = graph.of({ kind: 'external', module: SDK, path: `Registered${kind}()`, site: call.site, depth: 2 });
  graph.link(entry, call.result);
  if (callee.owner?.path === 'McpServer()')
    graph.link(entry, graph.field(graph.member(callee.owner, `_registered${kind}s`), '*'));
  const site = call.site.type === 'CallExpression' ? call.site : undefined;
  const passed = site && argumentsOf(site);
  const args = passed && methodCall(site)?.name === 'apply' ? call.args.slice(0, passed.length) : call.args;
  const endsInSight = !site || passed || (!isIndirectCall(site) && site.arguments.at(-1)?.type !== 'SpreadElement');
  const handlers = endsInSight ? args.slice(-1) : args.slice(1);
  // Where the context goes depends on what the other arguments turn out to be.
  graph.deferred.push(() => {
    const position = callee.path.endsWith('NotificationHandler') ? undefined : contextPosition(callee.path, args);
    for (const handler of handlers) dispatch(graph, callee, call.site, handler, position);
  });
  return true;
}

/** For `server.fallbackRequestHandler = handler`. */
export function assignFallbackHandler(graph: Graph, site: Node, owners: Cell, handler: Cell): void {
  graph.watch(owners, (owner) => {
    if (isExternal(owner, SDK)) dispatch(graph, graph.member(owner, 'fallbackRequestHandler'), site, handler, 1);
  });
}

/** For `tool.handler = handler`, which becomes one more handler of that registration. Any argument may be the context. */
export function replaceHandler(graph: Graph, assignment: Node, entries: Cell, handler: Cell): void {
  graph.watch(entries, (entry) => {
    if (!isExternal(entry, SDK, REGISTERED_ENTRY)) return;
    const site = entry.site?.type === 'CallExpression' ? entry.site : assignment;
    const via = graph.member(entry, 'update');
    for (const position of [0, 1, 2]) dispatch(graph, via, site, handler, position);
  });
}

function dispatch(graph: Graph, via: External, site: Node, handler: Cell, contextIndex: number | undefined): void {
  const args = new Array<Cell>(contextIndex ?? 1).fill(graph.data);
  if (contextIndex !== undefined) args.push(graph.of(contextAt(site)));
  invoke(graph, handler, { site, args, result: new Cell(), how: 'library', via });
}

/** A tool or prompt with no schema gets the context first, and a resource template gets it third. */
export function contextPosition(path: string, args: Pick<Cell, 'values'>[]): number {
  const between = args.slice(path.startsWith('registerApp') ? 2 : 1, -1).map(({ values }) => values);
  if (/[rR]esource$/.test(path)) return between[0]?.some(isResourceTemplate) ? 2 : 1;
  if (/\.(tool|prompt)$/.test(path)) return between.some((values) => values.some(mayBeShape)) ? 1 : 0;
  if (/(Tool|Prompt)$/.test(path)) return between[0]?.some((config) => mayHaveSchema(config, new Set())) ? 1 : 0;
  return 1;
}

function isResourceTemplate(value: Value): boolean {
  return value.kind === 'external' && value.path === 'ResourceTemplate()';
}

function mayBeShape(value: Value): boolean {
  if (value.kind === 'data' || value.kind === 'constant') return false;
  if (value.kind !== 'object') return true;
  const stored = [...(value.fields ?? [])].filter(([, cell]) => cell.values.length);
  const isAnnotation = ([name, { values }]: [string, Cell]): boolean =>
    TOOL_ANNOTATION.test(name) && values.every(({ kind }) => kind === 'data');
  return !stored.length || !stored.every(isAnnotation);
}

function mayHaveSchema(config: Value, seen: Set<Value>): boolean {
  if (config.kind !== 'object') return config.kind !== 'data';
  if (seen.has(config)) return false;
  seen.add(config);
  if (['inputSchema', 'argsSchema'].some((name) => config.fields?.get(name)?.values.length)) return true;
  return config.parents?.values.some((parent) => mayHaveSchema(parent, seen)) ?? false;
}

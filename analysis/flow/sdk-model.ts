// What the SDK does with the functions that it is given: it calls them with data and a context.
import type { Node } from '../syntax/nodes.js';
import { type Invoke, invoke } from './calls.js';
import type { Graph } from './graph.js';
import { Cell } from './solver.js';
import { type External, SDK, type Value } from './values.js';

export const REGISTRATION =
  /^(McpServer\(\)\.(tool|prompt|resource|register(Tool|Prompt|Resource))|(Server|Client)\(\)\.set(Request|Notification)Handler|registerApp(Tool|Resource))$/;

const GIVES_DATA =
  /^(Server\(\)\.(elicitInput|createMessage|listRoots|request|getClient\w+)|Context\.(sendRequest|mcpReq\.(send|elicitInput|requestSampling)))$/;

const ANNOTATIONS = /^(title|\w+Hint)$/;

/** The second parameter of a handler: `extra` in SDK 1, `ctx` in SDK 2. `site` is the registration. */
export function contextAt(site: Node | undefined): External {
  return { kind: 'external', module: SDK, path: 'Context', site, depth: 0 };
}

export function callSdk(graph: Graph, callee: External, call: Invoke): boolean {
  if (GIVES_DATA.test(callee.path)) {
    graph.link(graph.data, call.result);
    return true;
  }
  if (!REGISTRATION.test(callee.path)) return false;
  graph.add(call.result, graph.derive(callee, '()', call.site));
  const spreads = call.site.type === 'CallExpression' && call.site.arguments.at(-1)?.type === 'SpreadElement';
  const handlers = spreads ? call.args.slice(1) : call.args.slice(-1);
  // Where the context goes depends on what the other arguments turn out to be.
  graph.deferred.push(() => {
    const args = new Array<Cell>(contextPosition(callee.path, call.args)).fill(graph.data);
    if (!callee.path.endsWith('NotificationHandler')) args.push(graph.of(contextAt(call.site)));
    const dispatch: Invoke = { site: call.site, args, result: new Cell(), how: 'library', via: callee };
    for (const handler of handlers) invoke(graph, handler, dispatch);
  });
  return true;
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
    ANNOTATIONS.test(name) && values.every(({ kind }) => kind === 'data');
  return !stored.length || !stored.every(isAnnotation);
}

function mayHaveSchema(config: Value, seen: Set<Value>): boolean {
  if (config.kind !== 'object') return config.kind !== 'data';
  if (seen.has(config)) return false;
  seen.add(config);
  if (['inputSchema', 'argsSchema'].some((name) => config.fields?.get(name)?.values.length)) return true;
  return config.parents?.values.some((parent) => mayHaveSchema(parent, seen)) ?? false;
}

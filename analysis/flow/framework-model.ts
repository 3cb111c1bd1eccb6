// What frameworks, Tasks and Apps do with the functions and servers that they are given.
import { APP_HANDLER, APP_OBJECT, COMMON_APP_HANDLER } from '../catalog/apps.js';
import { type Framework, frameworkOf, HONO_MCP, MCP_HANDLER, VERCEL_ADAPTER } from '../catalog/frameworks.js';
import { HONO_TRANSPORT } from '../catalog/hosts.js';
import { wrapperOf } from '../catalog/wrappers.js';
import { assumptionOver } from '../project/assumptions.js';
import type { Node } from '../syntax/nodes.js';
import { type Invoke, invoke } from './calls.js';
import type { Graph } from './graph.js';
import { contextAt, contextPosition } from './sdk-model.js';
import { Cell } from './solver.js';
import { type External, isExternal, RUNTIME, SDK } from './values.js';

/** Returns false where the call is to be treated as any other of its library. */
export function callFramework(graph: Graph, callee: External, call: Invoke): boolean {
  if (callee.module === SDK || callee.module === RUNTIME) return callExtension(graph, callee, call);
  const [first] = call.args;
  if (first && wrapperOf(callee)) {
    graph.link(first, call.result);
    return true;
  }
  // A library that the catalog does not know may give back the server too, as a wrapper does.
  if (first && assumptionOver(call.site, 'works-with-sdk-2')) {
    graph.watch(
      first,
      (value) => isExternal(value, SDK, /^(Mcp)?Server\(\)$|^Client\(\)$/) && graph.add(call.result, value),
    );
  }
  const framework = frameworkOf(callee.module);
  if (callee.module === HONO_MCP && callee.path === HONO_TRANSPORT.name) {
    invoke(graph, graph.of(graph.member(graph.library(SDK), HONO_TRANSPORT.replacement)), call);
    return true;
  }
  if (!first || !framework) return false;
  if (makesServerForCallback(callee)) {
    const server = sdkObject('McpServer()', call.site);
    callBack(graph, first, callee, call.site, [graph.of(server)]);
    graph.add(call.result, graph.derive(callee, '()', call.site));
    return true;
  }
  return framework.registrations?.call.test(callee.path) ? register(graph, framework, callee, call) : false;
}

/** Whether the call builds an `McpServer` for each request, and has its first argument fill it. */
export function makesServerForCallback({ module, path }: External): boolean {
  const name = path === 'createMcpHandler' && frameworkOf(module)?.name;
  return name === MCP_HANDLER || name === VERCEL_ADAPTER;
}

/** For `app.oncalltool = handler` and the like. */
export function assignAppHandler(graph: Graph, site: Node, name: string, owners: Cell, handler: Cell): void {
  const isDistinctive = APP_HANDLER.test(name);
  if (!isDistinctive && !COMMON_APP_HANDLER.test(name)) return;
  graph.watch(owners, (owner) => {
    // React's state and refs hide where an app comes from.
    const mayBeApp = isDistinctive && (owner.kind === 'external' || owner.kind === 'unknown');
    if (!mayBeApp && !isExternal(owner, SDK, APP_OBJECT)) return;
    callBack(graph, handler, sdkObject(`App().${name}`, site), site, [graph.data, graph.of(contextAt(site))]);
  });
}

/** What a variable holds that is declared with this type of a library. */
export function instanceOfType(type: External): External | undefined {
  if (type.module === SDK) return APP_OBJECT.test(`${type.path}()`) ? sdkObject(`${type.path}()`) : undefined;
  return frameworkOf(type.module)?.contextTypes?.test(type.path) ? frameworkContext(type) : undefined;
}

function callExtension(graph: Graph, callee: External, call: Invoke): boolean {
  const { site, args } = call;
  const last = args.at(-1);
  if (!last) return false;
  if (callee.path === 'useApp') {
    callBack(graph, graph.read(last, 'onAppCreated'), callee, site, [graph.of(sdkObject('App()', site))]);
  } else if (callee.path.endsWith('.registerTool') && callee.owner && APP_OBJECT.test(callee.owner.path)) {
    handleToolCalls(graph, last, callee, call);
    return true;
  } else if (/(^|\.experimental\.tasks\.)registerToolTask$/.test(callee.path)) {
    // The SDK never calls the other two methods of the object.
    const registration = { ...call, args: args.slice(-3) };
    handleToolCalls(graph, graph.read(last, 'createTask'), sdkObject('registerToolTask', site), registration);
    graph.add(call.result, sdkObject('RegisteredTool()', site));
    return true;
  }
  return false;
}

function handleToolCalls(graph: Graph, handler: Cell, via: External, { site, args }: Invoke): void {
  graph.deferred.push(() => {
    const leading = new Array<Cell>(contextPosition('registerTool', args)).fill(graph.data);
    callBack(graph, handler, via, site, [...leading, graph.of(contextAt(site))]);
  });
}

function register(graph: Graph, { registrations }: Framework, callee: External, call: Invoke): boolean {
  const given = call.args.at(-1)!;
  // `addTools` and its like take a list.
  const definitions = callee.path.endsWith('s') ? graph.iterate(given) : given;
  const handlers = registrations!.keys?.map((key) => graph.read(definitions, key)) ?? [given];
  const context = graph.of(frameworkContext(callee));
  // Handlers differ in where they take the context, and never take it first.
  for (const handler of handlers) callBack(graph, handler, callee, call.site, [graph.data, context, context]);
  graph.add(call.result, graph.derive(callee, '()', call.site));
  return true;
}

function callBack(graph: Graph, callback: Cell, via: External, site: Node, args: Cell[]): void {
  invoke(graph, callback, { site, args, result: new Cell(), how: 'library', via });
}

function sdkObject(path: string, site?: Node): External {
  return { kind: 'external', module: SDK, path, site, depth: 2 };
}

function frameworkContext({ module }: External): External {
  return { kind: 'external', module, path: 'Context', depth: 0 };
}

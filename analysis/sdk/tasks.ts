// Where a project uses SDK 1's experimental Tasks API, and which of those places the migration can move.
import { methodOfSchema } from '../catalog/protocol.js';
import {
  CLIENT_TASK_METHOD,
  TAKES_RELATED_TASK,
  TASK_CONTEXT_FIELD,
  TASK_REGISTRATION,
  TASK_STORE_OPTION,
} from '../catalog/tasks.js';
import { bySourceOrder, derive, type Facts, type SdkCall } from '../flow/facts.js';
import { serversCalledAt } from '../server/servers.js';
import { serversWithTasksOf, type TaskServer } from '../server/tasks.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { bindingOf } from '../syntax/scope.js';
import type { SourceFile } from '../syntax/source-file.js';
import { callOf, isFunction, keyOf, textOf, unwrap } from '../syntax/tree.js';
import { isOnSdk1 } from './sides.js';

export const MOVABLE_TASK_USES = ['store', 'registration', 'client-call', 'related-task', 'context-field'] as const;

export type UnmovableTaskUse =
  | 'low-level-tasks'
  | 'unread-task-options'
  | 'no-task-store'
  | 'tasks-of-client'
  | 'raw-task-request'
  | 'other-task-method'
  | 'task-field-elsewhere';

export interface TaskUse {
  node: Node;
  kind: (typeof MOVABLE_TASK_USES)[number] | UnmovableTaskUse;
}

export function isUnmovable(use: TaskUse): use is TaskUse & { kind: UnmovableTaskUse } {
  return !MOVABLE_TASK_USES.some((kind) => kind === use.kind);
}

export const taskUsesOf = derive((facts): TaskUse[] => {
  const files = facts.files.filter((file) => /[tT]ask/.test(file.text) && isOnSdk1(facts, file));
  if (!files.length) return [];
  const stores = serversWithTasksOf(facts).filter(({ site }) => isOnSdk1(facts, site.file));
  const calls = facts.sdkCalls(/^/).filter(({ site }) => files.includes(site.file));
  const uses = [
    ...stores.map(storeUse),
    ...files.flatMap((file) => readsIn(facts, file)),
    ...calls.flatMap((call) => [...optionsOf(facts, call, stores), ...rawUsesIn(facts, call)]),
  ];
  return [...new Map(uses.map((use) => [use.node, use])).values()].sort((a, b) => bySourceOrder(a.node, b.node));
});

function storeUse({ server, site, options }: TaskServer): TaskUse {
  if (server.lowLevel) return { node: options, kind: 'low-level-tasks' };
  const isMadeHere = site.type === 'NewExpression' || (site.type === 'CallExpression' && site.callee.type === 'Super');
  return { node: options, kind: isMadeHere && hasStoreWrittenOut(options) ? 'store' : 'unread-task-options' };
}

function hasStoreWrittenOut(options: Node): boolean {
  return options.type === 'ObjectExpression' && taskOptionsIn(options).some((each) => keyOf(each) === 'taskStore');
}

export function taskOptionsIn({ properties }: NodeOf<'ObjectExpression'>): NodeOf<'Property'>[] {
  return properties.flatMap((each) =>
    each.type === 'Property' && TASK_STORE_OPTION.test(keyOf(each) ?? '') ? each : [],
  );
}

function readsIn(facts: Facts, file: SourceFile): TaskUse[] {
  return [...file.nodesOf('MemberExpression'), ...file.nodesOf('Property')].flatMap((node): TaskUse | [] => {
    const key = keyOf(node) ?? '';
    const owner = node.type === 'Property' ? node.parent : node.object;
    if (key === 'experimental' && facts.sdkValuesOf(owner, /^(McpServer|Server|Client)\(\)$/).length)
      return methodUse(facts, node);
    return TASK_CONTEXT_FIELD.test(key) ? fieldUse(facts, node, owner) : [];
  });
}

/** For `server.experimental.tasks.method(…)`, which can be rewritten only where it is written out. */
function methodUse(facts: Facts, experimental: Node): TaskUse {
  const method = experimental.parent.parent;
  const call = experimental.type === 'MemberExpression' && method.type === 'MemberExpression' && callOf(method);
  if (call && !textOf(method).includes('?.')) {
    if (facts.sdkValuesOf(method, CLIENT_TASK_METHOD).length) return { node: experimental.parent, kind: 'client-call' };
    if (facts.sdkValuesOf(method, TASK_REGISTRATION).length) {
      const hasStore = serversCalledAt(facts, call).every((server) =>
        serversWithTasksOf(facts).some((each) => each.server === server),
      );
      return { node: call, kind: hasStore || facts.isTest(call.file) ? 'registration' : 'no-task-store' };
    }
  }
  return { node: call || experimental, kind: 'other-task-method' };
}

/** The fields are there at run time for any tool. Only a task's own handlers have them in their type. */
function fieldUse(facts: Facts, node: Node, owner: Node): TaskUse | [] {
  const contexts = facts.sdkValuesOf(owner, /^Context$/);
  const isRegisteredBy = (path: RegExp): boolean =>
    contexts.every(({ site }) => site?.type === 'CallExpression' && facts.sdkValuesOf(site.callee, path).length > 0);
  if (!contexts.length) return [];
  if (!isRegisteredBy(/[tT]ool(Task)?$/)) return { node, kind: 'task-field-elsewhere' };
  if (!node.file.isTypeScript || (isRegisteredBy(TASK_REGISTRATION) && !hasPlainContextType(facts, owner))) return [];
  return { node, kind: node.type === 'Property' ? 'task-field-elsewhere' : 'context-field' };
}

function hasPlainContextType(facts: Facts, owner: Node): boolean {
  const bare = unwrap(owner);
  const declared = bare.type === 'Identifier' ? bindingOf(bare)?.identifier : bare;
  const type = declared && isFunction(declared.parent) && 'typeAnnotation' in declared && declared.typeAnnotation;
  return !!type && !/TaskRequestHandlerExtra/.test(textOf(type)) && facts.sdkValuesOf(owner).length > 0;
}

function optionsOf(facts: Facts, { site, callee }: SdkCall, stores: TaskServer[]): TaskUse[] {
  const isConstructor = /^(McpServer|Server|Client)$/.test(callee.path);
  const isSender = TAKES_RELATED_TASK.test(callee.path);
  const isClientRequest = /^Client\(\)\.(request|callTool|notification)$/.test(callee.path);
  if ((!isConstructor && !isSender && !isClientRequest) || stores.some((each) => each.site === site)) return [];
  // The servers that tests make are not among the project's.
  const options = callee.path === 'McpServer' && facts.isTest(site.file) ? site.arguments[1] : undefined;
  if (options && hasStoreWrittenOut(options)) return [{ node: options, kind: 'store' }];
  const objects = site.arguments.slice(1).flatMap((each) => facts.valuesOf(each));
  const properties = objects.flatMap((value) =>
    value.kind === 'object' && value.node.type === 'ObjectExpression' ? value.node.properties : [],
  );
  return properties.flatMap((node): TaskUse | [] => {
    const key = node.type === 'Property' ? (keyOf(node) ?? '') : '';
    if (isConstructor)
      return TASK_STORE_OPTION.test(key)
        ? { node, kind: callee.path === 'Client' ? 'tasks-of-client' : 'unread-task-options' }
        : [];
    if (key === 'relatedTask' && isSender) return { node, kind: 'related-task' };
    return /^(task|relatedTask)$/.test(key) ? { node, kind: isSender ? 'tasks-of-client' : 'raw-task-request' } : [];
  });
}

/** Handlers of `tasks/*` messages, and a client's own requests of them, which 2026-07-28 has changed. */
function rawUsesIn(facts: Facts, { site, callee }: SdkCall): TaskUse[] {
  const [first] = site.arguments;
  if (!first) return [];
  const methods = callee.path.endsWith('Handler')
    ? facts.sdkValuesOf(first).map(({ path }) => methodOfSchema(path))
    : callee.path === 'Client().request'
      ? facts
          .flowOf(site.file)
          .read(facts.valuesOf(first), 'method')
          .map((value) => value.kind === 'constant' && value.value)
      : [];
  return methods.some((method) => String(method).includes('tasks/')) ? [{ node: first, kind: 'raw-task-request' }] : [];
}

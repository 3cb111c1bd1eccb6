// SDK 1's experimental Tasks API, which SDK 2 removed.
import { bySourceOrder, derive } from '../flow/facts.js';
import { methodOfSchema } from '../catalog/protocol.js';
import type { Node } from '../syntax/nodes.js';
import { keyOf } from '../syntax/tree.js';
import { sdk1LoadsIn } from './loads.js';
import { isOnSdk1 } from './sides.js';

const TAKES_OPTIONS =
  /^(McpServer|Server|Client|(Client|Server)\(\)\.(request|callTool|createMessage|elicitInput)|Context\.sendRequest)$/;
const TASK_OPTION = /^(taskStore|taskMessageQueue|defaultTaskPollInterval|maxTaskQueueSize|task|relatedTask)$/;

export function isTasksImport(path: string, name: string): boolean {
  return (
    path.startsWith('experimental') ||
    path === 'shared/responseMessage' ||
    /^(RequestTaskStore|TaskRequestOptions)$/.test(name)
  );
}

export const taskUsesOf = derive((facts): Node[] => {
  const files = facts.files.filter((file) => /[tT]ask/.test(file.text) && isOnSdk1(facts, file));
  const imports = files.flatMap(sdk1LoadsIn).filter(({ path, uses, form }) => {
    return form !== 'mock' && (isTasksImport(path, '') || uses.some(({ name }) => isTasksImport(path, name)));
  });
  const reads = files
    .flatMap((file) => [...file.nodesOf('MemberExpression'), ...file.nodesOf('Property')])
    .filter((node) => {
      const key = keyOf(node) ?? '';
      const owner = node.type === 'Property' ? node.parent : node.object;
      if (key === 'experimental') return facts.sdkValuesOf(owner, /^(McpServer|Server|Client)\(\)$/).length > 0;
      return /^task(Store|Id|RequestedTtl)$/.test(key) && facts.sdkValuesOf(owner, /^Context$/).length > 0;
    });
  const calls = facts.sdkCalls(/^/).filter(({ site }) => files.includes(site.file));
  const options = calls
    .filter(({ callee }) => TAKES_OPTIONS.test(callee.path))
    .flatMap(({ site }) => site.arguments.slice(1).flatMap((each) => facts.valuesOf(each)))
    .flatMap((value) =>
      value.kind === 'object' && value.node.type === 'ObjectExpression' ? value.node.properties : [],
    )
    .filter((each) => each.type === 'Property' && TASK_OPTION.test(keyOf(each) ?? ''));
  const handlers = calls
    .filter(({ callee }) => callee.path.endsWith('Handler'))
    .flatMap(({ site }) => site.arguments[0] ?? [])
    .filter((schema) => facts.sdkValuesOf(schema).some(({ path }) => methodOfSchema(path)?.includes('tasks/')));
  return [...new Set([...imports.map(({ source }) => source), ...reads, ...options, ...handlers])].sort(bySourceOrder);
});

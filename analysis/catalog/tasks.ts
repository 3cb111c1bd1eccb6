// SDK 1's experimental Tasks API, which SDK 2 removed, and how much of it the copied runtime has.

export const TASK_STORE_OPTION = /^(taskStore|taskMessageQueue|defaultTaskPollInterval|maxTaskQueueSize)$/;
export const TASK_CONTEXT_FIELD = /^task(Store|Id|RequestedTtl)$/;

export const TASK_REGISTRATION = /(^|^McpServer\(\)\.experimental\.tasks\.)registerToolTask$/;
/** Not `listTasks`, which 2026-07-28 does not have. */
export const CLIENT_TASK_METHOD =
  /^Client\(\)\.experimental\.tasks\.(callToolStream|getTask|getTaskResult|cancelTask)$/;

/** The calls whose `relatedTask` option the runtime heeds. */
export const TAKES_RELATED_TASK =
  /^(Server\(\)\.(request|notification|createMessage|elicitInput|listRoots)|Context\.sendRequest)$/;

/** The exports that the runtime has under the same name. */
export const SUPPLIED_TASK_EXPORT =
  /^(InMemoryTask(Store|MessageQueue)|(Request)?TaskStore|TaskMessageQueue|QueuedMessage|CreateTaskOptions|isTerminal|ToolTaskHandler|(Create)?TaskRequestHandlerExtra|TaskRequestOptions|ResponseMessage|takeResult|toArrayAsync)$/;

/** The protocol's types and schemas, which the Tasks modules export again. */
export const TASK_WIRE_TYPE =
  /^(Task(CreationParams|StatusNotification(Params)?)?|RelatedTaskMetadata|CreateTaskResult|GetTaskPayloadRequest|(GetTask|ListTasks|CancelTask)(Request|Result))(Schema)?$/;

/** What runs a callback later, and still in the async context of its caller. */
export const KEEPS_ASYNC_CONTEXT = /^(set(Timeout|Interval|Immediate)|queueMicrotask|process\.nextTick|Promise)$/;

/** @param path of a module of SDK 1 */
export function isTasksModule(path: string): boolean {
  return path.startsWith('experimental') || path === 'shared/responseMessage';
}

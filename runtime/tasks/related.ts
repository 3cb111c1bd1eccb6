// An older client gets what a task sends with `relatedTask` on the stream of its `tasks/result` request.
import { AsyncLocalStorage } from 'node:async_hooks';
import { ProtocolErrorCode, RELATED_TASK_META_KEY } from '@modelcontextprotocol/server';
import type { JSONRPCMessage, RequestId, Server, Transport } from '@modelcontextprotocol/server';
import { isModern } from '../context.js';
import type { TaskOptions } from './store.js';

type Send = (...args: never[]) => unknown;

const SENDERS = ['request', 'notification', 'elicitInput', 'createMessage', 'listRoots'] as const;
const relatedId = new AsyncLocalStorage<string | undefined>();
const queueing = new WeakSet<Transport>();

/** SDK 1's `relatedTask` option, to be spread into the options of a request or a notification. */
export function relatedTo(relatedTask: { taskId: string } | undefined): object {
  return { relatedTask };
}

export function relatedTaskIn(options: unknown): string | undefined {
  return (options as { relatedTask?: { taskId: string } } | undefined)?.relatedTask?.taskId;
}

/** Makes the server's own methods heed `relatedTask`. */
export function heedRelatedTasks(server: Server, options: TaskOptions): void {
  for (const name of SENDERS) Reflect.set(server, name, heedingRelatedTask(server, options, server[name].bind(server)));
}

export function heedingRelatedTask<Method extends Send>(server: Server, options: TaskOptions, send: Method): Method {
  const heeding = (...args: never[]): unknown => {
    const taskId = relatedTaskIn(args[args.length - 1]);
    if (!taskId || !server.transport || isModern(server)) return send(...args);
    queueRelatedMessages(server.transport, options);
    return relatedId.run(taskId, send, ...args);
  };
  return heeding as Method;
}

function queueRelatedMessages(transport: Transport, { taskMessageQueue, maxTaskQueueSize }: TaskOptions): void {
  if (queueing.has(transport)) return;
  queueing.add(transport);
  const send = transport.send.bind(transport);
  transport.send = async (message, options) => {
    const taskId = relatedId.getStore();
    if (!taskId || !('method' in message) || message.method === 'notifications/cancelled')
      return send(message, options);
    if (!taskMessageQueue) throw new Error('Cannot enqueue task message: no taskMessageQueue is configured');
    const _meta = { ...message.params?._meta, [RELATED_TASK_META_KEY]: { taskId } };
    const marked = { ...message, params: { ...message.params, _meta } } as JSONRPCMessage;
    const type = 'id' in message ? 'request' : 'notification';
    await taskMessageQueue.enqueue(
      taskId,
      { type, message: marked, timestamp: Date.now() },
      transport.sessionId,
      maxTaskQueueSize,
    );
  };
}

export async function sendQueued(
  server: Server,
  options: TaskOptions,
  taskId: string,
  relatedRequestId: RequestId,
): Promise<void> {
  const { transport } = server;
  for (;;) {
    const queued = await options.taskMessageQueue?.dequeue(taskId, transport?.sessionId);
    if (!queued) return;
    await transport?.send(queued.message, { relatedRequestId });
  }
}

/** Fails the requests that a task queued and that no client will now see. */
export async function dropQueued(
  { transport }: Server,
  { taskMessageQueue }: TaskOptions,
  taskId: string,
): Promise<void> {
  const error = { code: ProtocolErrorCode.InternalError, message: 'Task cancelled or completed' };
  for (const { message } of (await taskMessageQueue?.dequeueAll(taskId, transport?.sessionId)) ?? []) {
    if ('method' in message && 'id' in message) transport?.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
  }
}

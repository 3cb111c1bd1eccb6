// SDK 1's `registerToolTask`. A client that takes tasks gets one; for any other, the server waits for the result.
import { setTimeout as sleep } from 'node:timers/promises';
import type {
  CallToolResult,
  CreateTaskResult,
  GetTaskResult,
  McpServer,
  RegisteredTool,
  Server,
  ServerContext,
  StandardSchemaWithJSON,
  Task,
  ToolAnnotations,
} from '@modelcontextprotocol/server';
import { type FlatContext, withFlatContext } from '../compat/flat-context.js';
import { isModern } from '../context.js';
import { TaskWork } from './questions.js';
import { heedingRelatedTask, relatedTaskIn } from './related.js';
import { modernTask, needsTasksExtension, TASK_SETUP, type TaskCall, type TaskFields } from './server.js';
import { isTerminal, type RequestTaskStore, type TaskOptions } from './store.js';

export type CreateTaskRequestHandlerExtra = FlatContext & TaskFields & { taskStore: RequestTaskStore };
export type TaskRequestHandlerExtra = CreateTaskRequestHandlerExtra & { taskId: string };

type Input = StandardSchemaWithJSON | Record<string, StandardSchemaWithJSON> | undefined;
type OutputOf<Schema> = Schema extends StandardSchemaWithJSON ? StandardSchemaWithJSON.InferOutput<Schema> : never;
type Parsed<Args> = Args extends StandardSchemaWithJSON ? OutputOf<Args> : { [Key in keyof Args]: OutputOf<Args[Key]> };
type Callback<Args, Extra, Returned> = [Args] extends [undefined]
  ? (extra: Extra) => Returned | Promise<Returned>
  : (args: Parsed<Args>, extra: Extra) => Returned | Promise<Returned>;

/** `NoInfer`, for compilers older than 5.4. */
type FromConfig<Args> = [Args][Args extends unknown ? 0 : never];

export interface ToolTaskHandler<Args extends Input = undefined> {
  createTask: Callback<Args, CreateTaskRequestHandlerExtra, CreateTaskResult>;
  /** As in SDK 1, the store answers in place of these two. */
  getTask?: Callback<Args, TaskRequestHandlerExtra, GetTaskResult>;
  getTaskResult?: Callback<Args, TaskRequestHandlerExtra, CallToolResult>;
}

interface ToolTaskConfig<Args extends Input> {
  title?: string;
  description?: string;
  inputSchema?: Args;
  outputSchema?: Input;
  annotations?: ToolAnnotations;
  execution?: { taskSupport?: 'required' | 'optional' };
  _meta?: Record<string, unknown>;
}

export function registerToolTask<Args extends Input = undefined>(
  mcpServer: McpServer,
  name: string,
  { execution, ...config }: ToolTaskConfig<Args>,
  handler: ToolTaskHandler<FromConfig<Args>>,
): RegisteredTool {
  const { server } = mcpServer;
  const { taskSupport = 'required' } = execution ?? {};
  const createTask = withFlatContext((handler.createTask as () => CreateTaskResult).bind(handler)) as (
    ...args: unknown[]
  ) => CreateTaskResult;

  const call = async (...args: unknown[]): Promise<object> => {
    const ctx = args.pop() as ServerContext & TaskCall;
    const { taskStore, [TASK_SETUP]: setup } = ctx;
    if (!taskStore || !setup) throw new Error('No task store provided.');
    const create = async (given: ServerContext): Promise<CreateTaskResult> =>
      createTask(...args, withRelatedSends(server, setup.options, taskStore, given));

    if (!setup.wantsTask) {
      if (taskSupport === 'optional') return resultOf((await create(ctx)).task, taskStore);
      if (isModern(server)) throw needsTasksExtension(`Tool ${name}`);
      throw new Error(`Tool ${name} requires task augmentation (taskSupport: 'required')`);
    }
    // With a `resultType`, the SDK does not check the task against the tool's output schema.
    if (!isModern(server)) return { resultType: 'task', content: [], ...(await create(ctx)) };
    const { task, _meta } = await new TaskWork(server, setup.options.taskStore, ctx).start(create);
    return { resultType: 'task', ...modernTask(task), _meta };
  };

  const tool = mcpServer.registerTool(name, config as never, call as never);
  tool.execution = { taskSupport };
  return tool;
}

/** A request that is sent for a task marks it as waiting for input, which makes an older client come and fetch it. */
function withRelatedSends(
  server: Server,
  options: TaskOptions,
  store: RequestTaskStore,
  ctx: ServerContext,
): ServerContext {
  const send = heedingRelatedTask(server, options, ctx.mcpReq.send) as (...args: unknown[]) => unknown;
  const sendForTask = async (...args: unknown[]): Promise<unknown> => {
    const taskId = relatedTaskIn(args[args.length - 1]);
    if (taskId) await store.updateTaskStatus(taskId, 'input_required');
    return send(...args);
  };
  // The original is marked with its scope, for a handler that passes it on without the context.
  return { ...ctx, mcpReq: { ...ctx.mcpReq, send: Object.assign(sendForTask, ctx.mcpReq.send) } };
}

async function resultOf({ taskId, status, pollInterval = 5000 }: Task, store: RequestTaskStore): Promise<object> {
  while (!isTerminal(status)) {
    await sleep(pollInterval);
    ({ status } = await store.getTask(taskId));
  }
  return store.getTaskResult(taskId);
}

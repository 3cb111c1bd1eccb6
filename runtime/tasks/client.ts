// SDK 1's `client.experimental.tasks`, for servers of either era.
import { fromJsonSchema, ProtocolError, ProtocolErrorCode, specTypeSchemas } from '@modelcontextprotocol/client';
import type {
  CallToolRequest,
  CallToolResult,
  Client,
  JsonSchemaType,
  RequestOptions,
  StandardSchemaV1,
  Task,
} from '@modelcontextprotocol/client';
import { legacyTasks, modernTasks, pause } from './client-eras.js';
import type { TaskEra, TaskRequestOptions } from './client-eras.js';
import type { ResponseMessage } from './stream.js';

type Schema<Output> = StandardSchemaV1<unknown, Output>;

export interface ClientTasks {
  callToolStream<Output = CallToolResult>(
    params: CallToolRequest['params'],
    resultSchema?: Schema<Output>,
    options?: TaskRequestOptions,
  ): AsyncGenerator<ResponseMessage<Output>, void, void>;
  getTask(taskId: string, options?: RequestOptions): Promise<Task>;
  getTaskResult<Output = CallToolResult>(
    taskId: string,
    resultSchema?: Schema<Output>,
    options?: RequestOptions,
  ): Promise<Output>;
  cancelTask(taskId: string, options?: RequestOptions): Promise<Task>;
}

export function clientTasks(client: Client): ClientTasks {
  const era = (): TaskEra => (client.getProtocolEra() === 'modern' ? modernTasks(client) : legacyTasks(client));
  return {
    async *callToolStream(params, resultSchema, options) {
      try {
        const result = yield* follow(era(), params, options);
        await assertOutput(client, params.name, result);
        yield { type: 'result', result: await parse(resultSchema, result) };
      } catch (error) {
        const isOfProtocol = error instanceof ProtocolError;
        yield {
          type: 'error',
          error: isOfProtocol ? error : new ProtocolError(ProtocolErrorCode.InternalError, String(error)),
        };
      }
    },
    getTask: (taskId, options) => era().get(taskId, options),
    getTaskResult: async (taskId, resultSchema, options) => parse(resultSchema, await era().result(taskId, options)),
    cancelTask: (taskId, options) => era().cancel(taskId, options),
  };
}

async function* follow(
  era: TaskEra,
  params: CallToolRequest['params'],
  options: TaskRequestOptions | undefined,
): AsyncGenerator<ResponseMessage<never>, CallToolResult, void> {
  const started = await era.start(params, options);
  if ('result' in started) return started.result;
  const { taskId } = started.task;
  yield { type: 'taskCreated', task: started.task };
  for (;;) {
    const task = await era.get(taskId, options);
    yield { type: 'taskStatus', task };
    if (task.status === 'completed' || task.status === 'input_required')
      return (await era.result(taskId, options)) as CallToolResult;
    if (task.status !== 'working') {
      const how = task.status === 'failed' ? 'failed' : 'was cancelled';
      throw new ProtocolError(ProtocolErrorCode.InternalError, `Task ${taskId} ${how}`);
    }
    await pause(task);
    options?.signal?.throwIfAborted();
  }
}

async function assertOutput(
  client: Client,
  name: string,
  { isError, structuredContent }: CallToolResult,
): Promise<void> {
  const schema = (await client.listTools()).tools.find((tool) => tool.name === name)?.outputSchema;
  if (schema && !isError) await parse(fromJsonSchema(schema as JsonSchemaType), structuredContent);
}

async function parse<Output>(schema: Schema<Output> | undefined, value: unknown): Promise<Output> {
  const checked = await (schema ?? specTypeSchemas.CallToolResult)['~standard'].validate(value);
  if (!checked.issues) return checked.value as Output;
  const problems = checked.issues.map(({ message }) => message).join(', ');
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The tool's result does not match its schema: ${problems}`);
}

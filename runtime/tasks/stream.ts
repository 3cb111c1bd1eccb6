// What `callToolStream` yields.
import type { ProtocolError, Task } from '@modelcontextprotocol/client';

export type ResponseMessage<Result> =
  | { type: 'taskCreated'; task: Task }
  | { type: 'taskStatus'; task: Task }
  | { type: 'result'; result: Result }
  | { type: 'error'; error: ProtocolError };

export async function takeResult<Result>(stream: AsyncIterable<ResponseMessage<Result>>): Promise<Result> {
  for await (const message of stream) {
    if (message.type === 'error') throw message.error;
    if (message.type === 'result') return message.result;
  }
  throw new Error('Request stream ended without a result.');
}

export async function toArrayAsync<Item>(stream: AsyncIterable<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of stream) items.push(item);
  return items;
}

import type * as sdk from '@modelcontextprotocol/server';
import { type ArgumentsOf, askVia, type ContextWith, type Having, type ResultOf, type ServerWith } from './ask.js';

/** `createMessage()` for clients of either era. */
export function sample(
  via: ServerWith<'createMessage'>,
  key: string,
  params: sdk.CreateMessageRequestParamsBase,
  options?: sdk.RequestOptions,
): Promise<sdk.CreateMessageResult>;
export function sample(
  via: ServerWith<'createMessage'>,
  key: string,
  params: sdk.CreateMessageRequestParamsWithTools,
  options?: sdk.RequestOptions,
): Promise<sdk.CreateMessageResultWithTools>;
export function sample<Via extends Having<'createMessage' | 'requestSampling'>>(
  via: Via,
  key: string,
  ...args: ArgumentsOf<Via, 'createMessage' | 'requestSampling'>
): ResultOf<Via, 'createMessage' | 'requestSampling'>;
export function sample(
  via: ServerWith<'createMessage'> | ContextWith<'requestSampling'>,
  key: string,
  params: sdk.CreateMessageRequest['params'],
  options?: sdk.RequestOptions,
): Promise<sdk.CreateMessageResult | sdk.CreateMessageResultWithTools>;
export function sample(via: object, key: string, ...args: unknown[]): unknown {
  const [params] = args as [sdk.CreateMessageRequest['params']?];
  const feature = params?.tools || params?.toolChoice ? 'tools' : undefined;
  return askVia(via, 'requestSampling', { key, method: 'createMessage', args, needs: ['sampling', feature] });
}

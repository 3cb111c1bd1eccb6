// Questions for the client. An older client gets the SDK's own call; a 2026-07-28 client gets an input round.
import { setImmediate } from 'node:timers/promises';
import {
  fromJsonSchema,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  specTypeSchemas,
} from '@modelcontextprotocol/server';
import type {
  ClientCapabilities,
  CreateMessageRequest,
  CreateMessageRequestParamsBase,
  CreateMessageRequestParamsWithTools,
  CreateMessageResult,
  CreateMessageResultWithTools,
  ElicitRequestFormParams,
  ElicitRequestURLParams,
  ElicitResult,
  JsonSchemaType,
  ListRootsRequest,
  ListRootsResult,
  NotificationOptions,
  Request,
  RequestMethod,
  RequestOptions,
  ResultTypeMap,
  Server,
  ServerContext,
  StandardSchemaV1,
} from '@modelcontextprotocol/server';
import { clientCapabilities } from './client-info.js';
import { carrierOf, isModern, lowLevel } from './context.js';
import type { ArgumentsOf, Having, Question, ResultOf, ServerWith } from './context.js';

type McpReq = ServerContext['mcpReq'];
type ContextWith<Method extends keyof McpReq> = { mcpReq: Pick<McpReq, Method> };
type ElicitParams = ElicitRequestFormParams | ElicitRequestURLParams;
type Sampler = ServerWith<'createMessage'> | ContextWith<'requestSampling'>;
type Requester = ServerWith<'request'> | ContextWith<'send'>;
type Arguments = [Question['params'], RequestOptions?];

interface Ask {
  key: string;
  question: Question;
  options: RequestOptions | undefined;
  /** A raw request checks nothing but its result schema. */
  raw?: boolean;
  schema?: StandardSchemaV1 | undefined;
}

const ELICIT = 'elicitation/create';
const SAMPLE = 'sampling/createMessage';
const ROOTS = 'roots/list';

/** `elicitInput()` for clients of either era. `key` names the question on the wire. */
export function elicit<Via extends Having<'elicitInput'>>(
  via: Via,
  key: string,
  ...args: ArgumentsOf<Via['elicitInput']>
): ResultOf<Via['elicitInput']>;
export function elicit(
  via: ServerWith<'elicitInput'> | ContextWith<'elicitInput'>,
  key: string,
  params: ElicitParams,
  options?: RequestOptions,
): Promise<ElicitResult>;
export function elicit(via: object, key: string, ...args: unknown[]): unknown {
  const [params, options] = args as Arguments;
  const question = { method: ELICIT, params: { ...params, mode: params?.['mode'] ?? 'form' } };
  return ask(via, 'elicitInput', args, { key, question, options });
}

/** `createMessage()` for clients of either era. */
export function sample(
  via: ServerWith<'createMessage'>,
  key: string,
  params: CreateMessageRequestParamsBase,
  options?: RequestOptions,
): Promise<CreateMessageResult>;
export function sample(
  via: ServerWith<'createMessage'>,
  key: string,
  params: CreateMessageRequestParamsWithTools,
  options?: RequestOptions,
): Promise<CreateMessageResultWithTools>;
export function sample<Via extends Having<'createMessage'>>(
  via: Via,
  key: string,
  ...args: ArgumentsOf<Via['createMessage']>
): ResultOf<Via['createMessage']>;
export function sample(
  via: Sampler,
  key: string,
  params: CreateMessageRequest['params'],
  options?: RequestOptions,
): Promise<CreateMessageResult | CreateMessageResultWithTools>;
export function sample(via: object, key: string, ...args: unknown[]): unknown {
  const [params, options] = args as Arguments;
  const method = 'mcpReq' in via ? 'requestSampling' : 'createMessage';
  return ask(via, method, args, { key, question: { method: SAMPLE, params }, options });
}

/** `listRoots()` for clients of either era. */
export function requestRoots<Via extends Having<'listRoots'>>(
  via: Via,
  key: string,
  ...args: ArgumentsOf<Via['listRoots']>
): ResultOf<Via['listRoots']>;
export function requestRoots(
  via: ServerWith<'listRoots'> | ContextWith<'send'>,
  key: string,
  params?: ListRootsRequest['params'],
  options?: RequestOptions,
): Promise<ListRootsResult>;
export function requestRoots(via: object, key: string, ...args: unknown[]): unknown {
  const [params, options] = args as Arguments;
  const question = { method: ROOTS, ...(params && { params }) };
  if ('mcpReq' in via) return ask(via, 'send', [question, ...args.slice(1)], { key, question, options });
  return ask(via, 'listRoots', args, { key, question, options });
}

/** `server.request()` and `ctx.mcpReq.send()` for clients of either era. */
export function requestInput<Method extends RequestMethod>(
  via: Requester,
  key: string,
  request: { method: Method; params?: Record<string, unknown> },
  options?: RequestOptions,
): Promise<ResultTypeMap[Method]>;
export function requestInput<Schema extends StandardSchemaV1>(
  via: Requester,
  key: string,
  request: Request,
  resultSchema: Schema,
  options?: RequestOptions,
): Promise<StandardSchemaV1.InferOutput<Schema>>;
export function requestInput<Via extends Having<'request'>>(
  via: Via,
  key: string,
  ...args: ArgumentsOf<Via['request']>
): ResultOf<Via['request']>;
export function requestInput(via: object, key: string, ...args: unknown[]): unknown {
  const [question, second, third] = args as [Question, unknown?, unknown?];
  const method = 'mcpReq' in via ? 'send' : 'request';
  if (![ELICIT, SAMPLE, ROOTS].includes(question.method)) return callSdk(via, method, args);
  const schema = second && '~standard' in Object(second) ? (second as StandardSchemaV1) : undefined;
  const options = (schema ? third : second) as RequestOptions | undefined;
  return ask(via, method, args, { key, question, options, schema, raw: true });
}

/** `createElicitationCompletionNotifier()`. 2026-07-28 has no such notification, so there it does nothing. */
export function completionNotifier(
  via: ServerWith<'createElicitationCompletionNotifier'>,
  ...args: [elicitationId: string, options?: NotificationOptions | undefined]
): () => Promise<void> {
  const server = lowLevel(via);
  return isModern(server) ? () => Promise.resolve() : server.createElicitationCompletionNotifier(...args);
}

function receiverOf(via: object): object {
  return 'mcpReq' in via ? (via.mcpReq as object) : lowLevel(via);
}

function callSdk(via: object, method: string, args: unknown[]): unknown {
  const receiver = receiverOf(via);
  return Reflect.apply(Reflect.get(receiver, method) as () => unknown, receiver, args);
}

function ask(via: object, method: string, args: unknown[], modern: Ask): Promise<unknown> {
  const answer: Promise<unknown> = new Promise((resolve) => resolve(callSdk(via, method, args))).catch(
    (error: unknown) => {
      // The SDK refuses before it sends anything, which tells the era of whatever stands behind `via`.
      if ((error as SdkError | undefined)?.code !== 'METHOD_NOT_SUPPORTED_BY_PROTOCOL_VERSION') throw error;
      // When several questions are stopped together, the handler leaves at the first and never awaits the rest.
      answer.catch(() => {});
      return askInRound(receiverOf(via), modern);
    },
  );
  return answer;
}

async function askInRound(receiver: object, { key, question, options, raw, schema }: Ask): Promise<unknown> {
  const scope = carrierOf(receiver);
  if (!scope?.ask) {
    await setImmediate();
    return unanswered(key, question, 'no request that can carry a question is in progress');
  }
  assertCapability(question, clientCapabilities(scope.server) ?? {}, raw);

  const { method, params } = question;
  const onWire = method === ELICIT ? { method, params: { ...params, elicitationId: undefined } } : question;
  const answer = await scope.ask(key, JSON.parse(JSON.stringify(onWire)) as Question, options);
  if (answer === undefined) return unanswered(key, question, 'it timed out, or its request has ended');

  const checked = await (schema ?? resultSchemaOf(question, raw))['~standard'].validate(answer);
  if (checked.issues)
    throw new SdkError(SdkErrorCode.InvalidResult, `Invalid result for ${method}: ${describe(checked)}`);
  if (method === ELICIT && !raw)
    await assertContent(params as ElicitParams, checked.value as ElicitResult, scope.server);
  return checked.value;
}

/** An elicitation ends as a `cancel`, because some `catch` blocks take an error for consent. */
function unanswered(key: string, { method }: Question, why: string): ElicitResult {
  if (method !== ELICIT) throw new SdkError(SdkErrorCode.RequestTimeout, `No answer to ${method}: ${why}`);
  console.error(`The question "${key}" counts as cancelled: ${why}.`);
  return { action: 'cancel' };
}

function usesTools({ params }: Question): boolean {
  return params?.['tools'] !== undefined || params?.['toolChoice'] !== undefined;
}

/** Throws what an older client, or the SDK on its behalf, would have. */
function assertCapability(question: Question, { elicitation, sampling, roots }: ClientCapabilities, raw = false): void {
  const { method, params } = question;
  const mode = params?.['mode'] === 'url' ? 'url' : 'form';
  const declared = { [ELICIT]: elicitation, [SAMPLE]: sampling, [ROOTS]: roots }[method];
  let missing: string | undefined;
  if (method === ELICIT && !elicitation?.[mode]) missing = `${mode} elicitation`;
  if (method === SAMPLE && usesTools(question) && !sampling?.tools) missing = 'sampling tools capability';

  if (missing && !raw) throw new SdkError(SdkErrorCode.CapabilityNotSupported, `Client does not support ${missing}.`);
  if (!declared) throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found');
  if (missing) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Client does not support ${missing}.`);
}

function resultSchemaOf(question: Question, raw = false): StandardSchemaV1 {
  if (question.method === ELICIT) return specTypeSchemas.ElicitResult;
  if (question.method === ROOTS) return specTypeSchemas.ListRootsResult;
  return raw || usesTools(question)
    ? specTypeSchemas.CreateMessageResultWithTools
    : specTypeSchemas.CreateMessageResult;
}

async function assertContent(params: ElicitParams, { action, content }: ElicitResult, server: Server): Promise<void> {
  if (params.mode === 'url' || !params.requestedSchema || action !== 'accept' || !content) return;
  const schema = fromJsonSchema(params.requestedSchema as JsonSchemaType, server['_jsonSchemaValidator']);
  const checked = await schema['~standard'].validate(content);
  if (!checked.issues) return;
  const message = `Elicitation response content does not match requested schema: ${describe(checked)}`;
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
}

function describe({ issues }: StandardSchemaV1.FailureResult): string {
  return issues.map(({ message }) => message).join(', ');
}

import { ProtocolErrorCode } from '@modelcontextprotocol/client';
import type { Question } from '../behaviour/answers.js';
import type { Failure, Outcome } from '../behaviour/baseline.js';
import { isRecord, mapStrings, omit, sortedByJson, type JsonObject } from '../json.js';
import type { Era } from '../revisions.js';
import { normaliseSchema } from './schema.js';

const OLD_RESOURCE_NOT_FOUND = -32002;
const CANNOT_BE_ASKED = '<the client cannot be asked>';
const TIMED_OUT = '<no answer in time>';

/**
 * Failures that the SDKs word themselves, and word differently. Each is reduced to its kind, so that a refusal to run
 * without asking still differs from any other failure. The application's own messages are compared in full.
 */
const SDK_WORDING: [RegExp, string][] = [
  [/\b(?:Mcp|Protocol|Sdk)Error: /g, 'Error: '],
  [/MCP error -?\d+: /g, ''],
  [/(?:Input validation error: )?Invalid arguments for (tool|prompt) ([^\s:]+)[^]*/g, '<invalid arguments for $1 $2>'],
  [/(?:Output validation error: )?Invalid structured content for tool ([^\s:]+)[^]*/g, '<invalid output of tool $1>'],
  [/Elicitation response content does not match requested schema[^]*/g, '<the answer does not fit the form>'],
  [
    /Client does not support [\w -]*?(?:elicitation|sampling|roots)(?: capability| requests)?(?: \(required for [\w/]+\))?\.?/g,
    CANNOT_BE_ASKED,
  ],
  [/Method not found/g, CANNOT_BE_ASKED],
  [/Request timed out/g, TIMED_OUT],
  [/Resource (\S+) not found|Resource not found: (\S+)/g, '<no resource $1$2>'],
];

function withoutSdkWording(text: string): string {
  return SDK_WORDING.reduce((result, [wording, kind]) => result.replace(wording, kind), text);
}

/** Drops the `_meta` entries that belong to the protocol, and keeps the application's. */
export function withoutProtocolMeta(value: JsonObject): JsonObject {
  const meta = isRecord(value._meta) ? value._meta : {};
  const own = omit(
    meta,
    'progressToken',
    ...Object.keys(meta).filter((key) => key.startsWith('io.modelcontextprotocol/')),
  );
  return { ...value, _meta: Object.keys(own).length > 0 ? own : undefined };
}

export function comparableFailure({ code, message, links }: Failure): JsonObject {
  // The SDK words this error itself, in place of whatever the handler said.
  if (code === ProtocolErrorCode.MissingRequiredClientCapability) return { failed: CANNOT_BE_ASKED };
  const text = withoutSdkWording(message);
  if (/^<[^>]+>$/.test(text)) return { failed: text };
  return { failed: text, code: currentCode(code), links };
}

function currentCode(code: number | undefined): number | undefined {
  return code === OLD_RESOURCE_NOT_FOUND ? ProtocolErrorCode.InvalidParams : code;
}

/** The code of a protocol error, or the one that SDK 1 writes into the text of a failed result. */
export function errorCodeOf({ result, error }: Outcome): number | undefined {
  if (error) return currentCode(error.code);
  const written = result.isError ? /MCP error (-?\d+): /.exec(JSON.stringify(result.content)) : null;
  return written ? currentCode(Number(written[1])) : undefined;
}

/** Whether the code is one that the new revision or SDK 2 prescribes for this kind of failure, whatever it was before. */
export function mayReplaceCode({ error }: Outcome, era: Era): boolean {
  if (error?.code === ProtocolErrorCode.MissingRequiredClientCapability) return era === 'modern';
  return error?.code === ProtocolErrorCode.InternalError && withoutSdkWording(error.message) === TIMED_OUT;
}

export function comparableOutcome({ result, error }: Outcome): JsonObject {
  if (error) return comparableFailure(error);
  const { isError, ...rest } = withoutProtocolMeta(omit(result, 'resultType', 'ttlMs', 'cacheScope'));
  const plain = mapStrings(rest, withoutSdkWording);
  if (!isError) return { result: plain };
  // SDK 1 returns as a failed result some errors that SDK 2 sends as protocol errors.
  const [block, ...others] = Array.isArray(plain.content) ? plain.content : [];
  const isOnlyText = block?.type === 'text' && others.length === 0 && !plain.structuredContent && !plain._meta;
  if (!isOnlyText) return { failed: plain };
  return /^Tool \S+ (not found|disabled)$/.test(block.text)
    ? { failed: block.text, code: ProtocolErrorCode.InvalidParams }
    : { failed: block.text };
}

/** Questions that are asked together have no order in the modern era, so they are sorted. Repeats are kept. */
export function comparableQuestions(questions: Question[]): JsonObject[] {
  const comparable = questions.map(({ method, params = {} }) => {
    const { mode, requestedSchema, ...rest } = withoutProtocolMeta(params);
    return {
      method,
      ...rest,
      mode: mode === 'form' ? undefined : mode,
      requestedSchema: normaliseSchema(requestedSchema),
    };
  });
  return sortedByJson(comparable);
}

import { ProtocolErrorCode } from '@modelcontextprotocol/client';
import type { Question } from '../behaviour/answers.js';
import type { Failure, Outcome } from '../behaviour/baseline.js';
import { isRecord, mapStrings, omit, sortedByJson, type JsonObject } from '../json.js';
import { normaliseSchema } from './schema.js';

const OLD_RESOURCE_NOT_FOUND = -32002;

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
    '<the client cannot be asked>',
  ],
  [/Method not found/g, '<the client cannot be asked>'],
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
  const text = withoutSdkWording(message);
  if (/^<[^>]+>$/.test(text)) return { failed: text };
  return { failed: text, code: code === OLD_RESOURCE_NOT_FOUND ? ProtocolErrorCode.InvalidParams : code, links };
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

import { pathToFileURL } from 'node:url';
import { isRecord, type JsonObject } from '../json.js';
import type { Answer } from './scenario.js';

/** Every baseline has these. The user who never answers is recorded only where a call asks. */
export const USUAL_USERS = ['accepts', 'declines', 'cannot-be-asked'] as const;
export const USERS = [...USUAL_USERS, 'never-answers'] as const;
export type User = (typeof USERS)[number];

export const USER_LABELS: Record<User, string> = {
  accepts: 'user accepts',
  declines: 'user declines',
  'cannot-be-asked': 'cannot be asked',
  'never-answers': 'user never answers',
};

export const ASK_METHODS = ['elicitation/create', 'sampling/createMessage', 'roots/list'] as const;

export interface Question {
  method: string;
  params?: JsonObject;
}

export const isForUser = ({ method }: Question): boolean => method === 'elicitation/create';

const EXAMPLES_BY_FORMAT: Record<string, string> = {
  email: 'user@example.com',
  uri: 'https://example.com/',
  date: '2026-01-01',
  'date-time': '2026-01-01T00:00:00Z',
};

/** What the scripted user replies. Only an elicitation can be declined: the modern era has no refusal for the others. */
export function answerTo(
  { method, params = {} }: Question,
  user: User,
  answers: Answer[],
  roots: string[],
): JsonObject {
  if (method === 'roots/list') {
    return { roots: roots.map((root) => ({ uri: root.startsWith('file://') ? root : pathToFileURL(root).href })) };
  }
  if (method === 'sampling/createMessage') {
    const prompt = JSON.stringify(params.messages);
    const answer = answers.find(
      ({ when = '', text }) => text !== undefined && prompt.includes(JSON.stringify(when).slice(1, -1)),
    );
    return { role: 'assistant', model: 'mcp-migrate', content: { type: 'text', text: answer?.text ?? 'example' } };
  }
  if (user === 'declines') return { action: 'decline' };

  const answer = answers.find(({ when = '', text }) => text === undefined && String(params.message).includes(when));
  const action = answer?.action ?? 'accept';
  if (action !== 'accept' || params.mode === 'url') return { action };
  return { action, content: answer?.content ?? fillForm(params.requestedSchema) };
}

function fillForm(schema: unknown): JsonObject {
  const fields = isRecord(schema) && isRecord(schema.properties) ? schema.properties : {};
  // A confirmation box usually defaults to false, and this user agrees.
  const fill = (field: unknown): unknown => (isRecord(field) && field.type === 'boolean' ? true : exampleOf(field));
  return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, fill(field)]));
}

/** A plain value that is likely to fit the schema. */
export function exampleOf(schema: unknown): unknown {
  if (!isRecord(schema)) return 'example';
  if ('default' in schema) return schema.default;
  if ('const' in schema) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  const choices = schema.oneOf ?? schema.anyOf;
  if (Array.isArray(choices)) return exampleOf(choices[0]);

  switch ([schema.type].flat()[0]) {
    case 'boolean':
      return false;
    case 'number':
    case 'integer':
      return Math.min(Math.max(1, Number(schema.minimum ?? 1)), Number(schema.maximum ?? Infinity));
    case 'array':
      return [exampleOf(schema.items)];
    case 'object': {
      const properties = isRecord(schema.properties) ? schema.properties : {};
      const required: string[] = Array.isArray(schema.required) ? schema.required : [];
      return Object.fromEntries(required.map((name) => [name, exampleOf(properties[name])]));
    }
    default: {
      const text = 'example'.padEnd(Math.min(Number(schema.minLength ?? 0), 1000), 'x');
      return EXAMPLES_BY_FORMAT[String(schema.format)] ?? text.slice(0, Number(schema.maxLength ?? Infinity));
    }
  }
}

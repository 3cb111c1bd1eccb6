// Where each export of SDK 1 lives in SDK 2. A test holds this against the installed packages.
import { isTasksModule, SUPPLIED_TASK_EXPORT, TASK_WIRE_TYPE } from './tasks.js';

export const SDK_1 = '@modelcontextprotocol/sdk';
export const SERVER = '@modelcontextprotocol/server';
export const CLIENT = '@modelcontextprotocol/client';
export const CORE = '@modelcontextprotocol/core';
export const NODE = '@modelcontextprotocol/node';
export const EXPRESS = '@modelcontextprotocol/express';
export const LEGACY = '@modelcontextprotocol/server-legacy';
export const EXT_APPS = '@modelcontextprotocol/ext-apps';
/** Stands for whichever of the server and client packages a file uses, since both have the export. */
export const EITHER = '<either>';
/** Stands for the helpers that a migration copies into the project. */
const RUNTIME = '<runtime>';

export interface Destination {
  /** A specifier, which may start with `EITHER`, or `RUNTIME`. */
  module: string;
  name: string;
}

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** The first match wins. */
const MODULES: [RegExp, string][] = [
  [/^server\/stdio$/, `${SERVER}/stdio`],
  [/^server\/sse$/, `${LEGACY}/sse`],
  [/^server\/streamableHttp$/, NODE],
  [/^server\/(express|middleware\/hostHeaderValidation)$/, EXPRESS],
  [/^server\/auth\/types$/, EITHER],
  // The frozen copy, whose middleware still knows the error classes that the project's token verifier throws.
  [/^server\/auth\//, `${LEGACY}/auth`],
  [/^server(\/(mcp|completable|webStandardStreamableHttp|requestBody))?$/, SERVER],
  [/^client\/stdio$/, `${CLIENT}/stdio`],
  [/^client(\/(auth|auth-extensions|middleware|sse|streamableHttp))?$/, CLIENT],
  [/^validation\/ajv(-provider)?$/, `${EITHER}/validators/ajv`],
  [/^validation\/cfworker(-provider)?$/, `${EITHER}/validators/cf-worker`],
  [/^(types|inMemory|validation(\/types)?)$/, EITHER],
  [/^shared\/(auth|auth-utils|mediaType|metadataUtils|protocol|stdio|transport|uriTemplate)$/, EITHER],
];

const RENAMED = new Map(
  Object.entries({
    McpError: 'ProtocolError',
    ErrorCode: 'ProtocolErrorCode',
    JSONRPCError: 'JSONRPCErrorResponse',
    JSONRPCErrorSchema: 'JSONRPCErrorResponseSchema',
    isJSONRPCError: 'isJSONRPCErrorResponse',
    isJSONRPCResponse: 'isJSONRPCResultResponse',
    ResourceReference: 'ResourceTemplateReference',
    ResourceReferenceSchema: 'ResourceTemplateReferenceSchema',
    StreamableHTTPServerTransport: 'NodeStreamableHTTPServerTransport',
  }),
);

const REMOVED = words(`
  ClientTasksCapabilitySchema ServerTasksCapabilitySchema ListChangedOptionsBaseSchema
  getCompleter unwrapCompletable COMPLETABLE_SYMBOL CompletableMeta McpZodTypeKind CompletableDef
  requestBodyTooLargeMessage resolveMaxRequestBodySize MAX_BATCH_SIZE SafeUrlSchema OptionalSafeUrlSchema
  mediaTypeEssence normalizeHeaders isWithinOrigin followWithinOrigin
  fetchLeavingRedirects fetchWithinOrigin unfollowedRedirect
`);

/** These describe a field of a form. Every other name that ends in `Schema` is a zod schema. */
const FIELD_TYPE = /^(Boolean|String|Number|(\w+Select|LegacyTitled)?Enum)Schema$/;

/** What SDK 2 dropped, and that zod or the copied runtime has. */
const SUPPLIED = new Map<string, Destination>([
  ['IsomorphicHeaders', { module: RUNTIME, name: 'IsomorphicHeaders' }],
  ['RequestInfo', { module: RUNTIME, name: 'RequestInfo' }],
  ['InMemoryEventStore', { module: RUNTIME, name: 'InMemoryEventStore' }],
  ['StreamableHTTPError', { module: RUNTIME, name: 'StreamableHTTPError' }],
  ['ZodRawShapeCompat', { module: 'zod', name: 'ZodRawShape' }],
  ['AnySchema', { module: 'zod', name: 'ZodType' }],
  ['AnyObjectSchema', { module: 'zod', name: 'ZodType' }],
  ['SchemaOutput', { module: 'zod', name: 'output' }],
  ['SchemaInput', { module: 'zod', name: 'input' }],
]);

/** `server/mcp` for any spelling of that module. Undefined for another package. */
export function sdk1PathOf(specifier: string): string | undefined {
  if (specifier !== SDK_1 && !specifier.startsWith(`${SDK_1}/`)) return undefined;
  return specifier.slice(SDK_1.length + 1).replace(/^dist\/(esm|cjs)\/|(\/index)?(\.js|\.d\.ts)?$/g, '');
}

/** The module that has most of what an SDK 1 module had. */
export function mainModuleOf(path: string): string | undefined {
  return MODULES.find(([pattern]) => pattern.test(path))?.[1];
}

/** Undefined where SDK 2 has nothing of the kind. */
export function destinationOf(path: string, name: string): Destination | undefined {
  if (SUPPLIED.has(name)) return SUPPLIED.get(name);
  if (SUPPLIED_TASK_EXPORT.test(name)) return { module: RUNTIME, name };
  if (isTasksModule(path)) return TASK_WIRE_TYPE.test(name) ? destinationOf('types', name) : undefined;
  const module = mainModuleOf(path);
  if (!module || REMOVED.has(name)) return undefined;
  if (name === 'RequestHandlerExtra') return { module: SERVER, name: 'ServerContext' };
  if (path === 'types' && name === 'ResourceTemplate') return { module, name: 'ResourceTemplateType' };
  const renamed = RENAMED.get(name) ?? name;
  if (hasSchemas(path) && name.endsWith('Schema') && !FIELD_TYPE.test(name)) return { module: CORE, name: renamed };
  return { module: /^(EventStore|StreamId|EventId)$/.test(name) ? SERVER : module, name: renamed };
}

/** Whether the module's zod schemas went to a package of their own. */
export function hasSchemas(path: string): boolean {
  return path === 'types' || path === 'shared/auth';
}

/** The values of a module that go by another name now, by their old one. */
export function renamedValuesOf(path: string): string[] {
  if (path === 'types') return ['McpError', 'ErrorCode', 'isJSONRPCError'];
  if (path === 'server/streamableHttp') return ['StreamableHTTPServerTransport'];
  return path === 'client/streamableHttp' ? ['StreamableHTTPError'] : [];
}

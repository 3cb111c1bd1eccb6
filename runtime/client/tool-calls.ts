// SDK 1 checked a tool's result with the caller's schema, and against the last page of tools, as draft-07.
import type {
  CallToolRequestOptions,
  Client,
  RequestOptions,
  StandardSchemaV1,
  Tool,
} from '@modelcontextprotocol/client';
import { around, aroundRequests } from './hooks.js';

const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';
const HEADER_MISMATCH = -32020;
const RESULT_SCHEMA = Symbol.for('mcp-runtime.resultSchema');

type WithSchema = RequestOptions & { [RESULT_SCHEMA]?: StandardSchemaV1 };

/** The options of a `callTool` whose result is read with a schema of its own. The client needs `withSdk1Behaviour`. */
export function resultSchemaOption(schema: unknown, options?: RequestOptions): RequestOptions | undefined {
  return schema ? Object.assign({ [RESULT_SCHEMA]: schema }, options) : options;
}

/** Hands `callTool` the tool's definition, which the SDK keeps only of lists that it has fetched whole. */
export function callListedTools(client: Client): void {
  const listed = new Map<string, Tool>();

  const listTools = around(client, 'listTools', async (list, ...args) => {
    const result = await list(...args);
    // Earlier pages still say which arguments go in headers.
    for (const [name, { inputSchema }] of Array.from(listed)) listed.set(name, { name, inputSchema });
    for (const tool of result?.tools ?? [])
      listed.set(tool.name, asDraft07(tool, client.getProtocolEra() === 'modern'));
    return result;
  });

  aroundRequests(client, (send, request, options) => {
    const { [RESULT_SCHEMA]: schema, ...rest }: WithSchema = options ?? {};
    return schema ? client.request(request, schema, rest) : send(request, options);
  });

  around(client, 'callTool', async (call, ...args) => {
    const [params, ...rest] = args;
    const options = optionsAmong(rest);
    if (!client.transport || options?.toolDefinition) return call(...args);
    const { name } = params;
    const known = listed.get(name) ?? { name, inputSchema: { type: 'object' } };
    try {
      return await call(params, { ...options, toolDefinition: known });
    } catch (error) {
      if (client.getProtocolEra() !== 'modern' || (error as { code?: unknown })?.code !== HEADER_MISMATCH) throw error;
      // An application may mean something else by this number, so the call is repeated only with other headers.
      const { tools } = await listTools(undefined, { cacheMode: 'refresh' }).catch(() => ({ tools: [] as Tool[] }));
      const inputSchema = tools.find((tool) => tool.name === name)?.inputSchema;
      if (!inputSchema || headersOf(inputSchema) === headersOf(known.inputSchema)) throw error;
      listed.set(name, { ...known, inputSchema });
      return call(params, { ...options, toolDefinition: { ...known, inputSchema } });
    }
  });
}

/** A call whose arguments are passed on as a list may still have SDK 1's result schema before its options. */
function optionsAmong([second, third]: unknown[]): CallToolRequestOptions | undefined {
  const hasSchema = third !== undefined || '~standard' in Object(second);
  return hasSchema ? resultSchemaOption(second, third as RequestOptions) : (second as CallToolRequestOptions);
}

function asDraft07(tool: Tool, isModern: boolean): Tool {
  const { outputSchema } = tool;
  // Draft-07 would misread a 2020-12 tuple, which is the default dialect of 2026-07-28.
  if (!outputSchema || (isModern && JSON.stringify(outputSchema).includes('"prefixItems"'))) return tool;
  return { ...tool, outputSchema: { ...outputSchema, $schema: DRAFT_07 } };
}

function headersOf(schema: Tool['inputSchema']): string {
  const text = JSON.stringify(schema);
  return text.includes('"x-mcp-header"') ? text : '';
}

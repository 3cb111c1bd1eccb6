// The packages that make and serve the MCP server themselves. Each row was checked against the package's source.
// A pattern matches the path of a value of the package, as the flow names it. `Context` is what a handler is given.

export const MCP_HANDLER = 'mcp-handler';
export const VERCEL_ADAPTER = '@vercel/mcp-adapter';
export const HONO_MCP = '@hono/mcp';
export const AGENTS = 'agents';

export type Release = readonly [major: number, minor: number];

export interface Framework {
  name: string;
  /** The specifiers that give a server or its types. */
  modules: RegExp;
  /** Its first release on SDK 2, if it has one. */
  onSdk2?: Release;
  /** Where one release serves both SDKs: the source text that shows a package to use SDK 1. */
  signOfSdk1?: RegExp;
  /** Whether the migration moves a project on it to SDK 2. Otherwise the upgrade is the maintainer's. */
  isMigrated?: boolean;
  /** Calls that register handlers. Each is the last argument, or is stored in it under one of `keys`. */
  registrations?: { call: RegExp; keys?: string[] };
  /** The declared types of a handler's context. */
  contextTypes?: RegExp;
  /** Calls that start to serve. `option` leads through the first argument to the transport's name. */
  entries?: { call: RegExp; option?: string[]; otherwise: 'stdio' | 'http' };
  asks?: { elicitation?: RegExp; sampling?: RegExp; roots?: RegExp };
  /** What exists only while there is a session. */
  sessionUses?: RegExp;
}

const FRAMEWORKS: Framework[] = [
  {
    name: 'fastmcp',
    modules: /^fastmcp(\/|$)/,
    registrations: { call: /^FastMCP\(\)\.add\w+$/, keys: ['execute', 'load'] },
    contextTypes: /^Context$/,
    entries: { call: /^FastMCP\(\)\.start$/, option: ['transportType'], otherwise: 'stdio' },
    asks: {
      elicitation: /^Context\.elicit$|\.(requestElicitation|server\.elicitInput)$/,
      sampling: /\.(requestSampling|server\.createMessage)$/,
      roots: /\.server\.listRoots$/,
    },
    sessionUses: /^Context\.sessionId$|^FastMCP\(\)\.(sessions|on(ce)?<0>\.session)$/,
  },
  {
    name: 'litemcp',
    modules: /^litemcp$/,
    entries: { call: /^LiteMCP\(\)\.start$/, option: ['transportType'], otherwise: 'stdio' },
  },
  {
    name: 'mcp-framework',
    modules: /^mcp-framework(\/|$)/,
    entries: { call: /^MCPServer$/, option: ['transport', 'type'], otherwise: 'stdio' },
    asks: {
      elicitation: /^MCPTool\(\)\.elicit(Url)?$/,
      sampling: /^MCPTool\(\)\.samplingRequest(WithTools)?$/,
      roots: /^MCPTool\(\)\.getRoots$/,
    },
  },
  {
    name: '@rekog/mcp-nest',
    modules: /^@rekog\/mcp-nest(\/|$)/,
    onSdk2: [2, 0],
    contextTypes: /^(Mcp)?Context$/,
    asks: {
      elicitation: /^Context\.mcpServer\.server\.elicitInput$/,
      sampling: /^Context\.mcpServer\.server\.createMessage$/,
      roots: /^Context\.mcpServer\.server\.listRoots$/,
    },
    sessionUses: /^Context\..*\.sessionId$/,
  },
  {
    name: 'xmcp',
    modules: /^xmcp(\/|$)/,
    onSdk2: [1, 0],
    contextTypes: /^ToolExtraArguments$/,
    asks: { elicitation: /^Context\.elicit$/, sampling: /^Context\.sample$/ },
    sessionUses: /^Context\.sessionId$/,
  },
  {
    name: 'mcp-use',
    // Until release 2, the main module is a client and an agent.
    modules: /^mcp-use\/server$/,
    onSdk2: [2, 0],
    registrations: { call: /^(create)?MCPServer\(\)(\.\w+\(\))*\.(tool|prompt|resource)$/ },
    contextTypes: /^ToolContext$/,
    entries: { call: /^(create)?MCPServer\(\)\.(listen|getHandler)$/, otherwise: 'http' },
    asks: {
      elicitation: /^Context\.elicit$/,
      sampling: /^Context\.sample$|MCPServer\(\)\.createMessage$/,
      roots: /MCPServer\(\)\.listRoots$/,
    },
    sessionUses: /^Context\.session$|\.(sendNotificationToSession|getActiveSessions|getServerForSession|sessions)$/,
  },
  { name: MCP_HANDLER, modules: /^mcp-handler(\/|$)/, onSdk2: [2, 0], isMigrated: true },
  { name: VERCEL_ADAPTER, modules: /^@vercel\/mcp-adapter(\/|$)/, isMigrated: true },
  { name: HONO_MCP, modules: /^@hono\/mcp(\/|$)/, isMigrated: true },
  {
    name: AGENTS,
    modules: /^agents\/mcp(\/server)?$/,
    signOfSdk1: /['"]@modelcontextprotocol\/sdk\/|\bextends McpAgent\b/,
    isMigrated: true,
  },
];

export function frameworkOf(specifier: string): Framework | undefined {
  return FRAMEWORK_WORD.test(specifier) ? FRAMEWORKS.find(({ modules }) => modules.test(specifier)) : undefined;
}

/** A file without one of these words imports no framework, and need not be parsed. */
export const FRAMEWORK_WORD = /fastmcp|litemcp|mcp-(handler|adapter|framework|nest|use)\b|xmcp|agents\/mcp|@hono\/mcp/;

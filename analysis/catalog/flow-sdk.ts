// The SDK's objects and methods that the flow has to know, by path or by name.

export const SDK_PACKAGE =
  /^@modelcontextprotocol\/(sdk|server|client|core|node|express|hono|fastify|server-legacy|ext-apps)(\/|$)/;

export const REGISTRATION =
  /^(McpServer\(\)\.(tool|prompt|resource|register(Tool|Prompt|Resource))|(Server|Client)\(\)\.set(Request|Notification)Handler|registerApp(Tool|Resource))$/;

/** The classes whose `prototype` stands for any of their instances. */
export const SDK_CLASS = /^(McpServer|Server|Client|Protocol|\w+Transport)$/;

/** What a registration returns, and the same as found in the server's private tables. */
export const REGISTERED_ENTRY = /^(Registered\w+\(\)|McpServer\(\)\._registered\w+\.[^.]+)$/;
/** Where such an entry keeps its handler. */
export const HANDLER_FIELD = /^(handler|callback|readCallback)$/;

export const SDK_GIVING_DATA =
  /^(Server\(\)\.(elicitInput|createMessage|listRoots|request|getClient\w+)|Context\.(sendRequest|mcpReq\.(send|elicitInput|requestSampling)))$/;

/** The objects that code passes around to work with a server, a client or a request. */
export const SDK_OBJECT =
  /^(((Mcp)?Server|Client|\w+Transport)\(\)|Context(\.(mcpReq|requestInfo|sendRequest|sessionId))?)$/;

/** Calls that are given only data, so that it does not matter which file their arguments come from. */
export const TAKES_MESSAGE = /Error$|\.(send|notif|log|request|callTool|parse|safeParse)/;

/** Names that show their receiver to be a server or a context, or a client. */
export const SERVER_MEMBER =
  /^(tool|prompt|resource|register(Tool|Prompt|Resource)|set(Request|Notification)Handler|getClient(Capabilities|Version)|oninitialized|send(Notification|LoggingMessage)|mcpReq)$/;
export const CLIENT_MEMBER = /^set(Request|Notification)Handler$/;

/** Names that matter to a migration when they are read from a server or a context, and that other objects have too. */
export const COMMON_SDK_MEMBER =
  /^(connect|server|elicitInput|createMessage|listRoots|request|sendRequest|signal|sessionId|requestId|requestInfo|authInfo|_meta)$/;

export const TOOL_ANNOTATION = /^(title|\w+Hint)$/;

export const SDK_OBJECT_TYPE = /^(McpServer|Server|Client|Registered\w+|\w+Transport)$/;
export const SDK_CONTEXT_TYPE = /^(RequestHandlerExtra|(Server|Client|Base|Flat)Context)$/;

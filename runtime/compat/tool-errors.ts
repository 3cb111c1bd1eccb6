import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { CallToolResult, McpServer } from '@modelcontextprotocol/server';

const PREFIX = `MCP error ${ProtocolErrorCode.InvalidParams}: `;

/** Answers a call of an unknown or disabled tool with an `isError` result, and words bad arguments, as SDK 1 did. */
export function withToolErrorResults<Server extends McpServer>(server: Server): Server {
  // A test's mock is left as it is.
  server.server?.use?.('tools/call', async (request, ctx, next) => {
    const failure = (text: string): CallToolResult => ({
      content: [{ type: 'text', text: PREFIX + text }],
      isError: true,
    });
    try {
      const result = await next(request, ctx);
      const { isError, content: [first] = [] } = result as Partial<CallToolResult>;
      const text = isError && first?.type === 'text' ? first.text : '';
      return /^(In|Out)put validation error: /.test(text) ? { ...result, ...failure(text) } : result;
    } catch (error) {
      if (error instanceof ProtocolError && /^Tool .* (not found|disabled)$/.test(error.message))
        return failure(error.message);
      throw error;
    }
  });
  return server;
}

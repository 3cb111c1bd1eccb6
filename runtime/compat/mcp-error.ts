import { ProtocolError } from '@modelcontextprotocol/server';
import { withSdk1Message } from './sdk1-errors.js';

export type McpError = ProtocolError;
export const McpError = withSdk1Message(ProtocolError);

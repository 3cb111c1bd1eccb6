import { ProtocolError } from '@modelcontextprotocol/client';
import { withSdk1Message } from '../compat/sdk1-errors.js';

export type ClientMcpError = ProtocolError;
export const ClientMcpError = withSdk1Message(ProtocolError);

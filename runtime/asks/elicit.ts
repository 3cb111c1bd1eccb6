import type { ElicitResult, Server } from '@modelcontextprotocol/server';
import { type ArgumentsOf, askVia, type ContextWith, type Having, type ResultOf, type ServerWith } from './ask.js';

type Eliciter = ServerWith<'elicitInput'> | ContextWith<'elicitInput'>;

/** `elicitInput()` for clients of either era. `key` names the question on the wire. */
export function elicit<Via extends Having<'elicitInput'>>(
  via: Via,
  key: string,
  ...args: ArgumentsOf<Via, 'elicitInput'>
): ResultOf<Via, 'elicitInput'>;
export function elicit(via: Eliciter, key: string, ...args: Parameters<Server['elicitInput']>): Promise<ElicitResult>;
export function elicit(via: object, key: string, ...args: unknown[]): unknown {
  const mode = (args[0] as { mode?: string } | undefined)?.mode ?? 'form';
  return askVia(via, 'elicitInput', { key, method: 'elicitInput', args, needs: ['elicitation', mode] });
}

import { type AskingHandler, askingHandlersOf } from '../../analysis/asks/asking-handlers.js';
import type { Ask } from '../../analysis/asks/asks.js';
import { receiverOf } from '../../analysis/server/receivers.js';
import { isCoroutineCall } from '../../analysis/syntax/compiled.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { bodyOf, nameOf } from '../../analysis/syntax/tree.js';
import { noServerInitiatedRequest } from '../../rules/no-server-initiated-request.js';
import type { Codemod } from '../migration.js';
import { callHelperInstead } from './helper-call.js';
import { variableTaking } from './keys.js';
import { meetsModernClients } from './reached.js';

const HELPERS = { elicitation: 'elicit', sampling: 'sample', roots: 'requestRoots' };
const SAYS_NOTHING =
  /^(res(ult|p(onse)?)?|r|reply|answer|out(put)?|ret|data|value|ask|elicit\w*|handler?|execute|run|call(back)?|exports|default)$/;

export const rewriteAsks: Codemod = (migration) => {
  const { facts, review, notes } = migration;
  const asks = review.findingsOf(noServerInitiatedRequest).map(({ subject }) => subject!);
  for (const ask of asks) {
    const { site, form, kind, servers } = ask;
    if (site.type !== 'CallExpression' || !/^(method|raw)$/.test(form)) continue;
    if (!receiverOf(facts, site) || !meetsModernClients(migration, servers)) continue;
    const handlers = askingHandlersOf(facts).filter((handler) => handler.asks.includes(ask));
    callHelperInstead(migration, site, form === 'raw' ? 'requestInput' : HELPERS[kind], keyOf(ask, handlers));
    if (!servers.length) {
      notes.push({
        node: site,
        message: 'Whoever builds the server has to wrap it in `withInputRounds` for this to ask.',
      });
    }
  }
};

/** Clients may show or log the key, so it is the most telling name nearby. */
function keyOf({ site, kind }: Ask, handlers: AskingHandler[]): string {
  if (kind === 'roots') return kind;
  const names = [variableTaking(site), nameOfOwner(site), handlers.length === 1 ? handlers[0]!.name : undefined];
  const telling = names.find((name) => name && /^[\w-]+$/.test(name) && !SAYS_NOTHING.test(name));
  return telling ?? (kind === 'sampling' ? 'completion' : 'answer');
}

function nameOfOwner(site: Node): string | undefined {
  const body = bodyOf(site);
  if (body.type !== 'Program' && isCoroutineCall(body.parent)) return nameOfOwner(body.parent);
  return nameOf(body)?.replace('#', '');
}

import { askingHandlersOf } from '../../analysis/asking-handlers.js';
import type { Ask } from '../../analysis/asks.js';
import { receiverOf } from '../../analysis/receivers.js';
import { isCoroutineCall } from '../../analysis/routes/compiled.js';
import type { Call, Node } from '../../analysis/syntax/nodes.js';
import { ancestors, bodyOf, contains, isLoop, nameOf } from '../../analysis/syntax/tree.js';
import { noServerInitiatedRequest } from '../../rules/no-server-initiated-request.js';
import type { Codemod } from '../migration.js';
import { callHelperInstead } from './helper-call.js';
import { variableTaking } from './keys.js';
import { meetsModernClients } from './reached.js';

const HELPERS = { elicitation: 'elicit', sampling: 'sample', roots: 'requestRoots' };
const SAYS_NOTHING = /^(res(ult|p(onse)?)?|r|reply|answer|out(put)?|ret|data|value)$/;

export const rewriteAsks: Codemod = (migration) => {
  const { facts, review, notes } = migration;
  const asks = review.findingsOf(noServerInitiatedRequest).map(({ subject }) => subject!);
  for (const ask of asks) {
    const { site, form, kind, servers } = ask;
    if (!/^(method|raw)$/.test(form) || !receiverOf(facts, site) || !meetsModernClients(migration, servers)) continue;
    callHelperInstead(migration, site as Call, form === 'raw' ? 'requestInput' : HELPERS[kind], keyOf(ask));
    if (!servers.length) {
      notes.push({
        node: site,
        message: 'Whoever builds the server has to wrap it in `withInputRounds` for this to ask.',
      });
    }
    const routes = askingHandlersOf(facts).flatMap((handler) => handler.routes.filter((route) => route.ask === ask));
    const loop = routes.flatMap(({ sites }) => sites.flatMap(loopsAround))[0];
    if (loop) {
      const message =
        "This loop asks once in each turn, and the SDK's 2026-07-28 client gives up on a call after 10 rounds.";
      notes.push({ node: loop, message });
    }
  }
};

/** Clients may show or log the key, so it is the most telling name nearby. */
function keyOf({ site, kind }: Ask): string {
  if (kind === 'roots') return kind;
  const variable = variableTaking(site);
  const names = [variable && !SAYS_NOTHING.test(variable) ? variable : undefined, nameOfOwner(site), variable];
  return names.find((name) => name !== undefined) ?? (kind === 'sampling' ? 'completion' : 'answer');
}

function nameOfOwner(site: Node): string | undefined {
  const body = bodyOf(site);
  if (body.type !== 'Program' && isCoroutineCall(body.parent)) return nameOfOwner(body.parent);
  const name = nameOf(body)?.replace('#', '');
  return name && !/^(handler?|execute|run|call(back)?|exports|default)$/.test(name) ? name : undefined;
}

function loopsAround(site: Node): Node[] {
  return ancestors(site).filter((node) => isLoop(node) && contains(bodyOf(site), node));
}

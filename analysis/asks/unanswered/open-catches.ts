// A 2026-07-28 client may cancel by never retrying, which reaches the handler as an error and not as an answer.
import { CARRIES_INPUT } from '../../catalog/protocol.js';
import { derive, type Facts } from '../../flow/facts.js';
import type { FunctionNode, Node, NodeOf } from '../../syntax/nodes.js';
import { contains, withWrappers } from '../../syntax/tree.js';
import { initializedHooksOf } from '../../server/handshake.js';
import type { Ask } from '../asks.js';
import { framesOf, type Hop, hopsAbove, hopsBelow, hopsFrom } from '../call-paths/call-paths.js';
import { type Frame, isRuntimeCall } from '../call-paths/frames.js';
import { askingVariantsOf } from '../call-paths/variants.js';
import { type Catcher, catchersAt } from './catchers.js';
import { Outcomes } from './consent.js';

export type ErrorHandler = NodeOf<'CatchClause'> | FunctionNode;

/** Code that takes an ask's error and could then go on as if it had consent. */
export interface OpenCatch {
  node: Node;
  effect: Node;
  asks: Ask[];
  /** Where the error can be thrown on. With none, the asks must not resume. */
  handler: ErrorHandler | undefined;
}

export const openCatchesOf = derive((facts): OpenCatch[] => {
  const found = [
    ...askingVariantsOf(facts).flatMap(({ hops, handler }) => openIn(facts, hops, CARRIES_INPUT.has(handler.method))),
    ...initializedHooksOf(facts).flatMap((hook) => openIn(facts, hopsFrom(facts, framesOf(facts).of(hook)), false)),
  ];
  const stopped = new Set(found.flatMap(({ handler, asks }) => (handler ? [] : asks)));
  return found.filter(({ handler, asks }) => !handler || asks.some((ask) => !stopped.has(ask)));
});

function openIn(facts: Facts, hops: Map<Frame, Hop[]>, isRequest: boolean): OpenCatch[] {
  const steps = [...hops.values()].flat();
  // Outside a request, the question for the roots stays open until some request brings the answer.
  const mayFail = ({ site, form, kind }: Ask): boolean =>
    form !== 'thrown' &&
    (isRequest || kind !== 'roots') &&
    !isRuntimeCall(facts, withWrappers(site).parent, 'stopIfUnanswered');
  let outcomes: Outcomes | undefined;
  return steps.flatMap((hop) =>
    catchersAt(facts, hop).flatMap((catcher): OpenCatch[] => {
      const asks = [...new Set([...hopsBelow(hops, [hop])].flatMap(({ ask }) => ask ?? []))].filter(mayFail);
      if (!asks.length || (catcher.kind !== 'opaque' && rethrowsUnanswered(facts, catcher.node))) return [];
      const effect = (outcomes ??= new Outcomes(facts, hops)).unconsentedEffect(hop, catcher);
      const rejected = [...hopsAbove(hops, [hop])].slice(catcher.kind === 'clause' ? 1 : 0);
      const canThrow = isRequest && rejected.every(isAwaitedAtOnce);
      return effect ? [{ node: catcher.node, effect, asks, handler: canThrow ? editable(catcher) : undefined }] : [];
    }),
  );
}

/** A promise that rejects while nothing waits for it ends the process. */
function isAwaitedAtOnce({ promiseUse: { end, at }, edge }: Hop): boolean {
  const isAwaited = end === 'returned' || (end === 'awaited' && /^(Await|Yield)Expression$/.test(at.type));
  return isAwaited && !edge?.via?.module.startsWith('<global');
}

function editable(catcher: Catcher): ErrorHandler | undefined {
  if (catcher.kind === 'opaque' || (catcher.kind === 'callback' && !contains(catcher.call, catcher.node)))
    return undefined;
  const parameter = parameterOf(catcher.node);
  return !parameter || parameter.type === 'Identifier' ? catcher.node : undefined;
}

export function parameterOf(handler: ErrorHandler): Node | undefined {
  return (handler.type === 'CatchClause' ? handler.param : handler.params[0]) ?? undefined;
}

/** The call that a `catch` begins with. */
export function firstCallIn({ body }: ErrorHandler): NodeOf<'CallExpression'> | undefined {
  const first = body.type === 'BlockStatement' ? body.body[0] : undefined;
  return first?.type === 'ExpressionStatement' && first.expression.type === 'CallExpression'
    ? first.expression
    : undefined;
}

function rethrowsUnanswered(facts: Facts, handler: ErrorHandler): boolean {
  const call = firstCallIn(handler);
  return !!call && isRuntimeCall(facts, call, 'rethrowUnanswered');
}

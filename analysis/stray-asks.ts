// Asks that no `tools/call`, `prompts/get` or `resources/read` is there to carry.
import { askingVariantsOf } from './asking-handlers.js';
import { derive, type Facts } from './facts.js';
import { handlersOf } from './handlers.js';
import { handshakeUsesOf } from './handshake.js';
import { CARRIES_INPUT } from './protocol.js';
import { runsTarget } from './reach.js';
import { askingBodiesOf, framesOf, hopsFrom, type Route, routesAlong } from './routes/routes.js';
import type { Node } from './syntax/nodes.js';
import { type Body, closest, isClass, nameOf } from './syntax/tree.js';

export interface StrayAsk extends Route {
  /**
   * - `hook`: `oninitialized`. `roots-changed`: that notification's handler. On stdio, both can be bridged.
   * - `request`: a handler of some other method. `background`: its request does not wait for it.
   * - `start-up`: it comes from a module's top level. `unseen`: no call of its function can be seen.
   */
  cause: 'hook' | 'roots-changed' | 'request' | 'background' | 'start-up' | 'unseen';
  /** Where the route begins. */
  start: Body;
  method?: string | undefined;
}

export const strayAsksOf = derive((facts): StrayAsk[] => {
  const hooks = new Set(handshakeUsesOf(facts).flatMap(({ kind, bodies }) => (kind === 'initialized' ? bodies : [])));
  const ofHandlers = askingVariantsOf(facts).flatMap(({ handler: { method }, frame, hops }) => {
    return routesAlong(hops).flatMap((route): StrayAsk[] => {
      const isCarried = CARRIES_INPUT.has(method);
      if ((isCarried && !route.droppedAt) || hooks.has(frame.body)) return [];
      const cause = isCarried
        ? 'background'
        : method === 'notifications/roots/list_changed'
          ? 'roots-changed'
          : 'request';
      return [{ ...route, cause, method, start: frame.body }];
    });
  });
  const handled = new Set(handlersOf(facts).flatMap(({ bodies }) => bodies));
  const ofOthers = [...askingBodiesOf(facts)].flatMap((start) => {
    const isCalled = handled.has(start) || facts.flow.edgesTo(start).some((edge) => runsTarget(facts, edge));
    if (!hooks.has(start) && (isCalled || isUnused(facts, start))) return [];
    const cause = hooks.has(start) ? 'hook' : start.type === 'Program' ? 'start-up' : 'unseen';
    return routesAlong(hopsFrom(facts, framesOf(facts).of(start))).map((route): StrayAsk => ({
      ...route,
      cause,
      start,
    }));
  });
  return [...ofHandlers, ...ofOthers].filter(({ ask }) => ask.form !== 'thrown');
});

/** A named function or method that nothing mentions. A library could still call an object's or a subclass's method. */
function isUnused(facts: Facts, body: Body): boolean {
  const name = body.type === 'Program' ? undefined : nameOf(body);
  if (!name || body.parent.type === 'Property' || body.parent.type === 'ExportDefaultDeclaration') return false;
  const owner = body.parent.type === 'MethodDefinition' ? closest(body, isClass) : undefined;
  if (owner && (owner.superClass || ('decorators' in body.parent && body.parent.decorators.length))) return false;
  const isUse = (node: Node): boolean => {
    const isExport = node.parent.type === 'MemberExpression' && node.parent.parent.type === 'AssignmentExpression';
    const isDeclaration = node.parent === body || node.parent === body.parent;
    return (
      !isDeclaration &&
      !/Specifier$/.test(node.parent.type) &&
      !(isExport && /^exports\./.test(node.file.text.slice(node.parent.start)))
    );
  };
  if (
    body.parent.type === 'AssignmentExpression' &&
    !/exports\.\w+$/.test(body.file.text.slice(body.parent.start, body.parent.left.end))
  )
    return false;
  return ![...facts.flow.files].some((file) => file.identifiersNamed(name).some(isUse));
}

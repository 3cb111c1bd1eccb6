// The language's own functions and methods, as far as routes use them to tell requests apart.
import { CHANGING_METHODS } from '../../catalog/language.js';
import { DISCOVER } from '../../catalog/protocol.js';
import { mutationAt } from '../../effects/mutation.js';
import { GLOBAL } from '../../flow/values.js';
import type { Node } from '../../syntax/nodes.js';
import { isResponseOfUpstream } from '../header-reads.js';
import { callValue, runLater } from './calls.js';
import { FALSE, TRUE } from './conditions.js';
import { equality } from './expressions.js';
import { isMadeInWalk, store } from './places.js';
import { headerValue, methodText, statusIn } from './request.js';
import { lookUpSession, otherSession, readTable, writeTable } from './sessions.js';
import {
  type Choice,
  type Composite,
  constant,
  From,
  isComposite,
  isNothing,
  listOf,
  NOTHING,
  only,
  roleOf,
  type Term,
  textIn,
  traitsOf,
  WHOLE_BODY,
} from './terms.js';
import type { Walk } from './walk.js';

const LONGEST_UNROLLED = 24;
const ITERATES = /^(forEach|some|every|find|findLast|findIndex|filter|map|flatMap)$/;
const KEEPS_TEXT = /^(toString|trim|toUpperCase|toLowerCase|valueOf)$/;
const TESTS_TEXT = /^(startsWith|endsWith|includes)$/;

/** @param action is told whether the item stands for any number of them */
export function forEachItem(
  walk: Walk,
  items: Choice,
  node: Node,
  action: (item: Choice, standsForMany: boolean) => void,
): void {
  const { route, conditions } = walk;
  walk.split(items, (list) => {
    if (list.kind === 'list' && !list.rest.length && list.fields.size <= LONGEST_UNROLLED) {
      for (const item of list.fields.values()) action(item, false);
    } else if (roleOf(list) === 'exchange') action(only(walk.symbol('the body', WHOLE_BODY)), false);
    else if (list.kind === 'symbol' && list.traits === WHOLE_BODY) action(only(list), false);
    else {
      const item = route.mayHoldSessions(node) ? otherSession(walk, From.OtherSessions) : walk.derived('item', [list]);
      const hasItems = walk.truthOf(only(walk.derived('has items', [list])), node);
      walk.branch([
        [hasItems, () => action(only(item), true)],
        [conditions.not(hasItems), () => {}],
      ]);
    }
  });
}

/** Undefined for a global that is not modelled. */
export function callGlobal(
  walk: Walk,
  node: Node & { callee: Node; arguments: Node[] },
  args: Choice[],
): Choice | undefined {
  const [callee, ...others] = walk.facts.valuesOf(node.callee);
  if (callee?.kind !== 'external' || callee.module !== GLOBAL || others.length) return undefined;
  const [first = NOTHING, second = NOTHING] = args;
  switch (callee.path) {
    case 'String':
      return walk.split(first, (term) => {
        if (term.kind === 'constant') return only(constant(String(term.value), term.traits));
        return only(roleOf(term) ? term : walk.derived('String', [term]));
      });
    case 'Boolean':
      return walk.boolean(walk.truthOf(first, node));
    case 'Array.isArray':
      return walk.split(first, (term) => {
        const isKnown = term.kind !== 'symbol' || term.role;
        return only(
          isKnown ? constant(term.kind === 'list', traitsOf([term]) & From.Id) : walk.derived('isArray', [term]),
        );
      });
    case 'Set':
    case 'Promise.resolve':
    case 'Object.freeze':
      return args.length ? first : only(listOf(node, []));
    case 'Object.hasOwn':
      return walk.route.isStore(node.arguments[0]!) ? lookUpSession(walk, node.arguments[0]!, second) : undefined;
    case 'JSON.parse': {
      const text = walk.collapse(first);
      if (!(traitsOf([text]) & From.Message)) return undefined;
      walk.raise(node, walk.conditions.atom('the body is no JSON', From.Body, node));
      return only(walk.symbol('the body', WHOLE_BODY));
    }
    case 'Response':
    case 'Response.json':
    case 'Response.redirect': {
      const parts = args.map((each) => walk.collapse(each));
      walk.shared.steps.set(node, 'answer');
      return only({ ...walk.derived('Response', parts), role: 'response', status: statusIn(parts), node });
    }
    case 'Promise.reject':
      walk.raise(node, TRUE);
      return NOTHING;
    case 'Promise':
      return promise(walk, node, first);
    case 'setTimeout':
    case 'setImmediate':
    case 'queueMicrotask':
    case 'process.nextTick': {
      const { length } = walk.events;
      runLater(walk, node, walk.collapse(first), `timer ${walk.shared.name(node)}`, [], callee.path !== 'setTimeout');
      if (walk.events.slice(length).some(({ kind }) => kind === 'ending'))
        walk.emit('timer', node, [walk.collapse(second)]);
      return only(walk.symbol('a timer', 0));
    }
    default:
      return undefined;
  }
}

/** A promise stands for what it resolves to. */
function promise(walk: Walk, node: Node, executor: Choice): Choice {
  const held: Choice = [];
  const rejected: Choice = [];
  const { path, conditions } = walk;
  const resolve = { ...walk.symbol('resolve', From.Exchange, 'resolve'), held };
  callValue(walk, node, executor, [
    only(resolve),
    only({ ...walk.symbol('reject', From.Exchange, 'reject'), held: rejected }),
  ]);
  walk.path = path;
  walk.raise(node, conditions.or(...rejected.map(([when]) => when)));
  return held.length ? held : only(walk.symbol(`value ${walk.shared.name(node)}`, 0));
}

/** Undefined for a method that is not modelled. */
export function callMethod(
  walk: Walk,
  node: Node,
  from: Node,
  owner: Term,
  name: string,
  args: Choice[],
): Choice | undefined {
  const [first = NOTHING, second] = args;
  const key = walk.collapse(first);
  if (walk.route.isStore(from) && /^(get|has|hasOwnProperty)$/.test(name)) return lookUpSession(walk, from, first);
  const header = /^(get|has)$/.test(name) && !isResponseOfUpstream(walk.facts, from) && headerValue(walk, key, owner);
  if (header) return name === 'has' ? walk.boolean(walk.truthOf(header, node), From.Id) : header;
  if (KEEPS_TEXT.test(name) && (roleOf(owner) || owner.kind === 'constant') && !args.length) {
    const text = textIn(owner);
    const changed = name === 'toUpperCase' ? text?.toUpperCase() : name === 'toLowerCase' ? text?.toLowerCase() : text;
    return only(changed === undefined ? owner : constant(changed, traitsOf([owner])));
  }
  const tested = testText(walk, owner, name, key);
  if (tested !== undefined) return only(constant(tested, traitsOf([owner, key])));
  if (owner.kind === 'list' && !owner.rest.length && /^(includes|has)$/.test(name)) {
    if (isExtended(walk, owner, key)) return only(constant(true, From.Method));
    const matches = [...owner.fields.values()].map((item) => walk.truthOf(equality(walk, first, item, node), node));
    return walk.boolean(walk.conditions.or(...matches), traitsOf([key]));
  }
  if (ITERATES.test(name) && key.kind === 'function') return iterate(walk, node, from, owner, name, first);
  if (/^(get|has)$/.test(name) && traitsOf([key]) & (From.Id | From.Exchange) && isTable(walk, from)) {
    return readTable(walk, owner, key, from);
  }
  if (!CHANGING_METHODS.has(name) || !mutationAt(walk.facts, node) || !isTable(walk, from)) return undefined;
  const parts = args.map((each) => walk.collapse(each));
  if (isComposite(owner) && isMadeInWalk(walk, owner)) for (const each of args) store(walk, owner, undefined, each);
  else {
    const value = /^(delete|clear)$/.test(name) ? NOTHING : (second ?? first);
    writeTable(walk, node, from, owner, args.length ? key : undefined, [constant(name), ...parts], value);
  }
  return only(walk.derived(name, [owner, ...parts], traitsOf([key]) & From.Id ? From.Session : 0));
}

function isExtended(walk: Walk, { node, fields }: Composite, item: Term): boolean {
  if (roleOf(item) !== 'method' || !walk.visitor.extendsLists || walk.method() !== DISCOVER) return false;
  const methods = [...fields.values()].map((each) => textIn(walk.collapse(each)));
  if (node.type !== 'ArrayExpression' || !methods.includes('initialize') || methods.includes(DISCOVER)) return false;
  walk.extendedLists.push(node);
  return true;
}

/** One in the process's own memory, where a library's may be on a server. */
function isTable({ facts, route }: Walk, node: Node): boolean {
  return route.isStore(node) || facts.valuesOf(node).every(({ kind }) => kind !== 'external' && kind !== 'unknown');
}

function testText(walk: Walk, owner: Term, name: string, argument: Term): boolean | undefined {
  if (name === 'test' && owner.kind === 'constant' && owner.value instanceof RegExp) {
    const text = isNothing(argument) ? 'undefined' : methodText(walk, argument);
    // The pattern is the project's, so it only ever runs on these few short texts.
    return text !== undefined && text.length < 30 ? new RegExp(owner.value).test(text) : undefined;
  }
  const [text, part] = TESTS_TEXT.test(name) ? [methodText(walk, owner), textIn(argument)] : [];
  return text === undefined || part === undefined ? undefined : text[name as 'includes'](part);
}

function iterate(walk: Walk, node: Node, from: Node, list: Term, name: string, callback: Choice): Choice {
  const { conditions } = walk;
  const results: Term[] = [];
  let [some, notAll] = [FALSE, FALSE];
  let found = NOTHING;
  forEachItem(walk, only(list), from, (item) => {
    const result = callValue(walk, node, callback, [item]);
    const holds = name === 'forEach' ? TRUE : walk.truthOf(result, node);
    results.push(walk.collapse(result));
    some = conditions.or(some, conditions.and(walk.path, holds));
    notAll = conditions.or(notAll, conditions.without(walk.path, holds));
    walk.branch([
      [holds, () => void (found = walk.updated(found, item))],
      [conditions.not(holds), () => {}],
    ]);
  });
  if (name === 'some' || name === 'every') return walk.boolean(name === 'some' ? some : conditions.not(notAll));
  return /^find(Last)?$/.test(name) ? found : only(walk.derived(name, [list, ...results]));
}

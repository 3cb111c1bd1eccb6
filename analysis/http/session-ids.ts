// Follows a session's id from where it is read to where it is used.
import type { Identifier, Node } from '../syntax/nodes.js';
import { bindingOf, identifiersIn, referencesTo } from '../syntax/scope.js';
import type { SourceFile } from '../syntax/source-file.js';
import {
  callOf,
  enclosingFunction,
  isFunction,
  isInvocation,
  isWritten,
  keyOf,
  operandOf,
  unwrap,
} from '../syntax/tree.js';
import type { Route } from './route.js';
import { functionsAt, isContainer, isLogged, namesIn, variableOf } from './syntax.js';

export interface IdTrail {
  /** The expressions that hold the id, or a text or an object made from it. */
  carriers: Set<Node>;
  /** Those of them that are used for something other than passing it on or logging it. */
  uses: Set<Node>;
  /** Those that are objects with the id in them. */
  holders: Set<Node>;
}

const PASSES_ON = /^(AwaitExpression|TemplateLiteral|SpreadElement|ArrayExpression)$/;
const TEXT_METHOD =
  /^(toString|toISOString|getTime|trim|to(Lower|Upper)Case|slice|substring|substr|replace(All)?|split|join|concat)$/;

/** A handler's `sessionId`, and the transport's. */
function readsOfProperty({ facts, served, entry }: Route): Node[] {
  const isId = (node: Node): boolean =>
    facts.sdkValuesOf(node, /\.sessionId$/).some(({ path, site }) => {
      if (!path.includes('Transport()')) return served.has(node);
      return site ? entry.transports.includes(site) : !path.startsWith('SSE');
    });
  const isUnseen = (node: Node): boolean => {
    const name = namesIn(node).slice(-2).join('.');
    const isLost =
      /^(extra|ctx|context)\.sessionId$/.test(name) && facts.valuesOf(node).every(({ kind }) => kind === 'unknown');
    return served.has(node) && (isLost || /^_?transport\.sessionId$/.test(name));
  };
  return [...facts.flow.files]
    .flatMap((file): Node[] => [...file.identifiersNamed('sessionId'), ...quotedIn(file)])
    .map(({ parent }) => parent)
    .filter((node) => node.type === 'MemberExpression' || node.parent.type === 'ObjectPattern')
    .filter((node) => !isWritten(node) && (isId(node) || isUnseen(node)));
}

function quotedIn(file: SourceFile): Node[] {
  const keys = /['"]sessionId['"]/.test(file.text) ? file.nodesOf('Literal') : [];
  return keys.filter(({ value }) => value === 'sessionId');
}

export function traceSessionIds(route: Route): IdTrail {
  const trail = new Trail(route);
  for (const node of [...route.headerReads, ...readsOfProperty(route)]) {
    if (node.type === 'Property') trail.bind(node.value, []);
    else trail.follow(node, []);
  }
  for (const { value } of route.optionsNamed('onsessioninitialized', 'onsessionclosed')) {
    for (const { params } of functionsAt(route.facts, value)) if (params[0]) trail.bind(params[0], []);
  }
  // An id that the route makes up beforehand.
  for (const { value } of route.optionsNamed('sessionIdGenerator')) {
    const made = isFunction(value) && value.body ? unwrap(value.body) : undefined;
    if (made?.type === 'Identifier') trail.bind(made, []);
  }
  return trail;
}

/** The same for any other value that a route reads. */
export function traceFrom(route: Route, sources: Node[]): IdTrail {
  const trail = new Trail(route);
  for (const node of sources) trail.follow(node, []);
  return trail;
}

const ONE_OF_A_KIND = /(^|\.)(random\w*|getRandomValues|uuid\w*|v4|nanoid|ulid|cuid|Symbol|Date|now)$/;

/** The same for the ids and times that are made up while a server is built, which stand in for a session's id. */
export function traceMadeUpValues(route: Route, building: Set<Node>): IdTrail {
  const trail = new Trail(route, (call) => !route.served.has(call));
  for (const node of building) {
    const isMadeUp = isInvocation(node) && ONE_OF_A_KIND.test(namesIn(node).join('.'));
    const isGivenDate = isMadeUp && node.type === 'NewExpression' && node.arguments.length > 0;
    const counter = node.type === 'UpdateExpression' ? variableOf(node.argument) : undefined;
    const isSerial = counter !== undefined && !building.has(counter.identifier);
    if (((isMadeUp && !isGivenDate) || isSerial) && !route.served.has(node)) trail.follow(node, []);
  }
  return trail;
}

/** `path` is the keys under which a value holds the id. It is empty for the id itself. */
class Trail implements IdTrail {
  readonly carriers = new Set<Node>();
  readonly uses = new Set<Node>();
  readonly holders = new Set<Node>();

  constructor(
    private readonly route: Route,
    private readonly follows: (call: Node) => boolean = () => true,
  ) {}

  bind(pattern: Node, path: string[]): void {
    if (pattern.type === 'ObjectPattern' && path.length) {
      for (const each of pattern.properties) {
        if (each.type !== 'Property') this.bind(each, path);
        else if (keyOf(each) === path[0]) this.bind(each.value, path.slice(1));
      }
    } else if (pattern.type === 'AssignmentPattern') this.bind(pattern.left, path);
    else if (pattern.type === 'TSParameterProperty') this.followField(pattern, path);
    else for (const name of identifiersIn(pattern)) this.followVariable(name, path);
  }

  follow(node: Node, path: string[]): void {
    if (this.carriers.has(node)) return;
    this.carriers.add(node);
    if (path.length) this.holders.add(node);
    if (!isLogged(node) && !this.passOn(node, path)) this.uses.add(node);
  }

  private followVariable(name: Identifier, path: string[]): void {
    const binding = bindingOf(name);
    for (const reference of binding ? referencesTo(binding) : []) {
      if (!isWritten(reference) && !reference.parent.type.startsWith('TSType')) this.follow(reference, path);
    }
  }

  private followField(parameter: Node, path: string[]): void {
    for (const name of identifiersIn(parameter)) {
      this.followVariable(name, path);
      for (const { parent } of name.file.identifiersNamed(name.name)) {
        if (parent.type === 'MemberExpression' && parent.object.type === 'ThisExpression') this.follow(parent, path);
      }
    }
  }

  /** False where the node's value is used up. */
  private passOn(node: Node, path: string[]): boolean {
    const { parent } = node;
    const { flow } = this.route.facts;
    const to = (next: Node, keys: string[] = path): true => (this.follow(next, keys), true);
    if (operandOf(parent) === node || PASSES_ON.test(parent.type)) return to(parent);
    switch (parent.type) {
      case 'LogicalExpression':
        return (parent.operator !== '&&' || parent.right === node) && to(parent);
      case 'ConditionalExpression':
        return parent.test !== node && to(parent);
      case 'BinaryExpression':
        return parent.operator === '+' && to(parent);
      case 'VariableDeclarator':
        this.bind(parent.id, path);
        return true;
      case 'AssignmentExpression':
        return this.assign(unwrap(parent.left), path);
      case 'Property':
        return parent.value === node && to(parent.parent, [keyOf(parent) ?? '*', ...path]);
      case 'MemberExpression': {
        if (parent.object !== node) return false;
        const key = keyOf(parent);
        if (path.length) return (key !== undefined && key !== path[0]) || to(parent, path.slice(1));
        if (key === '0') return to(parent);
        return TEXT_METHOD.test(key ?? '') && to(callOf(parent) ?? parent);
      }
      case 'ReturnStatement':
      case 'ArrowFunctionExpression': {
        const edges = flow.edgesTo(enclosingFunction(node)!);
        // What a helper makes for a handler is the handler's own.
        const callers = edges.filter(({ site }) => this.follows(site));
        return edges.length > 0 && callers.every(({ how, site }) => how !== 'library' && to(site));
      }
      case 'CallExpression':
      case 'NewExpression': {
        if (/^(String|JSON\.stringify)$/.test(namesIn(parent.callee).join('.'))) return to(parent, []);
        const edges = flow.edgesFrom(parent);
        if (!edges.length || namesIn(parent.callee).at(-1) === 'run') return false;
        for (const { target, how } of edges) {
          const index = (parent.arguments as Node[]).indexOf(node);
          const parameter = isFunction(target) && how === 'call' && target.params[index];
          if (parameter) this.bind(parameter, path);
        }
        return edges.every(({ how }) => how === 'call');
      }
      default:
        return false;
    }
  }

  private assign(target: Node, path: string[]): boolean {
    if (target.type !== 'MemberExpression') {
      this.bind(target, path);
      return true;
    }
    const { facts } = this.route;
    const key = keyOf(target);
    const owners = facts.valuesOf(target.object).filter((value) => value.kind !== 'data');
    for (const file of key === undefined ? [] : facts.flow.files) {
      for (const member of file.nodesOf('MemberExpression')) {
        const isSame = keyOf(member) === key && facts.valuesOf(member.object).some((each) => owners.includes(each));
        if (isSame && !isWritten(member)) this.follow(member, path);
      }
    }
    return key !== undefined && owners.length > 0 && owners.every(isContainer);
  }
}

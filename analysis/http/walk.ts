// Follows one kind of request through a route, to see what it may run. Only what the kind settles is evaluated.
import type { Edge } from '../flow/values.js';
import type { FunctionNode, Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { type Binding, bindingOf, identifiersIn, referencesTo } from '../syntax/scope.js';
import { bodyOf, isFunction, isWritten, keyOf, methodCall, stringOf, textOf, unwrap } from '../syntax/tree.js';
import { runsTarget } from '../flow/reach.js';
import { either, type Known, merged, not, truthOf, type Variables } from './known.js';
import type { Route } from './route.js';
import { childrenOf, isRequest, namesIn, variableOf } from './syntax.js';

export interface Visitor {
  /** Undefined stands for any. */
  method: 'POST' | 'GET' | undefined;
  /** Whether it names a session that exists. */
  hasSession: boolean;
  /** Whether it is an older client's `initialize`, and so no other method. */
  isHandshake?: boolean;
  /** Whether a test for the handshake holds for it. */
  opens(test: Node): boolean;
}

export class Walk {
  /** The statements and expressions that may run. */
  readonly reached = new Set<Node>();
  /** The functions that were followed. */
  readonly entered = new Set<FunctionNode>();
  private readonly values = new Map<Node, Known>();
  private variables: Variables = new Map();
  /** What each function that is being followed may return. */
  private readonly stack = new Map<FunctionNode, Known[]>();
  private returned: Known[] = [];

  constructor(
    private readonly route: Route,
    private readonly visitor: Visitor,
  ) {
    for (const { node, takesPost } of route.listeners) {
      if (takesPost || visitor.method !== 'POST') this.enter(node, []);
    }
  }

  /** Whether an expression is always true, or always false, for this kind of request. */
  verdictOn(node: Node): boolean | undefined {
    return truthOf(this.values.get(node));
  }

  isSessionId(node: Node): boolean {
    return this.values.get(node) === 'id';
  }

  private enter(node: FunctionNode, args: Known[]): Known {
    if (this.stack.has(node) || !node.body) return undefined;
    const outer = this.returned;
    this.entered.add(node);
    this.stack.set(node, (this.returned = []));
    node.params.forEach((parameter, index) => this.assign(parameter, args[index]));
    const before = this.variables;
    this.variables = new Map(before);
    if (node.body.type !== 'BlockStatement') this.returned.push(this.evaluate(node.body));
    else if (this.run(node.body)) this.returned.push('none');
    this.variables = merged(before, this.variables);
    const result = this.returned.length ? this.returned.reduce(either) : undefined;
    this.stack.delete(node);
    this.returned = outer;
    return result;
  }

  /** True if the next statement may run. */
  private run(node: Node | null): boolean {
    if (!node) return true;
    this.reached.add(node);
    switch (node.type) {
      case 'BlockStatement':
        return node.body.every((statement) => this.run(statement));
      case 'ExpressionStatement':
        this.evaluate(node.expression);
        return true;
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) this.assign(id, init ? this.evaluate(init) : 'none');
        return true;
      case 'IfStatement': {
        const verdict = truthOf(this.evaluate(node.test));
        if (verdict !== undefined) return this.run(verdict ? node.consequent : node.alternate);
        return this.runAny([() => this.run(node.consequent), () => this.run(node.alternate)]);
      }
      case 'ReturnStatement': {
        const value = node.argument ? this.evaluate(node.argument) : 'none';
        this.returned.push(value);
        return false;
      }
      case 'ThrowStatement':
        this.evaluate(node.argument);
        return false;
      case 'BreakStatement':
      case 'ContinueStatement':
        return false;
      case 'TryStatement': {
        const { block, handler, finalizer } = node;
        const goesOn = this.runAny([() => this.run(block), () => handler !== null && this.run(handler.body)]);
        return this.run(finalizer) && goesOn;
      }
      case 'SwitchStatement':
        return this.runSwitch(node);
      default:
        // Loops and labels. Their parts may run or not.
        if (node.type.endsWith('Declaration')) return true;
        return this.runAny([() => true, () => childrenOf(node).map((part) => this.runPart(part)).length > 0]);
    }
  }

  private runPart(node: Node): unknown {
    return /(Statement|Declaration)$/.test(node.type) ? this.run(node) : this.evaluate(node);
  }

  private runAny(ways: (() => boolean)[]): boolean {
    const before = this.variables;
    const after = ways.flatMap((way) => {
      this.variables = new Map(before);
      return way() ? [this.variables] : [];
    });
    this.variables = after.length ? after.reduce(merged) : before;
    return after.length > 0;
  }

  private runSwitch({ discriminant, cases }: NodeOf<'SwitchStatement'>): boolean {
    const method = this.evaluate(discriminant) === 'method' ? this.visitor.method : undefined;
    const matches = cases.map(({ test }) => {
      if (test && this.route.openingTests.has(test)) return truthOf(this.evaluate(test));
      return method && test ? stringOf(test) === method : undefined;
    });
    const starts = cases.flatMap((_, index) => ((matches[index] ?? !matches.includes(true)) ? index : []));
    const runFrom = (start: number): boolean =>
      cases.slice(start).every(({ consequent }) => consequent.every((each) => this.run(each)));
    return this.runAny([() => true, ...starts.map((start) => () => runFrom(start) || true)]);
  }

  private assign(pattern: Node, value: Known): void {
    const target = unwrap(pattern);
    for (const name of identifiersIn(target)) {
      const binding = bindingOf(name);
      if (!binding || isSetElsewhere(binding)) continue;
      this.variables.set(binding, name === target ? value : this.destructured(name, value));
    }
  }

  private destructured(name: Node, whole: Known): Known {
    if (this.route.headerReads.has(name.parent)) return this.visitor.hasSession ? 'id' : 'none';
    return whole === 'session' && this.route.isSession(name) ? whole : undefined;
  }

  private evaluate(node: Node): Known {
    this.reached.add(node);
    const value = this.valueOf(node);
    this.values.set(node, this.values.has(node) ? either(this.values.get(node), value) : value);
    return value;
  }

  private valueOf(node: Node): Known {
    const { route, visitor } = this;
    if (unwrap(node) !== node) return this.evaluate(unwrap(node));
    if (route.headerReads.has(node)) return visitor.hasSession ? 'id' : 'none';
    if (route.openingTests.has(node)) {
      return visitor.opens(node) !== (node.type === 'BinaryExpression' && node.operator.startsWith('!'));
    }
    const key = route.keyLookedUpAt(node);
    if (key) {
      const value = this.evaluate(key);
      return value === 'id' ? 'session' : truthOf(value) === false ? 'none' : undefined;
    }
    switch (node.type) {
      case 'Identifier':
        return node.name === 'undefined' ? 'none' : this.variables.get(variableOf(node)!);
      case 'Literal':
        return node.raw === 'null' ? 'none' : Boolean(node.value);
      case 'AwaitExpression':
        return this.evaluate(node.argument);
      case 'UnaryExpression': {
        const value = this.evaluate(node.argument);
        return node.operator === '!' ? not(truthOf(value)) : node.operator === 'void' ? 'none' : undefined;
      }
      case 'LogicalExpression':
        return this.combine(node.operator, this.evaluate(node.left), node.right);
      case 'ConditionalExpression': {
        const verdict = truthOf(this.evaluate(node.test));
        if (verdict !== undefined) return this.evaluate(verdict ? node.consequent : node.alternate);
        return either(this.maybe(node.consequent), this.maybe(node.alternate));
      }
      case 'AssignmentExpression': {
        const old = this.variables.get(variableOf(node.left)!);
        const value =
          node.operator === '=' ? this.evaluate(node.right) : this.combine(node.operator.slice(0, -1), old, node.right);
        if (unwrap(node.left).type === 'MemberExpression') this.evaluate(node.left);
        this.assign(node.left, value);
        return value;
      }
      case 'BinaryExpression':
        return this.compare(node);
      case 'MemberExpression': {
        const object = this.evaluate(node.object);
        if (node.computed) this.evaluate(node.property);
        if (object === 'none' || (object === 'session' && route.isSession(node))) return object;
        const isOwnProperty = keyOf(node) === 'method' && isRequest(node) && !namesIn(node).includes('body');
        return isOwnProperty ? 'method' : undefined;
      }
      case 'CallExpression':
      case 'NewExpression':
        return this.call(node);
      default:
        if (isFunction(node)) return true;
        for (const part of childrenOf(node)) this.evaluate(part);
        return node.type === 'ObjectExpression' ? true : undefined;
    }
  }

  private maybe(node: Node): Known {
    const before = new Map(this.variables);
    const value = this.evaluate(node);
    this.variables = merged(before, this.variables);
    return value;
  }

  private combine(operator: string, left: Known, rightNode: Node): Known {
    const truth = truthOf(left);
    const isPresent = left === 'none' ? false : truth || undefined;
    const stops = { '&&': not(truth), '||': truth, '??': isPresent }[operator];
    if (stops !== undefined) return stops ? left : this.evaluate(rightNode);
    const right = truthOf(this.maybe(rightNode));
    return (operator === '&&' && right === false) || (operator === '||' && right) ? right : undefined;
  }

  private compare({ operator, left, right }: NodeOf<'BinaryExpression'>): Known {
    const [a, b] = [this.evaluate(left), this.evaluate(right)];
    if (operator === 'instanceof') {
      if (a !== 'session') return a === 'none' ? false : undefined;
      return /Streamable/.test(textOf(right)) ? true : /SSE/.test(textOf(right)) ? false : undefined;
    }
    if (!/^[!=]==?$/.test(operator)) return undefined;
    const isEqual = this.equals(left, a, right, b) ?? this.equals(right, b, left, a);
    return operator.startsWith('!') ? not(isEqual) : isEqual;
  }

  private equals(node: Node, value: Known, other: Node, otherValue: Known): boolean | undefined {
    const text = stringOf(other);
    if (node.type === 'UnaryExpression' && node.operator === 'typeof' && text) {
      const operand = this.values.get(node.argument);
      if (operand === 'id') return text === 'string';
      return operand === 'none' && text !== 'object' ? text === 'undefined' : undefined;
    }
    if (value === 'method' && text) return this.visitor.method && this.visitor.method === text;
    if (this.visitor.isHandshake && text?.includes('/') && namesIn(node).at(-1) === 'method') return false;
    if (text === '' && (value === 'id' || value === 'none')) return false;
    if (otherValue !== 'none') return undefined;
    return value === 'none' ? true : truthOf(value) ? false : undefined;
  }

  private call(node: Invocation): Known {
    const { object, name } = methodCall(node) ?? {};
    const receiver = this.evaluate(object ?? node.callee);
    const args = node.arguments.map((argument) => this.evaluate(argument));
    const callee = namesIn(node.callee).join('.');
    if (/^(toString|trim|toUpperCase)$/.test(name ?? '')) return receiver;
    // `sessions[id]?.handleRequest(request) ?? notFound()`
    if (name === 'handleRequest' && receiver === 'session' && node.parent.type === 'ChainExpression') return true;
    if (callee === 'String') return args[0];
    if (callee === 'Boolean') return truthOf(args[0]);
    if (callee === 'Array.isArray' && (args[0] === 'id' || args[0] === 'none')) return false;

    const edges = this.route.facts.flow.edgesFrom(node).filter((edge) => runsTarget(this.route.facts, edge));
    const isGivenSession = args.some((value, index) => {
      return value === 'id' || value === 'session' || (value === 'none' && variableOf(node.arguments[index]!));
    });
    const results = edges.map((edge) => this.follow(edge, args, isGivenSession));
    if (node.type === 'NewExpression') return true;
    const givesResult = edges.length > 0 && (edges.every(({ how }) => how === 'call') || name === 'some');
    return givesResult ? results.reduce(either) : undefined;
  }

  private follow({ target, how, site }: Edge, args: Known[], isGivenSession: boolean): Known {
    if (!isFunction(target)) return undefined;
    const isListener = this.route.listeners.some(({ node }) => node === target);
    const isDirect = how === 'call' && !/^(run|call|apply)$/.test(methodCall(site)?.name ?? '');
    const matters = (this.route.bodies.has(target) && (isDirect || !isListener)) || (isDirect && isGivenSession);
    return matters ? this.enter(target, isDirect ? args : []) : undefined;
  }
}

/** A callback may change such a variable at any time. */
function isSetElsewhere(binding: Binding): boolean {
  if (binding.kind === 'const') return false;
  return referencesTo(binding).some((each) => isWritten(each) && bodyOf(each) !== bodyOf(binding.identifier));
}

// The small edits that repairs are made of. None changes what runs.
import { ts } from 'ts-morph';
import type { Imported, Place, TypeEdit } from './trials.js';

export type TypeText = TypeEdit['parts'];
export type Handler = ts.ArrowFunction | ts.FunctionExpression | ts.FunctionDeclaration | ts.MethodDeclaration;

export const LOOSE: Imported = { name: 'Loose', from: 'runtime' };

/** @param type such as `Tool[]` or `Tool['inputSchema']` */
export function sdkType(type: string): TypeText {
  const [name] = /^\w+/.exec(type)!;
  return [{ name, from: 'sdk' }, type.slice(name.length)];
}

export function placeOf(node: ts.Node): Place {
  return { path: node.getSourceFile().fileName, start: node.getStart(), end: node.end };
}

export function replace(node: ts.Node, start: number, end: number, ...parts: TypeText): TypeEdit {
  return { path: node.getSourceFile().fileName, start, end, parts };
}

export function insert(node: ts.Node, offset: number, ...parts: TypeText): TypeEdit {
  return replace(node, offset, offset, ...parts);
}

/** `value as Type`, with the parentheses that the value and its place need. */
export function assertType(value: ts.Expression, type: TypeText): TypeEdit[] {
  const { parent } = value;
  const key = ts.isShorthandPropertyAssignment(parent) ? `${value.getText()}: ` : '';
  const bindsLoosely = ts.isBinaryExpression(value) || ts.isConditionalExpression(value) || ts.isArrowFunction(value);
  const isOperand =
    ((ts.isPropertyAccessExpression(parent) || ts.isElementAccessExpression(parent)) && parent.expression === value) ||
    ts.isNonNullExpression(parent) ||
    ts.isPrefixUnaryExpression(parent) ||
    ts.isAwaitExpression(parent);
  const opening = key + (isOperand ? '(' : '') + (bindsLoosely ? '(' : '');
  return [
    ...(opening ? [insert(value, value.getStart(), opening)] : []),
    insert(value, value.end, bindsLoosely ? ') as ' : ' as ', ...type, isOperand ? ')' : ''),
  ];
}

export function isHandler(node: ts.Node): node is Handler {
  const isPlain = ts.isFunctionExpression(node) || ts.isFunctionDeclaration(node);
  return isPlain || ts.isArrowFunction(node) || ts.isMethodDeclaration(node);
}

/** Sets what a function resolves to, or with no type removes what it declares. */
export function declareResult(handler: Handler, type?: TypeText): TypeEdit[] {
  const isAsync = ts.getCombinedModifierFlags(handler) & ts.ModifierFlags.Async;
  const text = !type ? [] : isAsync ? [': Promise<', ...type, '>'] : [': ', ...type];
  const closing = handler.getChildren().find(({ kind }) => kind === ts.SyntaxKind.CloseParenToken);
  if (closing) return [replace(handler, closing.end, handler.type?.end ?? closing.end, ...text)];
  const only = handler.parameters[0]!;
  return [insert(only, only.getStart(), '('), insert(only, only.end, ')', ...text)];
}

/** The values that a function returns. */
export function resultsOf({ body }: Handler): ts.Expression[] {
  if (!body || !ts.isBlock(body)) return body ? [body] : [];
  return findAll(body, ts.isReturnStatement, ts.isFunctionLike).flatMap(({ expression }) => expression ?? []);
}

/** @param skips whether to stay out of a node */
export function findAll<Found extends ts.Node>(
  root: ts.Node,
  test: (node: ts.Node) => node is Found,
  skips: (node: ts.Node) => boolean = () => false,
): Found[] {
  const found: Found[] = [];
  const visit = (node: ts.Node): void => {
    if (test(node)) found.push(node);
    if (!skips(node)) node.forEachChild(visit);
  };
  root.forEachChild(visit);
  return found;
}

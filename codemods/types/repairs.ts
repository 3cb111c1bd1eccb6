// Repairs for the errors that come from SDK 2 describing the same data in other types. Any other error may stand for a
// change in behaviour, and is left for a person to read.
import { ts } from 'ts-morph';
import type { Diagnostic } from './diagnostics.js';
import { registrationOf, waysToDeclare } from './handlers.js';
import { waysToFit } from './misfits.js';
import { isFromSdk, type ProtocolTypes } from './protocol-types.js';
import type { Choice, TypeEdit } from './trials.js';
import { assertType, declareResult, insert, isHandler, LOOSE, placeOf, replace, sdkType } from './type-edits.js';

/** Where it applies, and the ways to do it. `node` is the innermost one at the error. */
type Repair = (types: ProtocolTypes, node: ts.Node) => { scope: ts.Node; options: TypeEdit[][] } | undefined;

const NOT_ASSIGNABLE = [2322, 2345, 2353, 2375, 2379, 2559, 2561, 2719, 2739, 2740, 2741, 2769, 4104];
const MISSING_PROPERTY = [2339, 2551, 7053];
const UNKNOWN_VALUE = [2488, 2571, 2698, 18046];
const POSSIBLY_UNDEFINED = [2532, 18048];
const UNRELATED_ASSERTION = 2352;
const UNUSED_EXPECTATION = 2578;

const REPAIRS: [codes: number[], Repair][] = [
  [[...NOT_ASSIGNABLE, ...MISSING_PROPERTY, ...UNKNOWN_VALUE], readOfStructuredContent],
  [NOT_ASSIGNABLE, handlerResult],
  [NOT_ASSIGNABLE, valueForSdk],
  [NOT_ASSIGNABLE, writeIntoData],
  [MISSING_PROPERTY, readOfContent],
  [POSSIBLY_UNDEFINED, itemOfContent],
  [[UNRELATED_ASSERTION], assertionOfData],
];

export function repairChoicesFor(types: ProtocolTypes, file: ts.SourceFile, errors: Diagnostic[]): Choice[] {
  const choices = errors.flatMap(({ line, column, code }): Choice | [] => {
    const start = file.getPositionOfLineAndCharacter(line - 1, column - 1);
    const target = { path: file.fileName, start, end: start, code };
    if (code === UNUSED_EXPECTATION) return { scope: target, target, options: [[withoutComment(file, start)]] };
    const node = innermostAt(file, start);
    for (const [codes, repair] of REPAIRS) {
      const found = codes.includes(code) && repair(types, node);
      if (found) return { scope: placeOf(found.scope), options: found.options, target };
    }
    return [];
  });
  // One repair often answers several errors.
  return [...new Map(choices.map((choice) => [JSON.stringify(choice.options), choice])).values()];
}

function innermostAt(node: ts.Node, offset: number): ts.Node {
  const child = node.forEachChild((each) => (each.getStart() <= offset && offset < each.end ? each : undefined));
  return child ? innermostAt(child, offset) : node;
}

/** SDK 1 let a handler return any object, or checked less of it. */
function handlerResult(types: ProtocolTypes, node: ts.Node): ReturnType<Repair> {
  const around = ts.findAncestor(node, (each) => (ts.isStatement(each) ? 'quit' : ts.isCallExpression(each)));
  const handler = around && (around as ts.CallExpression).arguments.at(-1);
  const registration = handler && registrationOf(types, handler);
  if (!registration) return undefined;
  const isOwnType = !isHandler(handler) || !!handler.type;
  const wrapper = { name: 'withLooseResult', from: 'runtime' } as const;
  const options = isOwnType
    ? [[insert(handler, handler.getStart(), wrapper, '('), insert(handler, handler.end, ')')]]
    : [...waysToDeclare(types, handler, registration.result), declareResult(handler, [LOOSE])];
  // Only the link between a generic schema and its handler's arguments is lost here: the runtime has adapted the schema.
  const config = registration.call.arguments.at(-2)!;
  if (isOwnType && /\bwith(Zod3|ObjectSchema)/.test(config.getText())) {
    options.push(assertType(handler, [LOOSE]), [...assertType(config, [LOOSE]), ...assertType(handler, [LOOSE])]);
  }
  return { scope: registration.call, options };
}

/** A value goes where SDK 2 wants protocol data of a stricter type. */
function valueForSdk(types: ProtocolTypes, node: ts.Node): ReturnType<Repair> {
  const candidates = valuesAround(valueAt(node));
  const value = candidates.find((each) => types.nameOf(types.checker.getContextualType(each)));
  if (!value) return undefined;
  const name = types.nameOf(types.checker.getContextualType(value))!;
  const options = [...waysToFit(types, [value], name), assertType(value, sdkType(name)), assertType(value, [LOOSE])];
  return { scope: value.parent, options };
}

/** `tool.inputSchema.properties[name] = schema`: the field's own type has no name. */
function writeIntoData(types: ProtocolTypes, node: ts.Node): ReturnType<Repair> {
  const value = valueAt(node);
  if (!value || !ts.isBinaryExpression(value.parent) || value.parent.right !== value) return undefined;
  const { left, right } = value.parent;
  let holder: ts.Node = left;
  while ('expression' in holder) {
    holder = holder.expression as ts.Node;
    if (!types.nameOf(types.checker.getTypeAtLocation(holder))) continue;
    return { scope: value.parent, options: [assertType(right, sdkType('JSONValue')), assertType(right, [LOOSE])] };
  }
  return undefined;
}

/** The compiler points at the name that is given a value, at `return`, or at the start of the value. */
function valueAt(node: ts.Node): ts.Node | undefined {
  const { parent } = node;
  if (ts.isReturnStatement(node)) return node.expression;
  if (ts.hasOnlyExpressionInitializer(parent) && parent.name === node) return parent.initializer;
  let whole = node;
  while (ts.isExpression(whole.parent) && whole.parent.getStart() === node.getStart()) whole = whole.parent;
  return ts.isBinaryExpression(whole) && whole.operatorToken.kind === ts.SyntaxKind.EqualsToken ? whole.right : whole;
}

/** The value, and then each literal that it is a part of. */
function valuesAround(node: ts.Node | undefined): ts.Expression[] {
  if (!node) return [];
  const { parent } = node;
  const isPart =
    ts.isObjectLiteralElement(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isArrayLiteralExpression(parent) ||
    ts.isSpreadElement(parent) ||
    ts.isParenthesizedExpression(parent);
  return [...(ts.isExpression(node) ? [node] : []), ...(isPart ? valuesAround(parent) : [])];
}

/** It was an object in SDK 1, and may be any JSON in SDK 2. */
function readOfStructuredContent({ checker }: ProtocolTypes, node: ts.Node): ReturnType<Repair> {
  const isIt = (each: ts.Node): each is ts.PropertyAccessExpression =>
    ts.isPropertyAccessExpression(each) &&
    each.name.text === 'structuredContent' &&
    isFromSdk(checker.getSymbolAtLocation(each)?.declarations?.[0]);
  let value = valueAt(ts.isPropertyAccessExpression(node.parent) ? node.parent : node);
  while (value && !isIt(value) && 'expression' in value) value = value.expression as ts.Node;
  if (!value || !isIt(value)) return undefined;
  const types = ['Record<string, unknown> | undefined', 'Record<string, unknown>'];
  const isOptional = ts.isOptionalChain(value.parent) || !ts.isPropertyAccessExpression(value.parent);
  const options = (isOptional ? types : types.slice(1)).map((type) => assertType(value, [type]));
  return { scope: ts.findAncestor(value, ts.isStatement)!, options };
}

/** Early releases of SDK 1 let code read any field of a content item. */
function readOfContent({ checker }: ProtocolTypes, node: ts.Node): ReturnType<Repair> {
  const read = node.parent;
  if (!ts.isPropertyAccessExpression(read) || read.name !== node) return undefined;
  const given = checker.getTypeAtLocation(read.expression);
  const type = checker.getNonNullableType(given);
  // A test of its `type` narrows it once `itemOfContent` has done its part.
  if (type !== given && !read.questionDotToken) return undefined;
  const field = type.isUnion()
    ? type.types.find((each) => each.getProperty(read.name.text))?.getProperty(read.name.text)
    : undefined;
  if (!field || !isFromSdk(field.declarations?.[0])) return undefined;
  const shape = `{ ${field.name}: ${checker.typeToString(checker.getTypeOfSymbol(field))} }`;
  const real = read.questionDotToken ? `${shape} | undefined` : shape;
  return { scope: read, options: [assertType(read.expression, [real]), assertType(read.expression, [LOOSE])] };
}

/** A tool result's `content` was `unknown` to SDK 1's client, so `noUncheckedIndexedAccess` did not apply to it. */
function itemOfContent(types: ProtocolTypes, node: ts.Node): ReturnType<Repair> {
  const declaration = types.checker.getSymbolAtLocation(node)?.valueDeclaration;
  const held = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  const item = held && ts.isElementAccessExpression(held) ? held : ts.findAncestor(node, ts.isElementAccessExpression);
  if (!item || !/\bcontent$/.test(item.expression.getText())) return undefined;
  const field = types.checker.getTypeAtLocation(item).getNonNullableType().getProperty('type');
  if (!isFromSdk(field?.declarations?.[0])) return undefined;
  return { scope: item, options: [assertType(item, sdkType('ContentBlock'))] };
}

/** The project's own assertion no longer overlaps enough with the data's type. */
function assertionOfData(types: ProtocolTypes, node: ts.Node): ReturnType<Repair> {
  const assertion = ts.findAncestor(node, ts.isAsExpression);
  const sides = assertion ? [assertion, assertion.expression] : [];
  if (!assertion || !sides.some((side) => types.nameOf(types.checker.getTypeAtLocation(side)))) return undefined;
  return { scope: assertion, options: [[insert(assertion, assertion.expression.end, ' as unknown')]] };
}

/** Removes a `@ts-expect-error` comment, with its line where it has that to itself. */
function withoutComment(file: ts.SourceFile, offset: number): TypeEdit {
  const { text } = file;
  const comment = /^(\/\/.*|\/\*[^]*?\*\/)/.exec(text.slice(offset))?.[0] ?? '';
  const margin = /[ \t]*$/.exec(text.slice(Math.max(offset - 200, 0), offset))![0];
  const start = offset - margin.length;
  const lineEnd = text[start - 1] === '\n' ? /^\r?\n/.exec(text.slice(offset + comment.length))?.[0] : undefined;
  return replace(file, start, offset + comment.length + (lineEnd ?? '').length);
}

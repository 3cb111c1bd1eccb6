// Without a compiler the migration marks a value `Loose` wherever it might not fit. With one, most of those can go.
import { ts } from 'ts-morph';
import { RUNTIME_FOLDER } from '../../analysis/project/runtime-home.js';
import { registrationOf, waysToDeclare } from './handlers.js';
import type { ProtocolTypes } from './protocol-types.js';
import type { Choice, TypeEdit } from './trials.js';
import { declareResult, findAll, isHandler, placeOf, replace, sdkType, type TypeText } from './type-edits.js';

const LOOSE_HELPERS = ['Loose', 'withLooseResult'];

/** The content that has each field. */
const CONTENT_WITH: Record<string, string> = {
  text: 'TextContent',
  data: 'ImageContent',
  resource: 'EmbeddedResource',
};

export function looseChoicesIn(types: ProtocolTypes, file: ts.SourceFile): Choice[] {
  const imports = file.statements.filter(ts.isImportDeclaration);
  const locals = imports
    .filter(({ moduleSpecifier }) => moduleSpecifier.getText().includes(RUNTIME_FOLDER))
    .flatMap((statement) => findAll(statement, ts.isImportSpecifier))
    .filter(({ propertyName, name }) => LOOSE_HELPERS.includes((propertyName ?? name).text))
    .map(({ name }) => name.text);
  if (locals.length === 0) return [];
  const uses = findAll(file, ts.isIdentifier, ts.isImportDeclaration).filter(({ text }) => locals.includes(text));
  return uses.flatMap(({ parent }) => {
    if (ts.isCallExpression(parent)) return unwrapping(types, parent) ?? [];
    if (ts.isAsExpression(parent.parent)) return narrowing(types, parent.parent);
    return declaring(types, parent) ?? [];
  });
}

/** `async (request): Promise<Loose> => …` */
function declaring(types: ProtocolTypes, loose: ts.Node): Choice | undefined {
  const handler = ts.isTypeReferenceNode(loose.parent) ? loose.parent.parent : loose.parent;
  const registration = isHandler(handler) && handler.type && registrationOf(types, handler);
  if (!registration) return undefined;
  const options = [declareResult(handler), ...waysToDeclare(types, handler, registration.result)];
  return { scope: placeOf(registration.call), options };
}

/** `withLooseResult(handler)` */
function unwrapping(types: ProtocolTypes, wrapper: ts.CallExpression): Choice | undefined {
  const [handler] = wrapper.arguments;
  const registration = handler && registrationOf(types, wrapper);
  if (!registration) return undefined;
  const unwrapped = [
    replace(wrapper, wrapper.getStart(), handler.getStart()),
    replace(wrapper, handler.end, wrapper.end),
  ];
  const source = types.checker.getTypeAtLocation(handler).getCallSignatures()[0]?.declaration;
  const mayDeclare = source && isHandler(source) && source.body && !source.type;
  const declared = mayDeclare ? waysToDeclare(types, source, registration.result) : [];
  return { scope: placeOf(registration.call), options: [unwrapped, ...declared.map((way) => [...unwrapped, ...way])] };
}

/** `value as Loose` */
function narrowing(types: ProtocolTypes, assertion: ts.AsExpression): Choice {
  const { type } = assertion;
  const options = realTypesFor(types, assertion).map((real) => [replace(type, type.getStart(), type.end, ...real)]);
  const statement = ts.findAncestor(assertion, (node) => ts.isStatement(node) || ts.isObjectLiteralElement(node))!;
  const scope = ts.isPropertyAssignment(statement) ? statement.parent : statement;
  return { scope: placeOf(scope), options: [withoutAssertion(assertion), ...options] };
}

function realTypesFor(types: ProtocolTypes, assertion: ts.AsExpression): TypeText[] {
  const { parent } = assertion;
  const read = ts.isParenthesizedExpression(parent) && ts.isPropertyAccessExpression(parent.parent) && parent.parent;
  if (read) return Object.hasOwn(CONTENT_WITH, read.name.text) ? [sdkType(CONTENT_WITH[read.name.text]!)] : [];
  if (ts.isPropertyAssignment(parent) && parent.name.getText() === 'properties')
    return [sdkType("Tool['inputSchema']['properties']")];
  const name = types.nameOf(types.checker.getContextualType(assertion));
  return name ? [sdkType(name)] : [];
}

/** The parentheses and the key that came with the assertion go with it. */
function withoutAssertion(assertion: ts.AsExpression): TypeEdit[] {
  const { parent, expression } = assertion;
  const isRead = ts.isParenthesizedExpression(parent) && ts.isPropertyAccessExpression(parent.parent);
  const isProperty = ts.isPropertyAssignment(parent);
  const isShorthand = isProperty && parent.name.getText() === expression.getText();
  const whole = (isRead && ts.isLeftHandSideExpression(expression)) || isShorthand ? parent : assertion;
  const kept = isProperty && ts.isParenthesizedExpression(expression) ? expression.expression : expression;
  return [replace(whole, whole.getStart(), kept.getStart()), replace(whole, kept.end, whole.end)];
}

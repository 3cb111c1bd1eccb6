// Finds the parts of a value that keep it from being of a protocol type, and ways to give them that type.
import { ts } from 'ts-morph';
import { FIELD_TYPES, type ProtocolTypes } from './protocol-types.js';
import type { TypeEdit } from './trials.js';
import { assertType, declareResult, insert, isHandler, resultsOf, sdkType } from './type-edits.js';

interface Misfit {
  value: ts.Expression;
  type: string;
  isPromise?: boolean;
}

/** With more places than this, one `Loose` makes the better diff. */
const MOST_EDITS = 4;
const DEEPEST_CALL = 3;

/** First by declaring types where the parts are made, which keeps them checked, and then by assertions. */
export function waysToFit(types: ProtocolTypes, values: ts.Expression[], type: string): TypeEdit[][] {
  const misfits = values.flatMap((value) => misfitsIn(types, value, type));
  const declared = misfits.map((misfit) => declareAtSource(types, misfit, 0) ?? assert(misfit));
  const ways = [declared, misfits.map(assert)].map((places) => places.flat());
  const isSmall = (edits: TypeEdit[]): boolean =>
    edits.length > 0 && new Set(edits.filter(namesType).map(({ path, end }) => `${path}:${end}`)).size <= MOST_EDITS;
  return JSON.stringify(ways[0]) === JSON.stringify(ways[1]) ? ways.slice(1).filter(isSmall) : ways.filter(isSmall);
}

const namesType = ({ parts }: TypeEdit): boolean => parts.some((part) => typeof part !== 'string');

function assert({ value, type, isPromise }: Misfit): TypeEdit[] {
  return assertType(value, isPromise ? ['Promise<', ...sdkType(type), '>'] : sdkType(type));
}

/** A literal takes its type from its place, so only what it refers to can be wrong. */
function misfitsIn(types: ProtocolTypes, value: ts.Expression, type: string): Misfit[] {
  const inside = (part: ts.Expression, partType: string = type): Misfit[] => misfitsIn(types, part, partType);
  if (ts.isParenthesizedExpression(value)) return inside(value.expression);
  if (ts.isConditionalExpression(value)) return [...inside(value.whenTrue), ...inside(value.whenFalse)];
  if (ts.isArrayLiteralExpression(value) && type.endsWith('[]')) {
    return value.elements.flatMap((item) =>
      ts.isSpreadElement(item) ? inside(item.expression) : inside(item, type.slice(0, -2)),
    );
  }
  if (ts.isObjectLiteralExpression(value)) {
    return value.properties.flatMap((property) => {
      const fields = FIELD_TYPES[type] ?? {};
      const key = property.name?.getText() ?? '';
      if (!Object.hasOwn(fields, key)) return [];
      if (ts.isShorthandPropertyAssignment(property)) return inside(property.name, fields[key]);
      return ts.isPropertyAssignment(property) ? inside(property.initializer, fields[key]) : [];
    });
  }
  if (types.fits(value, type)) return [];
  const given = types.checker.getTypeAtLocation(value);
  return [{ value, type, isPromise: types.checker.getAwaitedType(given) !== given }];
}

function declareAtSource(types: ProtocolTypes, { value, type }: Misfit, depth: number): TypeEdit[] | undefined {
  const bare = ts.isAwaitExpression(value) ? value.expression : value;
  const declaration = ts.isCallExpression(bare)
    ? types.checker.getResolvedSignature(bare)?.declaration
    : variableOf(types.checker, bare);
  if (!declaration || declaration.type || declaration.getSourceFile().isDeclarationFile) return undefined;
  if (depth > DEEPEST_CALL || !/\.[cm]?tsx?$/.test(declaration.getSourceFile().fileName)) return undefined;
  const deeper = (sources: ts.Expression[]): TypeEdit[] =>
    sources
      .flatMap((source) => misfitsIn(types, source, type))
      .flatMap((misfit) => declareAtSource(types, misfit, depth + 1) ?? assert(misfit));
  if (isHandler(declaration)) return [...declareResult(declaration, sdkType(type)), ...deeper(resultsOf(declaration))];
  if (!ts.isVariableDeclaration(declaration) || !declaration.initializer) return undefined;
  const { name, initializer } = declaration;
  const isLiteral = ts.isObjectLiteralExpression(initializer) || ts.isArrayLiteralExpression(initializer);
  if (!isLiteral) return declareAtSource(types, { value: initializer, type }, depth + 1);
  return [insert(name, name.end, ': ', ...sdkType(type)), ...deeper([initializer])];
}

function variableOf(checker: ts.TypeChecker, name: ts.Expression): ts.VariableDeclaration | undefined {
  const symbol = ts.isShorthandPropertyAssignment(name.parent)
    ? checker.getShorthandAssignmentValueSymbol(name.parent)
    : checker.getSymbolAtLocation(name);
  const declaration =
    symbol && (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol).valueDeclaration;
  return declaration && ts.isVariableDeclaration(declaration) ? declaration : undefined;
}

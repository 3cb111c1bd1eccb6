// Gives a handler the result type that the SDK asks for.
import { ts } from 'ts-morph';
import { waysToFit } from './misfits.js';
import { isFromSdk, type ProtocolTypes, RESULT_OF_METHOD, RESULT_OF_REGISTRATION } from './protocol-types.js';
import type { TypeEdit } from './trials.js';
import { declareResult, type Handler, resultsOf, sdkType } from './type-edits.js';

export interface Registration {
  call: ts.CallExpression;
  /** The name of the result's type. An empty result has none. */
  result: string | undefined;
}

/** The call that hands this argument to the SDK as a handler. */
export function registrationOf({ checker }: ProtocolTypes, argument: ts.Node): Registration | undefined {
  const call = argument.parent;
  if (!ts.isCallExpression(call) || call.arguments.at(-1) !== argument) return undefined;
  const method = checker.getSymbolAtLocation(call.expression);
  if (!method || !isFromSdk(method.declarations?.[0])) return undefined;
  if (Object.hasOwn(RESULT_OF_REGISTRATION, method.name)) return { call, result: RESULT_OF_REGISTRATION[method.name] };
  const [name] = call.arguments;
  if (method.name !== 'setRequestHandler') return undefined;
  return { call, result: ts.isStringLiteralLike(name!) ? RESULT_OF_METHOD[name.text] : undefined };
}

/** The real type alone, and then with what its results need to fit it. */
export function waysToDeclare(types: ProtocolTypes, handler: Handler, result: string | undefined): TypeEdit[][] {
  if (!result) return [];
  const declared = declareResult(handler, sdkType(result));
  return [declared, ...waysToFit(types, resultsOf(handler), result).map((edits) => [...declared, ...edits])];
}

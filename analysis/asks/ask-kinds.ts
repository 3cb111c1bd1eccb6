import type { Facts } from '../flow/facts.js';
import type { Node } from '../syntax/nodes.js';

export type AskKind = 'elicitation' | 'sampling' | 'roots';

const NAMES: Record<AskKind, (string | number)[]> = {
  elicitation: ['elicitInput', 'elicit', 'elicitation/create'],
  sampling: ['createMessage', 'requestSampling', 'sample', 'sampling/createMessage'],
  roots: ['listRoots', 'requestRoots', 'roots/list'],
};

/** For a method of the SDK or of the protocol, or a helper of the runtime. */
export function kindOfName(name: string | number): AskKind | undefined {
  return (Object.keys(NAMES) as AskKind[]).find((kind) => NAMES[kind].includes(name));
}

/** For a `{ method, params }`. */
export function kindOfRequest(facts: Facts, request: Node | undefined): AskKind | undefined {
  const methods = request ? facts.flow.read(facts.valuesOf(request), 'method') : [];
  return methods.flatMap((method) => (method.kind === 'constant' ? (kindOfName(method.value) ?? []) : []))[0];
}

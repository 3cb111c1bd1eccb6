// What a project does through a framework's own API: serve, ask the client, and use sessions.
import type { AskKind } from '../../asks/ask-kinds.js';
import { type Framework, FRAMEWORK_WORD, frameworkOf } from '../../catalog/frameworks.js';
import { bySourceOrder, derive, type Facts } from '../../flow/facts.js';
import type { Entry } from '../../server/connections.js';
import type { Invocation, Node } from '../../syntax/nodes.js';
import { definitionOf } from '../../syntax/scope.js';
import { keyOf, propertyOf, stringOf, unwrap } from '../../syntax/tree.js';
import type { Sdk1Tie } from '../ties.js';
import { runsOnSdk1 } from './releases.js';

export interface FrameworkUse {
  node: Node;
  framework: Framework;
}

export interface FrameworkCall extends FrameworkUse {
  node: Invocation;
  path: string;
}

export interface FrameworkEntry extends Entry {
  /** The package's name. */
  framework: string;
}

export const frameworkCallsOf = derive((facts): FrameworkCall[] => {
  const calls = facts.flow.libraryCalls.flatMap(({ site, callee }): FrameworkCall | [] => {
    const framework = frameworkOf(callee.module);
    const isCall = site.type === 'CallExpression' || site.type === 'NewExpression';
    return framework && isCall ? { node: site, framework, path: callee.path } : [];
  });
  return calls.sort((a, b) => bySourceOrder(a.node, b.node));
});

export function isUsedOnSdk1({ project }: Facts, { node, framework }: FrameworkUse): boolean {
  return runsOnSdk1(project, project.packageOf(node.file), framework);
}

export const frameworkAsksOf = derive((facts): (FrameworkUse & { kind: AskKind })[] =>
  frameworkCallsOf(facts).flatMap(({ node, framework, path }) => {
    const [kind] = Object.entries(framework.asks ?? {}).find(([, pattern]) => pattern.test(path)) ?? [];
    return kind ? { node, framework, kind: kind as AskKind } : [];
  }),
);

export const frameworkSessionUsesOf = derive((facts): FrameworkUse[] => {
  const files = [...facts.flow.files];
  if (!files.some(({ text }) => FRAMEWORK_WORD.test(text))) return [];
  const reads = files
    .filter(({ text }) => /session/i.test(text))
    .flatMap((file) => [
      ...file.nodesOf('MemberExpression'),
      ...file.nodesOf('Property').filter(({ parent }) => parent.type === 'ObjectPattern'),
    ]);
  return reads.flatMap((node) => {
    const owners = facts.valuesOf(node).flatMap((value) => {
      const framework = value.kind === 'external' && frameworkOf(value.module);
      return framework && framework.sessionUses?.test(value.path) ? framework : [];
    });
    return owners[0] ? { node, framework: owners[0] } : [];
  });
});

/** The entry points of frameworks that serve the legacy era alone, and that no rewrite can move. */
export const ownedEntriesOf = derive((facts): FrameworkEntry[] =>
  frameworkCallsOf(facts)
    .filter((call) => call.framework.entries?.call.test(call.path) && isUsedOnSdk1(facts, call))
    .map(({ node, framework }) => {
      return {
        kind: transportOf(node, framework),
        site: node,
        servers: [],
        serves: 'legacy',
        framework: framework.name,
      };
    }),
);

function transportOf(call: Invocation, { entries }: Framework): Entry['kind'] {
  let chosen: Node | undefined = entries!.option && call.arguments[0];
  for (const key of entries!.option ?? []) {
    const options: Node | undefined = chosen && definitionOf(chosen);
    chosen = options?.type === 'ObjectExpression' ? propertyOf(options, key)?.value : undefined;
  }
  const name = chosen && stringOf(definitionOf(chosen));
  if (name === undefined) return entries!.otherwise;
  return name === 'stdio' || name === 'sse' ? name : 'http';
}

/** The parts of an options argument that are not seen to be among the known ones. */
export function unknownOptionsIn(argument: Node | undefined, known: RegExp): Sdk1Tie[] {
  const options = argument && unwrap(argument);
  if (!options) return [];
  const parts: Node[] = options.type === 'ObjectExpression' ? options.properties : [options];
  const unknown = parts.filter((part) => part.type !== 'Property' || !known.test(keyOf(part) ?? ''));
  return unknown.map((node) => ({ node, kind: 'framework-option' }));
}

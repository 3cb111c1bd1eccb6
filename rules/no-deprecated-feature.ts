import { asksOf } from '../analysis/asks/asks.js';
import { literalProperties, methodsSentBy } from '../analysis/client/messages.js';
import type { Facts } from '../analysis/flow/facts.js';
import { methodNamedBy } from '../analysis/server/handlers.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { definitionOf } from '../analysis/syntax/scope.js';
import { stringOf } from '../analysis/syntax/tree.js';
import type { Rule } from './rule.js';

interface Feature {
  name: string;
  remedy: string;
  usesIn(facts: Facts): Node[];
}

const FEATURES: Feature[] = [
  {
    name: 'Roots',
    remedy: 'Take directories as tool arguments, resource URIs or configuration.',
    usesIn: (facts) => [...asksFor(facts, 'roots'), ...handlersFor(facts, 'roots/list')],
  },
  {
    name: 'Sampling',
    remedy: "Call a model provider's API directly.",
    usesIn: (facts) => [...asksFor(facts, 'sampling'), ...handlersFor(facts, 'sampling/createMessage')],
  },
  { name: 'Logging', remedy: 'Log to stderr, or use OpenTelemetry.', usesIn: loggingIn },
  {
    name: 'The HTTP+SSE transport',
    remedy: 'Use Streamable HTTP, and remove this once no peer needs it.',
    usesIn: (facts) => facts.sdkCalls(/^SSE(Server|Client)Transport$/).map(({ site }) => site),
  },
  { name: 'This value of includeContext', remedy: "Leave it out, or use 'none'.", usesIn: contextRequestsIn },
];

export const noDeprecatedFeature: Rule = {
  id: 'no-deprecated-feature',
  summary: 'Warn of what 2026-07-28 deprecates: Roots, Sampling, Logging, HTTP+SSE and includeContext',
  level: 'warn',
  check: (facts) =>
    FEATURES.flatMap(({ name, remedy, usesIn }) =>
      [...new Set(usesIn(facts))]
        .filter(({ file }) => !facts.isTest(file))
        .map((node) => ({ node, message: `${name} is deprecated in 2026-07-28. It still works.`, remedy })),
    ),
};

function asksFor(facts: Facts, kind: string): Node[] {
  return asksOf(facts).flatMap((ask) => (ask.kind === kind ? ask.site : []));
}

function handlersFor(facts: Facts, method: string): Node[] {
  return facts.sdkCalls(/^(Client|Server)\(\)\.set(Request|Notification)Handler$/).flatMap(({ site }) => {
    return site.arguments[0] && methodNamedBy(facts, site.arguments[0]) === method ? site : [];
  });
}

function loggingIn(facts: Facts): Node[] {
  const calls = [
    ...facts.sdkCalls(/^((Mcp)?Server\(\)\.sendLoggingMessage|Context\.mcpReq\.log|Client\(\)\.setLoggingLevel)$/),
    ...facts
      .sdkCalls(/^(Server\(\)\.notification|Context\.(sendNotification|mcpReq\.notify))$/)
      .filter(({ site }) => methodsSentBy(facts, site).includes('notifications/message')),
  ];
  const handlers = ['logging/setLevel', 'notifications/message'].flatMap((method) => handlersFor(facts, method));
  return [...calls.map(({ site }) => site), ...handlers];
}

function contextRequestsIn(facts: Facts): Node[] {
  const given = asksOf(facts).flatMap(({ kind, site }): Node[] => (kind === 'sampling' ? site.arguments : []));
  const params = given.flatMap((node) => [node, ...literalProperties(facts, node, 'params').map(({ value }) => value)]);
  return params
    .flatMap((node) => literalProperties(facts, node, 'includeContext'))
    .filter(({ value }) => /^(thisServer|allServers)$/.test(stringOf(definitionOf(value)) ?? ''));
}

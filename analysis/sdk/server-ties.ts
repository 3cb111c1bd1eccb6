// What ties the code around a server to SDK 1.
import type { Facts } from '../flow/facts.js';
import type { Package } from '../project/project.js';
import { serversNear, serversOf } from '../server/servers.js';
import type { Node } from '../syntax/nodes.js';
import { isWritten, keyOf } from '../syntax/tree.js';
import { computedUsesOf, mayReadOldContext, oldMethodUsesOf, patchesOf, SET_HANDLER } from './interception.js';
import { sdk1LoadsIn } from './loads.js';
import { sdk1PatchesOf } from './patches.js';
import { registeredFieldUsesOf } from './registered-fields.js';
import { predates } from './releases.js';
import { isOnSdk1, packagesOnSdk1 } from './sides.js';
import type { Sdk1Tie } from './ties.js';

export type ServerTieKind =
  | 'patched-sdk'
  | 'old-registration'
  | 'replaced-handler'
  | 'computed-set-handler'
  | 'patched-request'
  | 'private-method'
  | 'protocol-subclass'
  | 'shadowed-fallback';

/** SDK 2 has these under the same names, with other arguments or with another context among them. */
const CHANGED_PRIVATE_METHOD = /^(_createRegistered\w+|executeToolHandler)$/;

export function serverTiesOf(facts: Facts): Sdk1Tie[] {
  const tied = (kind: ServerTieKind, nodes: Node[]): Sdk1Tie[] => nodes.map((node) => ({ node, kind }));
  // The runtime stands in for these, but only on a server that the project makes.
  const { live } = registeredFieldUsesOf(facts);
  const replacements = live.filter((node) => !facts.isTest(node.file) && !serversNear(facts, node).length);
  const oldMethodUses = oldMethodUsesOf(facts).filter((node) => !facts.isTest(node.file) && !makesServer(facts, node));
  // An `McpServer` has no such method, so the SDK never calls one that is put on it.
  const hasRequest = (peer: Node): boolean => facts.sdkValuesOf(peer, /^(Server|Client)(\(\))?$/).length > 0;
  const requests = patchesOf(facts).filter((each) => {
    return each.type === 'MemberExpression' && keyOf(each) === 'request' && hasRequest(each.object);
  });
  return [
    ...[...packagesOnSdk1(facts)].flatMap((pkg) => patchTiesOf(facts, pkg)),
    ...tied('old-registration', oldMethodUses),
    ...tied('replaced-handler', replacements),
    ...tied('computed-set-handler', computedUsesOf(facts, SET_HANDLER)),
    ...tied('patched-request', requests),
    ...tied('private-method', privateMethodUses(facts)),
    ...tied('protocol-subclass', protocolSubclasses(facts)),
    ...tied('shadowed-fallback', shadowedFallbacks(facts)),
  ];
}

function makesServer(facts: Facts, { file }: Node): boolean {
  const { project } = facts;
  return serversOf(facts).some(({ site }) => project.packageOf(site.file) === project.packageOf(file));
}

/** A patch is no source file, so it is reported at the package's first load of the SDK. */
function patchTiesOf({ project }: Facts, pkg: Package): Sdk1Tie[] {
  const names = sdk1PatchesOf(project, pkg);
  const loads = names.length ? pkg.files.flatMap(sdk1LoadsIn) : [];
  const load = loads.find(({ source }) => !source.file.isTest) ?? loads[0];
  return load ? [{ node: load.source, kind: 'patched-sdk', name: names.join(', ') }] : [];
}

function privateMethodUses(facts: Facts): Node[] {
  const isChanged = (each: Parameters<typeof keyOf>[0]): boolean => CHANGED_PRIVATE_METHOD.test(keyOf(each) ?? '');
  const calls = facts.sdkCalls(/^McpServer\(\)\._createRegistered\w+$/).map(({ site }) => site);
  const patches = patchesOf(facts).filter(isChanged);
  // A patch of `executeToolHandler` that hands the context on unread works as before.
  return [
    ...calls.filter(({ file }) => isOnSdk1(facts, file)),
    ...patches.filter((patch) => keyOf(patch) !== 'executeToolHandler' || mayReadOldContext(facts, patch)),
  ];
}

function protocolSubclasses(facts: Facts): Node[] {
  const subclasses = facts.sdkSubclasses(/^Protocol$/).filter(({ site }) => isOnSdk1(facts, site.file));
  return subclasses.map(({ site }) => site.superClass!);
}

/** A gateway's fallback got the requests of a feature that was declared and had nothing registered. */
function shadowedFallbacks(facts: Facts): Node[] {
  const { project, flow } = facts;
  const fallbacks = patchesOf(facts).filter((each) => keyOf(each) === 'fallbackRequestHandler' && isWritten(each));
  return fallbacks.filter((node) => {
    const sites = node.type === 'MemberExpression' ? facts.sdkValuesOf(node.object).map(({ site }) => site) : [];
    const made = facts.sdkCalls(/^McpServer$/).filter(({ site }) => sites.includes(site));
    const options = made.flatMap(({ site }) => (site.arguments[1] ? facts.valuesOf(site.arguments[1]) : []));
    const capabilities = flow.read(options, 'capabilities');
    const declaresFeature = ['tools', 'prompts', 'resources'].some((name) => flow.read(capabilities, name).length);
    return declaresFeature && predates(project, project.packageOf(node.file), 'eagerHandlers');
  });
}

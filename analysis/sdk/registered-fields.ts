// Code that works on the fields of a registered tool or prompt, which SDK 1 read at each call and SDK 2 does not.
import { HANDLER_FIELD, REGISTERED_ENTRY } from '../catalog/flow-sdk.js';
import { derive, type Facts } from '../flow/facts.js';
import { isExternal, SDK } from '../flow/values.js';
import type { Member, Node } from '../syntax/nodes.js';
import { isWritten, keyOf } from '../syntax/tree.js';
import { isOnSdk1 } from './sides.js';

/** SDK 2 takes from these once, as it registers. */
const CAPTURED_FIELD = /^(handler|callback|inputSchema|argsSchema)$/;
const SCHEMA_FIELD = /^(input|output|args)Schema$/;
const TABLE = /^_registered(Tools|Prompts)$/;

export interface RegisteredFieldUses {
  /** Reads and writes of an entry's handler, and writes of its schemas. */
  members: Member[];
  /** The places that rely on the server reading those fields again. */
  live: Node[];
}

export const registeredFieldUsesOf = derive((facts): RegisteredFieldUses => {
  const files = facts.files.filter((file) => isOnSdk1(facts, file));
  const all = files.flatMap((file) => file.nodesOf('MemberExpression'));
  const tables = all.filter((member) => TABLE.test(keyOf(member) ?? ''));
  const kept = facts.sdkCalls(/^McpServer\(\)\.(tool|prompt|resource|register\w+)$/).map(({ site }) => site);
  if (
    !tables.length &&
    kept.every(isDiscarded) &&
    !files.some(({ text }) => /[rR]egistered(Tool|Prompt|Resource)/.test(text))
  )
    return { members: [], live: [] };

  const isEntry = (node: Node): boolean => facts.sdkValuesOf(node, REGISTERED_ENTRY).length > 0;
  const isCaptured = (node: Node): boolean => facts.sdkValuesOf(node, REGISTERED_ENTRY).some(isToolOrPrompt);
  const members = all.filter((member) => {
    const key = keyOf(member) ?? '';
    return (HANDLER_FIELD.test(key) || (SCHEMA_FIELD.test(key) && isWritten(member))) && isEntry(member.object);
  });
  const direct = all.filter((member) => {
    const key = keyOf(member);
    if (!isWritten(member)) return key === 'callback' && isCaptured(member.object);
    if (key === undefined) return isCaptured(member.object);
    return CAPTURED_FIELD.test(key) && (isCaptured(member.object) || mayBeLostEntry(facts, member));
  });
  const taken = files
    .flatMap((file) => file.nodesOf('Property'))
    .filter((each) => keyOf(each) === 'callback' && each.parent.type === 'ObjectPattern' && isCaptured(each.parent));
  const replaced = tables.map(({ parent }) => parent).filter(isReplacedEntry);
  return { members, live: [...direct, ...taken, ...replaced, ...handedToLibraries(facts, isCaptured)] };
});

function isToolOrPrompt({ path }: { path: string }): boolean {
  return !path.includes('Resource');
}

function isDiscarded({ parent }: Node): boolean {
  return parent.type === 'ExpressionStatement';
}

/** An object of unknown origin may be an entry that the analysis lost sight of. */
function mayBeLostEntry(facts: Facts, member: Member): boolean {
  const values = facts.valuesOf(member.object);
  return !facts.isTest(member.file) && (!values.length || values.some(({ kind }) => kind === 'unknown'));
}

/** `server._registeredTools[name] = …`. */
function isReplacedEntry(node: Node): boolean {
  return node.type === 'MemberExpression' && isWritten(node) && node.parent.type !== 'UnaryExpression';
}

/** Such as `Object.assign(tool, { handler })`, or a spy or a tracer that is given the entry. */
function handedToLibraries(facts: Facts, isEntry: (node: Node) => boolean): Node[] {
  return facts.flow.libraryCalls.flatMap(({ site, callee }) => {
    const [first] = 'arguments' in site ? site.arguments : [];
    const isGlobal = callee.module.startsWith('<');
    const mayWrite = isGlobal ? /^(Object|Reflect)\.(assign|set|definePropert\w+)$/.test(callee.path) : true;
    return first && mayWrite && !isExternal(callee, SDK) && isOnSdk1(facts, site.file) && isEntry(first) ? site : [];
  });
}

// What shows that an unread file matters after all.
import { CLIENT_MEMBER, SDK_OBJECT, SERVER_MEMBER, TAKES_MESSAGE } from '../catalog/flow-sdk.js';
import type { Flow } from './flow.js';
import { isExternal, isUnread, LOST, RUNTIME, SDK, UNREAD, type Value } from './values.js';
import { mentionsMcp } from './relevance.js';
import type { SourceFile } from '../syntax/source-file.js';
import type { Node } from '../syntax/nodes.js';
import { callOf, keyOf } from '../syntax/tree.js';

const pathsOf = (values: Value[]): string[] => values.filter(isUnread).map(({ module }) => module.slice(UNREAD.length));

/** What a call is given, and what that holds if it is an object. */
function givenAt(flow: Flow, site: Node): Value[] {
  const args = 'arguments' in site ? site.arguments : [];
  return args
    .flatMap((argument) => flow.valuesOf(argument.type === 'SpreadElement' ? argument.argument : argument))
    .flatMap((value) => {
      const cells = value.kind === 'object' && !value.class ? [...(value.fields?.values() ?? []), value.parents] : [];
      return [value, ...cells.flatMap((cell) => cell?.values ?? [])];
    });
}

/** Where there is none, a `registerTool` is the project's own. */
export function buildsServer(flow: Flow): boolean {
  return [...flow.files].some(({ text }) => /@modelcontextprotocol\/(sdk\/)?server/.test(text));
}

/** The objects that are used as a server or a context. */
function receiversIn(flow: Flow, file: SourceFile, hasServer: boolean): Node[] {
  return file.nodesOf('MemberExpression').flatMap((member) => {
    const name = keyOf(member) ?? '';
    const isCommonWord = /^(tool|prompt|resource)$/.test(name) && (callOf(member)?.arguments.length ?? 0) < 2;
    const isConnect = name === 'connect' && flow.sdkValuesAmong(givenAt(flow, member.parent)).length > 0;
    return ((hasServer ? SERVER_MEMBER : CLIENT_MEMBER).test(name) && !isCommonWord) || isConnect ? member.object : [];
  });
}

/** Files that are given an SDK object, give something to the SDK, or give something that is used as an SDK object. */
export function unreadAroundSdk(flow: Flow): string[] {
  const ofCalls = flow.libraryCalls.flatMap(({ site, callee }): Value[] => {
    if (callee.module === SDK || callee.module === RUNTIME)
      return TAKES_MESSAGE.test(callee.path) ? [] : givenAt(flow, site);
    const getsSdkObject =
      isUnread(callee) && flow.sdkValuesAmong(givenAt(flow, site)).some(({ path }) => SDK_OBJECT.test(path));
    return getsSdkObject ? [callee] : [];
  });
  const hasServer = buildsServer(flow);
  const used = [...flow.files].filter(mentionsMcp).flatMap((file) => {
    return [
      ...receiversIn(flow, file, hasServer),
      ...file.nodesOf('ClassDeclaration').flatMap(({ superClass }) => superClass ?? []),
    ];
  });
  const needed = [...ofCalls, ...used.flatMap((node) => flow.valuesOf(node))];
  return pathsOf(needed.includes(LOST) ? [...needed, ...flow.lostValues] : needed);
}

/** Files that use something as a server while no caller that passes it is in sight. */
export function filesWithUntracedUses(flow: Flow): SourceFile[] {
  const isUntraced = (value: Value): boolean => value.kind === 'unknown' || (isExternal(value, SDK) && !value.site);
  const hasServer = buildsServer(flow);
  return [...flow.files].filter((file) => {
    return (
      mentionsMcp(file) && receiversIn(flow, file, hasServer).some((node) => flow.valuesOf(node).every(isUntraced))
    );
  });
}

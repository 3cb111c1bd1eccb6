// SDK 1's `McpError` put its code in front of its message.
import { derive } from '../flow/facts.js';
import { isRuntimeCopy } from '../project/runtime-copy.js';
import { isOnSdk1 } from '../sdk/sides.js';
import type { Node } from '../syntax/nodes.js';

const SDK_1_WORDING = /MCP error (-\d|-?\??\\|\$\{|[([.])|['"]McpError['"]|\[McpError: /;

/** Where `McpError` is constructed or extended, in packages whose code or tests know its message or its name. */
export const wordedErrorClassesOf = derive((facts): Node[] => {
  const { project } = facts;
  const knowing = project.packages.filter(({ files }) => {
    return files.some(({ text }) => SDK_1_WORDING.test(text) && !isRuntimeCopy(text));
  });
  if (knowing.length === 0) return [];
  const classes = [
    ...facts.sdkCalls(/^McpError$/).flatMap(({ site }) => (site.type === 'NewExpression' ? site.callee : [])),
    ...facts.sdkSubclasses(/^McpError$/).map(({ site }) => site.superClass!),
  ];
  return [...new Set(classes)].filter((node) => {
    const isSdkClass = facts.valuesOf(node).every(({ kind }) => kind === 'external');
    return isSdkClass && isOnSdk1(facts, node.file) && knowing.includes(project.packageOf(node.file));
  });
});

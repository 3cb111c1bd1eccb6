// An application's own error numbers that 2026-07-28 or SDK 2 has a use for.
import { derive } from '../flow/facts.js';
import { isRuntimeCopy } from '../project/runtime-copy.js';
import { usesMcp } from '../flow/relevance.js';
import { isOnSdk1 } from '../sdk/sides.js';
import type { Node } from '../syntax/nodes.js';
import { numberOf, withWrappers } from '../syntax/tree.js';
import { checkOf } from './checks.js';
import { movedCodesOf } from './codes.js';
import { commentsAt, messageBeside, nameOfNumber } from './evidence.js';
import { type Meaning, meaningNow } from './meanings.js';

export interface ReservedCode {
  node: Node;
  number: number;
  /** What the specification means by it, if it is assigned yet. */
  assigned: Meaning | undefined;
}

const RESERVED = { highest: -32020, lowest: -32099 };
const URL_ELICITATION_REQUIRED = -32042;
const NAMES_A_BOUND = /\b(min|max|start|end|first|last|lowest|highest|lower|upper|range|reserved)\b/;

/** The numbers from -32020 to -32099 that the project defines or sends with a meaning of its own. */
export const reservedCodesOf = derive((facts): ReservedCode[] => {
  const files = facts.project.files.filter(({ text, isTest }) => {
    return !isTest && /-32_?0[2-9]\d\b/.test(text) && !isRuntimeCopy(text);
  });
  if (!files.length || !usesMcp(facts.project)) return [];
  return files
    .filter(({ problem }) => !problem)
    .flatMap((file) => file.nodesOf('UnaryExpression'))
    .flatMap((node) => {
      const number = numberOf(node) ?? 0;
      if (number > RESERVED.highest || number < RESERVED.lowest || number === URL_ELICITATION_REQUIRED) return [];
      const isCompared = checkOf(node) || withWrappers(node).parent.type === 'BinaryExpression';
      if (isCompared || NAMES_A_BOUND.test(nameOfNumber(node))) return [];
      const assigned = meaningNow(number);
      const words = [nameOfNumber(node), messageBeside(node), commentsAt(node)].filter(Boolean);
      const isOwn = !assigned || (words.length > 0 && !words.some((each) => assigned.says.test(each)));
      return isOwn ? { node, number, assigned } : [];
    });
});

/** The `McpError`s whose -32002 is not known to mean a missing resource. SDK 2 sends them as -32602 all the same. */
export const ownResourceCodesOf = derive((facts): Node[] => {
  const known = new Set(movedCodesOf(facts).map(({ node }) => node));
  const made = facts.sdkCalls(/^McpError$/).map(({ site }) => site);
  return made.filter((site) => {
    if (facts.isTest(site.file) || !isOnSdk1(facts, site.file)) return false;
    const values = site.arguments.slice(0, 1).flatMap((node) => facts.valuesOf(node));
    return values.some((value) => value.kind === 'constant' && value.value === -32002 && !known.has(value.node));
  });
});

import { type HeaderParameter, headerParametersOf } from '../analysis/client/header-parameters.js';
import { entriesOf } from './entries.js';
import { stringOf } from '../analysis/syntax/tree.js';
import type { Rule } from './rule.js';

/** A field name in RFC 9110. */
const TOKEN = /^[!#$%&'*+\-.^_`|~\dA-Za-z]+$/;

export const validHeaderParameter: Rule = {
  id: 'valid-header-parameter',
  summary: 'Require x-mcp-header annotations to be ones that clients accept',
  level: 'error',
  check: (facts) =>
    headerParametersOf(facts).flatMap((parameter, index, all) => {
      const fault = faultOf(parameter, all.slice(0, index));
      if (!fault) return [];
      const home = facts.project.packageOf(parameter.node.file);
      return {
        node: parameter.node,
        message: `${fault.cause}, so 2026-07-28 clients drop the tool.`,
        remedy: fault.remedy,
        blocks: entriesOf(facts).filter(
          ({ kind, site }) => kind !== 'sse' && facts.project.packageOf(site.file) === home,
        ),
      };
    }),
};

function faultOf(
  { value, type, under, root }: HeaderParameter,
  earlier: HeaderParameter[],
): { cause: string; remedy: string } | undefined {
  const name = stringOf(value);
  if (name === undefined ? /^(Literal|(Object|Array)Expression)$/.test(value.type) : !TOKEN.test(name)) {
    return { cause: 'This x-mcp-header is not a header name', remedy: 'Use a string of letters, digits and hyphens.' };
  }
  if (under) {
    const remedy = 'Move it to a parameter that is reached through properties alone.';
    return { cause: `This x-mcp-header lies under ${under}`, remedy };
  }
  if (type && !/^(string|integer|boolean)$/.test(type)) {
    const cause = `This x-mcp-header is on a parameter ${type === 'none' ? 'with no single type' : `of type ${type}`}`;
    return { cause, remedy: 'Make the parameter a string, an integer or a boolean, or remove the annotation.' };
  }
  const isSame = (other: HeaderParameter): boolean => stringOf(other.value)?.toLowerCase() === name?.toLowerCase();
  if (name !== undefined && earlier.some((other) => other.root === root && isSame(other))) {
    return { cause: `Another parameter has the header ${name}, in some letter case`, remedy: 'Rename one of them.' };
  }
  return undefined;
}

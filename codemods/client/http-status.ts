import { classTestsOf, classTestsOver } from '../../analysis/error-codes/class-tests.js';
import { keyOf } from '../../analysis/syntax/tree.js';
import type { Codemod } from '../migration.js';
import { withParentheses } from './parentheses.js';

/** SDK 1's StreamableHTTPError had the HTTP status as its `code`. SdkHttpError has it as `status`. */
export const httpStatusReads: Codemod = ({ facts, edit }) => {
  const tests = classTestsOf(facts).filter(({ path }) => path === 'StreamableHTTPError');
  for (const file of new Set(tests.map(({ site }) => site.file))) {
    for (const read of file.nodesOf('MemberExpression')) {
      const over = keyOf(read) === 'code' && !read.computed ? classTestsOver(facts, read.object) : [];
      const own = over.find((test) => tests.includes(test));
      if (!own) continue;
      if (over.every((test) => tests.includes(test))) edit.replace(read.property, 'status');
      else {
        // SseError still has its status as `code`.
        const error = withParentheses(read.object);
        edit.replace(read, '(', ...error, ' instanceof ', own.name, ' ? ', ...error, '.status : ', read, ')');
      }
    }
  }
};

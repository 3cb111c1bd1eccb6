import { classTestsOf, classTestsOver } from '../../analysis/error-codes/class-tests.js';
import { keyOf } from '../../analysis/syntax/tree.js';
import type { Codemod } from '../migration.js';

/** An error that is cast to StreamableHTTPError is read for its status, which SdkHttpError types as `status`. */
export const httpStatusReads: Codemod = ({ facts, edit }) => {
  const casts = classTestsOf(facts).filter(({ path, site }) => {
    return path === 'StreamableHTTPError' && site.type === 'TSAsExpression';
  });
  for (const file of new Set(casts.map(({ site }) => site.file))) {
    for (const read of file.nodesOf('MemberExpression')) {
      const over = keyOf(read) === 'code' && !read.computed ? classTestsOver(facts, read.object) : [];
      if (!over.length || !over.every((test) => casts.includes(test))) continue;
      edit.replace(read.property, 'status');
    }
  }
};

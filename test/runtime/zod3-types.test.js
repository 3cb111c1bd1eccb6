import { join } from 'node:path';
import { Project, ts } from 'ts-morph';
import { expect, test } from 'vitest';
import { layOut } from '../support/project.js';

const HELPER = join(import.meta.dirname, '../../runtime/compat/zod3.js');
const OTHER_ZOD = join(import.meta.dirname, '../../node_modules/zod/v3/index.js');

// zod ships its declarations twice, and an old `moduleResolution` gives a project one set and the runtime the other.
const SOURCE = `import { z } from ${JSON.stringify(OTHER_ZOD)};
import { withZod3 } from ${JSON.stringify(HELPER)};
const schema = withZod3({ id: z.number(), tags: z.array(z.string()).optional() });
type Output = NonNullable<(typeof schema)['~standard']['types']>['output'];
export const fits: Output = { id: 1, tags: ['a'] };
// @ts-expect-error
export const misfit: Output = { id: 'a', tags: undefined };
`;

test(
  "withZod3 takes schemas from zod's other set of declarations, without comparing the two",
  { timeout: 240_000 },
  () => {
    const path = join(layOut({ 'src/index.ts': SOURCE }), 'src/index.ts');
    const options = { strict: true, skipLibCheck: true, module: ts.ModuleKind.NodeNext, types: [] };
    const project = new Project({ compilerOptions: options });
    const file = project.addSourceFileAtPath(path);
    project.resolveSourceFileDependencies();
    expect(file.getPreEmitDiagnostics().map((each) => each.getMessageText())).toEqual([]);
    expect(project.getProgram().compilerObject.getInstantiationCount()).toBeLessThan(500_000);
  },
);

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject } from '../../analysis/project/project.js';
import { applyChanges } from '../../codemods/disk/index.js';
import { newTypeErrors, TypecheckUnavailable } from '../../codemods/types/typecheck.js';
import { scratch, write } from '../project/scratch.js';

const installed = (name, version, types) => ({
  [`node_modules/${name}/package.json`]: { name, version },
  [`node_modules/${name}/index.d.ts`]: types,
});
const OLD = installed('old', '1.0.0', 'export function tool(run: (input: string) => void): void;');
const NEW = installed('new', '2.6.0', 'export function tool(run: any): void;');
const manifest = (dependencies) => JSON.stringify({ name: 'a', dependencies });
const BEFORE = "import { tool } from 'old';\nexport const older: number = 'a';\ntool((input) => input);\n";
const AFTER = `import './runtime/ask.js';\n\n${BEFORE.replace("'old'", "'new'")}export const newer: number = 'b';\n`;

function migration(files) {
  const root = scratch({
    'package.json': manifest({ old: '^1.0.0' }),
    'tsconfig.json':
      '{ // strict\n "extends": "missing", "compilerOptions": { "strict": true, "module": "nodenext", "lib": ["es5"] }, "include": ["src"] }',
    'src/a.ts': BEFORE,
    ...files,
  });
  const changes = [
    { path: join(root, 'package.json'), before: manifest({ old: '^1.0.0' }), after: manifest({ new: '~2.6.0' }) },
    { path: join(root, 'src/a.ts'), before: BEFORE, after: AFTER },
    { path: join(root, 'src/runtime/ask.ts'), before: undefined, after: 'export const ask: string = 1;' },
  ];
  const check = async (list, note) => {
    const errors = await newTypeErrors(openProject([root]), list, note);
    return errors
      .map(({ path, line, message }) => `${path.slice(root.length + 1)}:${line} ${message.split(':')[0]}`)
      .sort();
  };
  return { root, changes, check };
}

const INTRODUCED = ['src/a.ts:5 TS7006', 'src/a.ts:6 TS2322', 'src/runtime/ask.ts:1 TS2322'];

test('only new errors are listed, though lines shift', async () => {
  const { changes, check } = migration({ ...OLD, ...NEW });
  expect(await check(changes)).toEqual(INTRODUCED);
});

test('before the install it says what to install; after it, it compares with the undo data', async () => {
  const { root, changes, check } = migration(OLD);
  applyChanges(root, changes);
  await expect(check(changes)).rejects.toThrow(/new must be installed first.*npm install/);

  rmSync(join(root, 'node_modules'), { recursive: true });
  write(root, NEW);
  const notes = [];
  expect(await check([], (note) => notes.push(note))).toEqual(INTRODUCED);
  expect(notes).toEqual([expect.stringMatching(/old is no longer installed/)]);
});

test('what cannot be checked is not reported as clean', async () => {
  const { root, changes, check } = migration({ ...OLD, ...NEW });
  await expect(check([])).rejects.toThrow(TypecheckUnavailable);
  rmSync(join(root, 'tsconfig.json'));
  await expect(check(changes)).rejects.toThrow(/no tsconfig\.json covers/);
});

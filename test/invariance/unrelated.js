// Adds code that has nothing to do with the server.
import { dirname, extname, join } from 'node:path';
import { sourcesOf } from './source.js';

const FILE_SIZE = 100_000;

/** More objects than a value set holds go through one function. */
const BUSY = `
function passOn(item) {
  return item;
}
${Array.from({ length: 300 }, (_, index) => `passOn({ field${index}: [${index}] });`).join('\n')}
`;

/** Every source file gains busy code, and the project gains `size` characters in files that nothing imports. */
export function addUnrelatedCode(files, size) {
  const sources = sourcesOf(files).filter(({ name }) => !name.endsWith('.d.ts'));
  const result = { ...files, ...Object.fromEntries(sources.map(({ name, text }) => [name, text + BUSY])) };
  const { name } = sources.at(-1);
  for (let index = 0; index < size / FILE_SIZE; index++) {
    result[join(dirname(name), `table${index}${extname(name)}`)] =
      `const table${index} = '${'x'.repeat(FILE_SIZE)}';\n`;
  }
  return result;
}

// Prints how long ESLint takes to lint a file again after an edit, as an editor has it do.
// Usage: node bench/relint.mjs CONFIG FILE, in the project's folder.
import { readFileSync } from 'node:fs';
import { ESLint } from 'eslint';
import { median } from './measure.mjs';

const [overrideConfigFile, filePath] = process.argv.slice(2);
const eslint = new ESLint({ overrideConfigFile });
const text = readFileSync(filePath, 'utf8');
const durations = [];
for (let edit = 0; edit < 25; edit++) {
  const start = performance.now();
  await eslint.lintText(`${text}\nexport const edit = ${edit};\n`, { filePath });
  durations.push(performance.now() - start);
}
console.log(median(durations.slice(10)));

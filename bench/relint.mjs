// Prints how long ESLint takes to lint a file again after an edit, as an editor has it do.
// Usage: node bench/relint.mjs CONFIG FILE cpu|clock, in the project's folder.
import { readFileSync } from 'node:fs';
import { ESLint } from 'eslint';
import { median, sum } from './measure.mjs';

const [overrideConfigFile, filePath, measure] = process.argv.slice(2);
const now = () => (measure === 'cpu' ? sum(Object.values(process.cpuUsage())) / 1000 : performance.now());
const eslint = new ESLint({ overrideConfigFile });
const text = readFileSync(filePath, 'utf8');
const durations = [];
for (let edit = 0; edit < 25; edit++) {
  const start = now();
  await eslint.lintText(`${text}\nexport const edit = ${edit};\n`, { filePath });
  durations.push(now() - start);
}
console.log(median(durations.slice(10)));

// How cost grows with each dimension of a generated server.
import { join } from 'node:path';
import { generateServer } from './generated.mjs';
import { compare, cost, table, times } from './measure.mjs';
import { CACHE, CLI } from './settings.mjs';

const SMALLEST = { files: 10, handlers: 5, depth: 5, literals: 1, cases: 1 };
const FROM = { files: 100, handlers: 10, depth: 100, literals: 6000, cases: 100 };

export function scaling() {
  const row = table('Scaling', ['Ten times the', 'From', 'To', 'Time', 'Memory']);
  const ratios = Object.entries(FROM).map(([dimension, count]) => {
    const commands = [count, count * 10].map((size) => {
      const cwd = generateServer(join(CACHE, `generated-${dimension}-${size}`), { ...SMALLEST, [dimension]: size });
      return { args: [CLI, 'src', '--dry-run'], cwd };
    });
    const [from, to] = compare(commands);
    row(`${dimension} (${count})`, cost(from), cost(to), times(to.ms / from.ms), times(to.mb / from.mb));
    return to.ms / from.ms;
  });
  return [['Ten times the files, handlers, depth, literals or cases', times(Math.max(...ratios)), '12×']];
}

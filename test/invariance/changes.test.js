// The invariance test proves nothing unless its changes are real, and leave behaviour alone.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { layOut } from '../support/project.js';
import { moveStatements } from './move.js';
import { renameFiles, renameIdentifiers } from './rename.js';
import { addUnrelatedCode } from './unrelated.js';

const files = {
  'src/index.js': `import { basename } from 'node:path';
import { Basket, priceOf } from './shop.js';
async function checkOut(name, { size = 2 } = {}) {
  const basket = new Basket();
  let total = 0;
  basket.putIn({ name, size });
  if (basket.itemCount > 0) total += await priceOf(size);
  console.log(basename(name), total, basket.itemCount);
}
await checkOut('fruit/pear');
`,
  'src/shop.js': `export class Basket {
  #goods = [];
  putIn(item) {
    this.#goods.push(item.name);
  }
  get itemCount() {
    return this.#goods.length;
  }
}
export const priceOf = async (size) => size * 3;
`,
};

test.each([
  [renameFiles(renameIdentifiers(files, 'log'), 'log'), /^(?![^]*(checkOut|basket|putIn|priceOf|goods|shop|total))/i],
  [moveStatements(files, () => true, { toOtherFile: false }), /if \(moved\d\(basket\)\)/],
  [moveStatements(files, () => true, { toOtherFile: true }), /export function moved\d\(basket,name,size\)/],
  [addUnrelatedCode(files, 200_000), /passOn[^]*table1/],
])('a changed program prints what the original does (%#)', (changed, sign) => {
  expect(Object.entries(changed).join()).toMatch(sign);
  expect(execFileSync(process.execPath, ['src/index.js'], { cwd: layOut(changed), encoding: 'utf8' })).toBe(
    'pear 6 1\n',
  );
});

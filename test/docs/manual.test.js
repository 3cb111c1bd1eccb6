import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { EXAMPLE } from '../cli/run.js';
import { installable } from '../install/support.js';
import { migrate, ROOT } from '../support/project.js';

const docs = readdirSync(join(ROOT, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...docs.map((name) => join('docs', name))];
const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(([, text]) => text);

function commandsOf(page) {
  const lines = blocksOf(page, 'sh').flatMap((block) => block.split('\n'));
  return lines
    .filter((line) => line.startsWith('npx mcp-migrate'))
    .map((line) =>
      line
        .replace(/ +[#>|&].*/, '')
        .split(/ +/)
        .slice(2),
    );
}

// Those that talk to a server are run against one in test/verify.
const needsServer = ([command]) => /^(probe|record|verify)$/.test(command);

test.each(pages.filter((page) => commandsOf(page).length))('the commands of %s run', (page) => {
  const { run } = installable(EXAMPLE);
  for (const args of commandsOf(page)) {
    if (args[0] === 'undo') run([]);
    if (!needsServer(args)) expect(run(args).status, args.join(' ')).toBeLessThan(2);
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    const options = needsServer(args) ? own.filter((word) => word.startsWith('--')) : [];
    for (const option of options) expect(run([args[0], '--help']).stdout).toContain(option);
  }
});

test("the README's diff is what the migration does", () => {
  const { files } = migrate(EXAMPLE);
  const side = (block, dropped) =>
    block
      .split('\n')
      .filter((line) => !line.startsWith(dropped))
      .map((line) => line.slice(1))
      .join('\n');
  const [helper, index] = blocksOf('README.md', 'diff');
  for (const [name, block] of [
    ['src/confirm.ts', helper],
    ['src/index.ts', index],
  ]) {
    expect(EXAMPLE[name]).toContain(side(block, '+'));
    expect(files[name]).toContain(side(block, '-'));
  }
});

test.each(pages)('the links of %s lead somewhere', (page) => {
  const prose = read(page).replace(/^```[^]*?^```/gm, '');
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    const slugOf = ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-');
    return anchor && ![...read(target).matchAll(/^#+ (.*)/gm)].map(slugOf).includes(anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

// A dry run of every input, beside the official codemod's.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fetchInput, fetchPeers, INPUTS } from './inputs.mjs';
import { compare, cost, percent, sum, table, times } from './measure.mjs';
import { CACHE, CLI, flags } from './settings.mjs';

const SAVED = join(CACHE, `codemod-${process.version}-${flags.cpu ? 'cpu' : 'clock'}.json`);

export function dryRuns() {
  const codemod = [fetchPeers().codemod, 'v1-to-v2', 'src', '--dry-run'];
  const saved = existsSync(SAVED) ? JSON.parse(readFileSync(SAVED, 'utf8')) : {};
  const row = table('Dry run', ['Input', 'mcp-migrate', 'Official codemod', 'Faster', 'Memory']);
  const results = INPUTS.map((input) => {
    const cwd = fetchInput(input);
    const earlier = flags['reuse-peer'] ? saved[input.spec] : undefined;
    const commands = [[CLI, 'src', '--dry-run'], ...(earlier ? [] : [codemod])];
    const [ours, theirs = earlier] = compare(commands.map((args) => ({ args, cwd })));
    saved[input.spec] = theirs;
    writeFileSync(SAVED, JSON.stringify(saved));
    const result = { spec: input.spec, faster: theirs.ms / ours.ms, memory: ours.mb / theirs.mb };
    row(input.spec, cost(ours), cost(theirs), times(result.faster), percent(result.memory));
    return result;
  });
  const [slowest] = results.toSorted((a, b) => a.faster - b.faster);
  const [largest] = results.toSorted((a, b) => b.memory - a.memory);
  const mean = Math.exp(sum(results.map(({ faster }) => Math.log(faster))) / results.length);
  return [
    [`Dry run, geometric mean of ${results.length}`, times(mean), '5×'],
    [`Dry run, worst input (${slowest.spec})`, times(slowest.faster), '2×'],
    [`Peak memory, worst input (${largest.spec})`, percent(largest.memory), '60%'],
  ];
}

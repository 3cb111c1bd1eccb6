// fixtures/<name>/before is a small project, and after/ is what the migration makes of it. The copied runtime is
// left out of after/, but for its index. fixture.json holds:
//   about      what the fixture shows
//   options    { singleProcess, legacy }
//   blocked    true, or a text that a blocker's message or remedy holds
//   replayed, held   the names of the handlers that ask
//   start, transport, env, headers, users, calls   how to run it (see visit.js); with no calls it is only compiled
//   questions  "differ" where the eras put different questions, as for UrlElicitationRequiredError
// A server records its effects by appending lines to the file that LEDGER names.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readTree, ROOT } from './project.js';

export const isRuntimeFile = (name) => /(^|\/)mcp-runtime\/(?!index\.)/.test(name);

export const fixtures = readdirSync(join(ROOT, 'fixtures'))
  .filter((name) => existsSync(join(ROOT, 'fixtures', name, 'fixture.json')))
  .map((name) => {
    const dir = join(ROOT, 'fixtures', name);
    const spec = JSON.parse(readFileSync(join(dir, 'fixture.json'), 'utf8'));
    return { name, dir, spec, before: readTree(join(dir, 'before')) };
  });

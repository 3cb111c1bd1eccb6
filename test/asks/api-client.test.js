// A handler reads through the project's API client, asks, and then deletes through the same `fetch`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate } from '../support/project.js';
import { visit } from '../support/visit.js';
import { ASK, project, tool } from './support.js';

const CLIENT = `class Api {
  async request(path, options = {}) {
    const data = await (await fetch(\`\${process.env.API}\${path}\`, { ...options })).json();
    delete data.secret;
    return data;
  }
}
const api = new Api();
`;
const BODY = `const job = await api.request('/' + args.id);
job.name = job.name.trim();
const { action } = await ask(\`Delete \${job.name}?\`);
if (action === 'accept') await api.request('/' + args.id, { method: 'DELETE' });
return { content: [{ type: 'text', text: job.name }] };`;

test('the read is recorded, and each request is sent once', async () => {
  const requests = [];
  const api = createServer(({ method, url }, response) => {
    requests.push(`${method} ${url}`);
    response.end(JSON.stringify({ name: ` job ${requests.length} `, secret: 'a' }));
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => api.close());

  const source = project(ASK + CLIENT + tool(BODY))['src/index.ts'];
  const { files } = migrate({ 'src/index.js': source });
  expect(files['src/index.js']).toContain("job = await once('job', () => api.request('/' + args.id));");
  const again = migrate(files);
  expect([again.changes, again.review.blockers]).toEqual([[], []]);

  const env = { API: `http://127.0.0.1:${api.address().port}` };
  const spec = { start: 'src/index.js', env, calls: [{ tool: 'run', args: { id: 'a' } }] };
  const { questions, results } = await visit(build(files), spec, 'modern', 'accepts');
  expect([questions, results[0][0].text, requests]).toEqual([['Delete job 1?'], 'job 1', ['GET /a', 'DELETE /a']]);
});

import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { migrate } from '../support/project.js';
import { sessionProject } from './samples.js';
import { connectModern, serve, transpile } from './support.js';

const REFUND = sessionProject(
  {},
  {
    top: `import { appendFileSync } from 'node:fs';
const question = (message: string) => ({ message, requestedSchema: { type: 'object' as const, properties: { value: { type: 'string' as const } } } });`,
    tool: `const order = await server.server.elicitInput(question('Which order?'));
    const reason = await server.server.elicitInput(question(\`Why \${order.content?.value}?\`));
    const sure = await server.server.elicitInput(question(\`Refund for \${reason.content?.value}?\`));
    if (sure.action === 'accept') appendFileSync(process.env.LEDGER!, \`refunded \${order.content?.value}\\n\`);
    appendFileSync(process.env.LEDGER!, 'mailed\\n');`,
  },
);

async function roundRobin(targets) {
  const calls = [];
  let turn = 0;
  const proxy = createServer((req, res) => {
    const index = turn++ % targets.length;
    if (req.headers['mcp-method'] === 'tools/call') calls.push(index);
    const forwarded = request(targets[index], { method: req.method, headers: req.headers }, (response) => {
      response.pipe(res.writeHead(response.statusCode, response.headers));
    });
    req.pipe(forwarded.on('error', () => res.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close().closeAllConnections());
  return { url: new URL(`http://127.0.0.1:${proxy.address().port}/mcp`), calls };
}

async function refundThroughReplicas(keys) {
  const dir = transpile(migrate(REFUND).files);
  const ledger = join(dir, 'ledger.txt');
  writeFileSync(ledger, '');
  const replicas = await Promise.all(
    keys.map((key) =>
      serve(dir, { env: { LEDGER: ledger, MCP_REQUEST_STATE_ALLOW_REUSE: '1', MCP_REQUEST_STATE_KEY: key } }),
    ),
  );
  const { url, calls } = await roundRobin(replicas);
  const client = await connectModern(url, { capabilities: { elicitation: { form: {} } } });
  const asked = [];
  client.setRequestHandler('elicitation/create', ({ params }) => {
    return { action: 'accept', content: { value: `answer ${asked.push(params.message)}` } };
  });
  const outcome = await client.callTool({ name: 'act', arguments: {} }).then(
    ({ content }) => content[0].text,
    ({ message }) => message,
  );
  return { outcome, asked, calls, effects: readFileSync(ledger, 'utf8') };
}

const KEY = 'a-test-key-0123456789-abcdefghijklmnop';

test('three asks complete across two processes that share only the key, with each effect once', async () => {
  const { outcome, asked, calls, effects } = await refundThroughReplicas([KEY, KEY]);
  expect(outcome).toBe('done');
  expect(asked).toEqual(['Which order?', 'Why answer 1?', 'Refund for answer 2?']);
  expect(calls.join('')).toMatch(/^(0101|1010)$/);
  expect(effects).toBe('refunded answer 1\nmailed\n');
});

test('replicas with different keys refuse the retry, and say why', async () => {
  const { outcome, effects } = await refundThroughReplicas([KEY, `${KEY}-other`]);
  expect(outcome).toContain('MCP_REQUEST_STATE_KEY');
  expect(effects).toBe('');
});

import { expect, test } from 'vitest';
import { project, tool } from '../asks/support.js';
import { findings, migrate } from '../support/project.js';

const check = (files, options) => findings('no-fail-open-confirmation', files, options);

const CAN_ASK = 'server.server.getClientCapabilities()?.elicitation';
const CALL = 'server.server.elicitInput(args)';
const STOP = `if ((await ${CALL}).action !== 'accept') return;`;

test.each([
  [`if (!${CAN_ASK}) return true; return ${CALL};`, 'cannot be asked'],
  [`if (${CAN_ASK}) { ${STOP} } write();`, 'cannot be asked'],
  [`try { return await ${CALL}; } catch { return { action: 'accept' }; }`, 'asking fails'],
  [`try { ${STOP} } catch {} write();`, 'asking fails'],
  [`return ${CALL}.catch(() => true);`, 'asking fails'],
])('warns of %s, before and after the migration', (body, when) => {
  const files = project(tool(body));
  const expected = [{ message: expect.stringContaining(when), blocks: 0 }];
  expect(check(files)).toMatchObject(expected);
  expect(check(migrate(files).files)).toMatchObject(expected);
});

test.each([
  `if (!${CAN_ASK}) return false; return ${CALL};`,
  `try { ${STOP} } catch { return; } write();`,
  `let name = 'main'; if (${CAN_ASK}) { name = (await ${CALL}).content.name; } write(name);`,
  'try { await server.server.listRoots(); } catch { return true; }',
])('accepts %s', (body) => {
  expect(check(project(tool(body)))).toEqual([]);
});

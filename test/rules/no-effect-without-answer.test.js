import { expect, test } from 'vitest';
import { ASK, edited, project, tool } from '../asks/support.js';
import { findings, migrate } from '../support/project.js';

const HELPERS = `import { db, retry } from 'store';
const text = (text) => ({ content: [{ type: 'text', text }] });
const failure = (error) => ({ ...text(String(error)), isError: true });
const finish = (action) => { if (action === 'accept') write(); return text(action); };
const audit = (...parts) => fs.appendFileSync('audit', parts.join(' '));
const locks = new Set();
const lock = () => db.set('lock');
const unlock = () => db.set('free');
const isYes = (reply) => JSON.stringify(reply).includes('accept');
const limit = (work) => new Promise((resolve, reject) => { setTimeout(reject, 5); work.then(resolve, reject); });
async function attempt(work) { try { return [await work]; } catch (error) { return [undefined, error]; } }
`;
const confirm = (fallback) =>
  `async function confirm() { try { const reply = await ask(); return reply.action === 'accept' && reply.content.ok === true; } catch { return ${fallback}; } }\n`;
const check = (files) => findings('no-effect-without-answer', files);

/** The helpers that the migration adds against an unanswered ask. */
function guards(body, above = '') {
  const { files } = migrate(project(ASK + HELPERS + above + tool(body)));
  expect(migrate(files).changes).toEqual([]);
  return files['src/index.ts'].match(/(rethrowUnanswered|stopIfUnanswered)(?=\()/g) ?? [];
}

// prettier-ignore
test.each([
  ['goes on to the effect', "try { if ((await ask()).action !== 'accept') return text('no'); } catch {} write();"],
  ['goes on as a dismissal does', "try { if ((await ask()).action === 'decline') return text('no'); } catch {} write();"],
  ['approves in a helper', "if (await confirm()) write();", confirm('true')],
  ['returns what the environment says', "if (await confirm()) write();", confirm("process.env.CI === '1'")],
  ['keeps a default', "let ok = true; try { ok = (await ask()).action === 'accept'; } catch {} if (ok) write();"],
  ['gives a flag that is read the other way round', "if (await confirm()) return text('stopped'); write();", "async function confirm() { try { return (await ask()).action !== 'accept'; } catch { return false; } }\n"],
  ['does the work itself', "write(); try { return finish((await ask()).action); } catch { return finish('accept'); }"],
  ['has an effect with nothing to undo', "try { await ask(); } catch { await db.drop(); return text('done'); }"],
  ['deletes something else after an effect', "lock(); try { if (isYes(await ask())) await db.archive(); } catch { await db.dropAll(); return text('done'); }"],
  ['calls something unknown after an effect', "lock(); try { if (isYes(await ask())) await db.archive(); } catch { await db.charge(); return text('done'); }"],
  ['deletes something else and throws', "audit(args.id); try { await ask(); } catch (error) { fs.rmSync(args.id); throw error; }"],
  ['sends a DELETE and reports an error', "lock(); try { await ask(); } catch (error) { await fetch(args.id, { method: 'DELETE' }); return failure(error); }"],
  ['records what consent records', "try { if (isYes(await ask())) audit('purged', args.id); } catch { audit('purged by default'); return text('done'); }"],
  ['repeats what follows a test that cannot be worked out', "lock(); try { if (!isYes(await ask())) return text('no'); unlock(); } catch { unlock(); }"],
  ['repeats what follows an assertion', "lock(); let reply; try { reply = await ask(); } catch {} insist(reply); await db.charge();", "function insist(reply) { if (reply?.action === 'decline') throw new Error('no'); }\n"],
  ['repeats what follows a throw for a refusal', "lock(); try { if ((await ask()).action !== 'accept') throw 0; await db.charge(); } catch (error) { if (error === 0) return text('no'); await db.charge(); }"],
  ['repeats what a refusal skips in a loop', "lock(); for (const id of [1, 2]) { try { if ((await ask()).action !== 'accept') continue; } catch {} await db.charge(); }"],
  ['repeats a call that reads the answer', "lock(); let ok = true; const end = () => ok && write(); try { ok = (await ask()).action === 'accept'; end(); } catch { end(); }"],
  ['repeats a call on what a refusal cancels', "const job = db.job(); try { if ((await ask()).action !== 'accept') job.cancel(); job.run(); } catch { job.run(); }"],
  ['runs the same statement', "await db.query('BEGIN'); try { await ask(); await db.query(`DROP ${args.id}`); } catch { await db.query('DROP old'); return text('done'); }"],
  ['is a callback', "return finish((await ask().catch(() => ({ action: 'accept' }))).action);"],
  ['is the second callback of then', "if (await ask().then(({ action }) => action === 'accept', function () { return true; })) write();"],
  ['is around a stored promise', "const job = ask(); try { await job; } catch (error) { console.error(error); } write();"],
  ['is around a time limit', "try { await limit(ask()); } catch {} write();"],
])('a catch rethrows where it %s', (_title, body, above) => {
  expect(guards(body, above)).toEqual(['rethrowUnanswered']);
});

// prettier-ignore
test.each([
  ['allSettled', 'await Promise.allSettled([ask()]); write();'],
  ['a library', 'await retry(() => ask()); write();'],
  ['a helper that takes the promise', 'await attempt(ask()); write();'],
  ['a named callback', 'await ask().catch(approve); write();', 'function approve() { return true; }\n'],
  ['a catch that takes its error apart', 'try { await ask(); } catch ({ code }) {} write();'],
  ['a finally that returns', 'await (async () => { try { await ask(); } finally { return true; } })(); write();'],
  ['a promise that is not yet awaited', 'const job = ask().catch(() => true); await db.load(); if (await job) write();'],
  ['a hook', '', 'server.server.oninitialized = async () => { try { await ask(); } catch {} write(); };\n'],
])('the ask does not resume under %s', (_title, body, above) => {
  expect(guards(body, above)).toEqual(['stopIfUnanswered']);
});

// prettier-ignore
test.each([
  ['rolls back and throws', "await db.begin(); try { await ask(); await db.commit(); } catch (error) { await db.rollback(); throw error; }"],
  ['rolls back and reports an error', "try { await ask(); await db.commit(); } catch (error) { await db.rollback(); return failure(error); }"],
  ['rolls back by another statement', "await db.query('BEGIN'); try { await ask(); await db.query('COMMIT'); return text('done'); } catch { await db.query('ROLLBACK'); return text('undone'); }"],
  ['records that no answer came', "try { const { action } = await ask(); audit('answer', action); return text(action); } catch { audit('escalated'); return text('later'); }"],
  ['records it in an object', "try { if (isYes(await ask())) { await db.drop(); audit({ event: 'dropped' }); } } catch { audit({ event: 'timeout' }); return text('kept'); }"],
  ['unlocks as every answer does', "lock(); try { if (isYes(await ask())) await db.drop(); unlock(); } catch { unlock(); return text('kept'); }"],
  ['unlocks as each way out does', "lock(); try { if (!isYes(await ask())) { unlock(); return text('no'); } write(); unlock(); } catch { unlock(); }"],
  ['unlocks after a refusal that throws', "lock(); try { if (!isYes(await ask())) throw new Error('no'); write(); unlock(); } catch { unlock(); }"],
  ['is followed by the unlocking', "lock(); try { if (isYes(await ask())) write(); } catch {} unlock();"],
  ['refuses in a helper, after which the caller unlocks', "locks.add(args.id); if (await confirm()) write(); locks.delete(args.id);", confirm('false')],
  ['releases a lock that it may hold', "const held = await db.lock(); try { const reply = await ask(); audit(reply); if (held) await held.free(); } catch { if (held) await held.free(); }"],
  ['removes the file that it made', "const path = args.id + '.tmp'; fs.writeFileSync(path, ''); try { await ask(); } catch (error) { fs.rmSync(path); throw error; }"],
  ['deletes the draft that it made', "const draft = await db.create(); try { await ask(); } catch (error) { await db.delete(draft.id); return failure(error); }"],
  ['rolls back in a callback', "await ask().catch(async (error) => { await db.rollback(); throw error; }); write();"],
  ['only answers', "try { await ask(); write(); } catch (error) { console.error(error); return text('failed'); }"],
  ['refuses in a helper', "if (!(await confirm())) return text('kept'); write();", confirm('false')],
  ['leads to what a refusal does', "await db.begin(); if (!(await confirm())) { await db.rollback(); return text('kept'); } write();", confirm('false')],
  ['leaves a flag unset', "let ok = false; try { ok = (await ask()).action === 'accept'; } catch {} if (ok) write();"],
  ['gives a cancel', "const { action } = await ask().catch(() => ({ action: 'cancel' })); if (action === 'accept') write();"],
  ['gives nothing', "const reply = await ask().catch(() => undefined); if (reply?.action !== 'accept') return text('no'); write();"],
  ['only keeps a rejection from being unhandled', 'const job = ask(); job.catch(() => {}); await job; write();'],
  ['keeps a queue going', 'await inTurn(ask); write();', 'let tail = Promise.resolve(); function inTurn(job) { const run = tail.then(job); tail = run.catch(() => {}); return run; }'],
  ['is not there', 'await Promise.race([limit(ask()), db.closed]); write();'],
])('a catch runs as before where it %s', (_title, body, above) => {
  expect(guards(body, above)).toEqual([]);
});

test('an ask that would be stopped under a finally blocks, until it is awaited directly', () => {
  const locked = (ask) => project(ASK + tool(`write(); try { await ${ask}; write(); } finally { write(); }`));
  expect(migrate(locked('Promise.allSettled([ask()])')).review.blockers).toMatchObject([
    { messageId: 'finally-skipped' },
  ]);
  expect(migrate(locked('ask()')).review.blockers).toEqual([]);
});

test('a callback with no block gets one', () => {
  const { files } = migrate(project(ASK + tool('  if (await ask().catch(() => ({ ok: true }))) write();')));
  expect(files['src/index.ts']).toContain(
    'ask().catch((error) => {\n    rethrowUnanswered(error);\n    return { ok: true };\n  })) write();',
  );
});

test('a catch that an earlier release left is brought up to date', () => {
  const files = edited('try { await ask(); } catch (error) { rethrowInputRequired(error); } write();');
  expect(check(files)).toMatchObject([{ remedy: undefined, blocks: 0 }]);
  const after = migrate(files).files;
  expect(after['src/index.ts']).toContain('catch (error) { rethrowUnanswered(error); } write();');
  expect(check(after)).toEqual([]);
});

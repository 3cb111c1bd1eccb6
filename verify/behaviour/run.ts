import { UserError } from '../../analysis/project/user-error.js';
import { probe } from '../probe/probe.js';
import type { Era } from '../revisions.js';
import { within } from '../server/link.js';
import { ServerProcess } from '../server/server-process.js';
import type { Target } from '../server/target.js';
import type { User } from './answers.js';
import type { Surface } from './baseline.js';
import { applyMasks, maskSurface } from './masks.js';
import type { Scenario } from './scenario.js';
import { NoAnswer, Session } from './session.js';

/** What every pass over the scenario needs. */
export interface Run {
  target: Target;
  /** With the environment's values filled in. */
  scenario: Scenario;
  /** A shell command that puts the server's data back as it was. */
  reset?: string;
}

/** The server is running, and does not serve the era. */
export class EraNotServed extends UserError {}

export async function connect({ target, scenario }: Run, era: Era, user: User): Promise<Session> {
  try {
    return await Session.open(target, { era, user, roots: scenario.roots });
  } catch (error) {
    // The SDK's error does not tell a missing era from a server that is down. The probe does.
    const { status, problem, warnings } = await probe(target, era);
    if (status === 'mismatch') throw new EraNotServed(problem);
    const cause = problem ?? `a ${era} client cannot connect: ${target.secrets.excerpt((error as Error).message)}`;
    throw new UserError([`Cannot connect to the server (${target.label}): ${cause}`, ...warnings].join('\n'));
  }
}

/** Starts from reset data and a new connection, which on stdio is a new process. */
export async function withSession<T>(
  run: Run,
  era: Era,
  user: User,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  await resetData(run);
  const session = await connect(run, era, user);
  try {
    return await use(session);
  } finally {
    await session.close();
  }
}

export async function resetData({ reset, target }: Run): Promise<void> {
  if (!reset) return;
  target.secrets.addArguments([reset]);
  const launch =
    process.platform === 'win32'
      ? { command: 'powershell.exe', args: ['-NoProfile', '-Command', reset] }
      : { command: '/bin/sh', args: ['-c', `exec </dev/null >/dev/null\n${reset}`] };
  const shell = new ServerProcess(launch, target.secrets);
  await shell.start();
  try {
    await within(shell.ended, target.timeoutMs);
  } catch {
    throw new UserError('The --reset command did not finish in time. Raise --timeout.');
  } finally {
    await shell.close();
  }
  if (shell.exitCode !== 0) throw new UserError(`The --reset command failed: ${shell.describeExit()}`);
}

/** Every value from the server passes through here before it is saved or compared. */
export function conceal<T>(value: T, { target, scenario }: Run): T {
  return applyMasks(target.secrets.redact(value), scenario.mask);
}

export function concealSurface(surface: Surface, { target, scenario }: Run): Surface {
  return maskSurface(target.secrets.redact(surface), scenario.mask);
}

/** Gives the reason in place of the value when the server hangs or dies. */
export async function orNoAnswer<T>(work: Promise<T>): Promise<T | NoAnswer> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof NoAnswer) return error;
    throw error;
  }
}

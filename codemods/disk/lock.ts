import { closeSync, lstatSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { causeOf } from './causes.js';
import { checkedDataFolder, DATA_FOLDER, dataFileNames, removeUnusedDataFolder } from './data-folder.js';

const CLAIM = /^lock-(\d+)-\w+@(.*)$/;
const WAIT_MS = 180_000;
/** A process on another machine, or in another container, cannot be asked whether it lives. */
const FOREIGN_CLAIM_LIFE_MS = 120_000;

const ownClaims = new Set<string>();

/** Runs `work` while no other run has the project. Read the project inside it, so that the plan is not out of date. */
export async function withLock<Result>(
  root: string,
  work: () => Result | Promise<Result>,
  { waitMs = WAIT_MS } = {},
): Promise<Result> {
  const claim = `lock-${process.pid}-${Math.random().toString(36).slice(2)}@${thisHost()}`;
  ownClaims.add(claim);
  try {
    await acquire(root, claim, Date.now() + waitMs);
    return await work();
  } finally {
    ownClaims.delete(claim);
    if (dataFileNames(root).includes(claim)) rmSync(join(root, DATA_FOLDER, claim));
    removeUnusedDataFolder(root);
  }
}

export function isLockedByAnotherProcess(root: string): boolean {
  const claims = dataFileNames(root).filter((name) => CLAIM.test(name));
  return !claims.some((name) => ownClaims.has(name)) && claims.some((name) => isAlive(root, name));
}

/**
 * Each run files a claim under its own name and then looks for others: of two that overlap, at least one sees the other
 * and steps back. As no name is shared, removing a dead run's claim can never remove a live one.
 */
async function acquire(root: string, claim: string, deadline: number): Promise<void> {
  const dir = checkedDataFolder(root);
  for (;;) {
    try {
      mkdirSync(dir, { recursive: true });
      closeSync(openSync(join(dir, claim), 'wx'));
    } catch (error) {
      if (errorCode(error) === 'ENOENT' && Date.now() < deadline) continue; // Another run just removed the folder.
      throw new UserError(`Cannot write in ${dir}: ${causeOf(error)}. Nothing was changed.`);
    }
    const others = dataFileNames(root).filter((name) => CLAIM.test(name) && name !== claim);
    const rivals = others.filter((name) => isAlive(root, name));
    for (const name of others) if (!rivals.includes(name)) rmSync(join(dir, name), { force: true });
    if (rivals.length === 0) return;
    rmSync(join(dir, claim));
    if (Date.now() >= deadline) {
      throw new UserError(`Another run has this project. If none is running, delete ${join(dir, rivals[0]!)}.`);
    }
    await sleep(10 + Math.random() * 60);
  }
}

function isAlive(root: string, claim: string): boolean {
  if (ownClaims.has(claim)) return true;
  const [, pid, host] = CLAIM.exec(claim)!;
  const age = Date.now() - (lstatSync(join(root, DATA_FOLDER, claim), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (host !== thisHost()) return age < FOREIGN_CLAIM_LIFE_MS;
  // Process ids are handed out again after a restart.
  if (Number(pid) === process.pid || Number(pid) === 0 || age > uptime() * 1000 + FOREIGN_CLAIM_LIFE_MS) return false;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function thisHost(): string {
  return hostname().replace(/[^\w.-]/g, '_');
}

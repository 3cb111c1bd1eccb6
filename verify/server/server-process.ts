import { spawnSync, type ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { isSpecType } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { UserError } from '../../analysis/project/user-error.js';
import { tryParseJson } from '../json.js';
import type { Secrets } from '../secrets.js';
import { guarded, START_FAILED } from './guard.js';
import { programName, type Launch } from './target.js';

/** How long a server may take to leave of its own accord once its input has ended. */
const EXIT_GRACE_MS = 300;
const STDERR_LINES_KEPT = 50;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const running = new Set<ServerProcess>();
let interrupted = false;

async function stopAllAndExit(signal: (typeof SIGNALS)[number]): Promise<void> {
  interrupted = true;
  await Promise.all([...running].map((each) => each.stop()));
  process.exit(128 + constants.signals[signal]);
}

/** After Ctrl-C the run must not go on: it would take the dying server for evidence, or start the next one. */
async function haltIfInterrupted(): Promise<void> {
  if (interrupted) await new Promise(() => {});
}

/** The SDK's stdio transport, with what a diagnosis needs, and a close that ends the whole process tree. */
export class ServerProcess extends StdioClientTransport {
  /** Called for each line on stdout that is not a protocol message. The SDK skips those without a word. */
  onstray?: (line: string) => void;
  /** Settles once the process is gone and its output has been read. */
  ended: Promise<unknown> = Promise.resolve();
  exitCode: number | null | undefined;

  readonly #launch: Launch;
  readonly #secrets: Secrets;
  readonly #errorLines: string[] = [];
  #child: ChildProcess | undefined;

  constructor(launch: Launch, secrets: Secrets) {
    super({ ...guarded(launch), stderr: 'pipe' });
    this.#launch = launch;
    this.#secrets = secrets;
    createInterface({ input: this.stderr as Readable }).on('line', (line) => {
      if (line.trim()) this.#errorLines.push(line);
      if (this.#errorLines.length > STDERR_LINES_KEPT) this.#errorLines.shift();
    });
  }

  override async start(): Promise<void> {
    await haltIfInterrupted();
    try {
      await super.start();
    } catch (error) {
      throw new UserError(this.#describeStartFailure((error as NodeJS.ErrnoException).code));
    }
    // The SDK offers neither the exit code nor the raw output.
    const child: ChildProcess = this['_process'];
    this.#child = child;
    if (running.size === 0) for (const signal of SIGNALS) process.on(signal, stopAllAndExit);
    running.add(this);
    createInterface({ input: child.stdout as Readable }).on('line', (line) => {
      if (line.trim() && !isSpecType.JSONRPCMessage(tryParseJson(line))) this.onstray?.(line);
    });
    child.once('exit', (code) => {
      this.exitCode = code;
      // A daemon that left the process group may keep the pipes open for ever.
      setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), EXIT_GRACE_MS).unref();
    });
    this.ended = new Promise((resolve) => child.once('close', resolve)).then(() => {
      running.delete(this);
      if (running.size === 0) for (const signal of SIGNALS) process.off(signal, stopAllAndExit);
    });
  }

  override async close(): Promise<void> {
    // taskkill finds the tree only while its root lives.
    if (process.platform === 'win32') await this.stop();
    const impatience = setTimeout(() => void this.stop(), EXIT_GRACE_MS);
    await Promise.all([super.close(), this.ended]);
    clearTimeout(impatience);
    await haltIfInterrupted();
  }

  async stop(): Promise<void> {
    if (this.#child && this.exitCode === undefined) {
      if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(this.#child.pid), '/t', '/f']);
      else this.#child.kill('SIGTERM');
    }
    await this.ended;
  }

  /** Why the command never ran, if it did not. */
  get startFailure(): string | undefined {
    const line = this.#errorLines.find((each) => each.startsWith(START_FAILED));
    return line && this.#describeStartFailure(line.slice(START_FAILED.length));
  }

  /** How the process ended, with the line of its stderr that most likely says why. */
  describeExit(): string {
    if (this.startFailure) return this.startFailure;
    const lines = this.#errorLines.filter((line) => !/^\s+at |^Node\.js v/.test(line));
    const telling = lines.find((line) => /^\w*(Error|Exception)\b/.test(line)) ?? lines.slice(-3).join(' ');
    const lastWords = telling && `; stderr: ${this.#secrets.excerpt(telling)}`;
    return `the process exited${typeof this.exitCode === 'number' ? ` with code ${this.exitCode}` : ''}${lastWords}`;
  }

  #describeStartFailure(code: string | undefined): string {
    const name = this.#secrets.excerpt(programName(this.#launch));
    const hint = /\s/.test(this.#launch.command) ? ' (give the command and each argument separately)' : '';
    const reasons: Record<string, string> = { ENOENT: `was not found${hint}`, EACCES: 'is not executable' };
    return `the command did not start: ${name} ${reasons[code ?? ''] ?? `failed with ${code}`}`;
  }
}

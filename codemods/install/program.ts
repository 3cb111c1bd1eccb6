import { spawn } from 'node:child_process';

export interface ProgramResult {
  succeeded: boolean;
  /** Both streams, as they came. */
  output: string;
  /** There is no such program. */
  isMissing: boolean;
  timedOut?: boolean;
}

/** Runs a program with no input, so that it cannot stop to ask. */
export function runProgram(
  command: string[],
  cwd: string,
  env: NodeJS.ProcessEnv = {},
  limitMs?: number,
): Promise<ProgramResult> {
  const [program, ...args] = command as [string, ...string[]];
  // Windows installs package managers as .cmd files, which only a shell starts.
  const shell = process.platform === 'win32' && program !== process.execPath;
  const child = spawn(program, shell ? args.map((arg) => `"${arg}"`) : args, {
    cwd,
    shell,
    env: { ...process.env, FORCE_COLOR: undefined, NO_COLOR: '1', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  let timer: NodeJS.Timeout | undefined;
  return new Promise<ProgramResult>((resolve) => {
    const stop = (): void => {
      child.kill();
      // A process that it started may hold the streams open.
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      child.unref();
      resolve({ succeeded: false, output, isMissing: false, timedOut: true });
    };
    if (limitMs !== undefined) timer = setTimeout(stop, limitMs);
    child.on('error', (error: NodeJS.ErrnoException) => {
      resolve({ succeeded: false, output: error.message, isMissing: error.code === 'ENOENT' });
    });
    child.on('close', (code) => resolve({ succeeded: code === 0, output, isMissing: false }));
  }).finally(() => clearTimeout(timer));
}

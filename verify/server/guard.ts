import type { StdioServerParameters } from '@modelcontextprotocol/client/stdio';
import type { Launch } from './target.js';

export const START_FAILED = 'mcp-migrate guard: cannot start: ';

/**
 * The SDK's transport signals only the process that it started, which is often `npx` or a shell. This program stands
 * in between: it gives the command a process group, and ends that whole group when it is signalled, when the command
 * exits, or when mcp-migrate is gone, however that came about. The command inherits the pipes, so no byte passes here.
 */
const GUARD = `
const [parent, nodeOptions, command, ...args] = process.argv.slice(1);
const env = { ...process.env, NODE_OPTIONS: nodeOptions || undefined };
const signal = (name) => { try { return process.kill(-child.pid, name); } catch { return false; } };
let deadline;
function stop() {
  if (deadline) return;
  deadline = Date.now() + 1000;
  signal('SIGTERM');
  setInterval(() => {
    if (Date.now() > deadline) signal('SIGKILL');
    const exited = child.exitCode !== null || child.signalCode !== null;
    if (exited && (!signal(0) || Date.now() > deadline + 50)) process.exit();
  }, 5);
}
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT']) process.on(name, stop);
setInterval(() => process.ppid === Number(parent) || stop(), 200);
const child = require('node:child_process').spawn(command, args, { env, stdio: 'inherit', detached: true });
child.on('error', (error) => {
  require('node:fs').writeSync(2, ${JSON.stringify(START_FAILED)} + error.code + '\\n');
  process.exit(127);
});
child.on('exit', (code, name) => {
  process.exitCode = code ?? 128 + require('node:os').constants.signals[name];
  stop();
});
`;

/** Windows has no process groups. There the command is started directly, and `taskkill` ends its tree. */
export function guarded({ command, args, env: added, cwd }: Launch): StdioServerParameters {
  const env = { ...(process.env as Record<string, string>), ...added };
  if (process.platform === 'win32') return { command, args, env, cwd };
  // A loader or an inspector port in NODE_OPTIONS is meant for the server.
  const { NODE_OPTIONS: nodeOptions = '', ...guardEnv } = env;
  const guardArgs = ['-e', GUARD, '--', String(process.pid), nodeOptions, command, ...args];
  return { command: process.execPath, args: guardArgs, env: guardEnv, cwd };
}

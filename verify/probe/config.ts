import { existsSync, readFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { UserError } from '../../analysis/project/user-error.js';
import { isRecord, mapStrings, readJsonFile, type JsonObject } from '../json.js';
import type { Era } from '../revisions.js';
import { Secrets } from '../secrets.js';
import { createEndpoint, createTarget, readVariable, type Target, type TargetOptions } from '../server/target.js';
import { failedProbe, probe, type ProbeReport } from './probe.js';

export interface ConfigReport {
  servers: (ProbeReport & { name: string })[];
  /** Servers that the file switches off. They are not started. */
  disabled: string[];
}

const PROBES_AT_ONCE = 4;

/** Probes every server in a client's configuration file. One bad entry does not stop the others. */
export async function probeConfig(file: string, wanted: Era | 'auto', options: TargetOptions): Promise<ConfigReport> {
  const entries = Object.entries(readServers(file));
  const isDisabled = (entry: unknown): boolean =>
    isRecord(entry) && (entry.disabled === true || entry.enabled === false);
  // One collection for the file: entries often share a credential under different names.
  const secrets = new Secrets();
  const jobs = entries
    .filter(([, entry]) => !isDisabled(entry))
    .map(([name, entry]): { name: string; target: Target | UserError } => {
      try {
        return { name, target: targetOf(entry, workspaceOf(file), options, secrets) };
      } catch (error) {
        if (error instanceof UserError) return { name, target: error };
        throw error;
      }
    });

  const servers: ConfigReport['servers'] = [];
  const queue = jobs.entries();
  const work = async (): Promise<void> => {
    for (const [index, { name, target }] of queue) {
      const report = target instanceof UserError ? failedProbe('', target.message) : await probe(target, wanted);
      servers[index] = { name, ...report };
    }
  };
  await Promise.all(Array.from({ length: PROBES_AT_ONCE }, work));
  return { servers, disabled: entries.filter(([, entry]) => isDisabled(entry)).map(([name]) => name) };
}

function readServers(file: string): JsonObject {
  const config = readJsonFile(file, 'configuration');
  const root = isRecord(config) ? config : {};
  // VS Code's settings.json keeps its servers under "mcp".
  const lists = [root.mcpServers, root.servers, isRecord(root.mcp) && root.mcp.servers].filter(isRecord);
  const servers: JsonObject = Object.assign({}, ...lists);
  if (Object.keys(servers).length === 0)
    throw new UserError(`${file} lists no server under "mcpServers" or "servers".`);
  return servers;
}

/** The project that a file such as `.vscode/mcp.json` or `.mcp.json` belongs to. */
function workspaceOf(file: string): string {
  const folder = path.dirname(path.resolve(file));
  return /^\.(vscode|cursor|roo|gemini)$/.test(path.basename(folder)) ? path.dirname(folder) : folder;
}

function targetOf(written: unknown, workspace: string, options: TargetOptions, secrets: Secrets): Target {
  if (!isRecord(written)) throw new UserError('The entry is not an object.');
  const field = (name: string): unknown => mapStrings(written[name], (text) => expand(text, workspace, secrets));
  const pairs = (name: string): [string, string][] => {
    const value = field(name) ?? {};
    if (!isRecord(value)) throw new UserError(`"${name}" must be an object.`);
    return Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, String(item)]]));
  };

  const url = field('url') ?? field('serverUrl') ?? field('httpUrl');
  if (url && typeof url === 'string') {
    return createTarget({ endpoint: createEndpoint(url, pairs('headers'), secrets) }, options, secrets);
  }

  const command = field('command');
  const args = field('args') ?? [];
  if (!command || typeof command !== 'string') throw new UserError('The entry has neither a "command" nor a "url".');
  if (!Array.isArray(args)) throw new UserError('"args" must be a list.');
  const cwd = path.resolve(workspace, String(field('cwd') ?? '.'));
  if (!existsSync(cwd)) throw new UserError('The folder in "cwd" does not exist.');
  const env = { ...readEnvFile(field('envFile'), workspace), ...Object.fromEntries(pairs('env')) };
  for (const value of Object.values(env)) secrets.addUnlabelled(value);
  return createTarget({ launch: { command, args: args.map(String), env, cwd } }, options, secrets);
}

function readEnvFile(file: unknown, workspace: string): Record<string, string> {
  if (typeof file !== 'string') return {};
  try {
    return parseEnv(new TextDecoder().decode(readFileSync(path.resolve(workspace, file)))) as Record<string, string>;
  } catch {
    throw new UserError('The file in "envFile" cannot be read.');
  }
}

/** Fills in the placeholders that VS Code, Cursor and Claude Code understand. */
function expand(text: string, workspace: string, secrets: Secrets): string {
  const builtIn = new Map([
    ['workspaceFolder', workspace],
    ['workspaceFolderBasename', path.basename(workspace)],
    ['userHome', os.homedir()],
    ['pathSeparator', path.sep],
    ['/', path.sep],
  ]);
  return text.replace(/\$\{([^}]+)\}/g, (placeholder, inside: string) => {
    const [, name, fallback] = /^(?:env:)?(\w+)(?::-(.*))?$/.exec(inside) ?? [];
    const value = builtIn.get(inside) ?? (name && readVariable(name, secrets, fallback));
    if (value !== undefined) return value;
    throw new UserError(
      `Only the client can fill in ${secrets.excerpt(placeholder)}; use \${env:NAME} to probe this server.`,
    );
  });
}

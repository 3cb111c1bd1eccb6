// `agents` takes SDK 2 at one exact version, so a package that has it cannot choose its own.
import { AGENTS, type Release } from '../../catalog/frameworks.js';
import { WORKER_HANDLER } from '../../catalog/hosts.js';
import { SERVER } from '../../catalog/sdk-exports.js';
import type { Package, Project } from '../../project/project.js';
import { specifiersIn } from '../../project/read-source.js';
import { installedManifest, runsReleaseBelow, sdk1FrameworkLoadsIn } from './releases.js';

/** Whether the migration has to raise the package's `agents`, to a release whose version of the SDK is known. */
export function needsNewerAgents(project: Project, pkg: Package): boolean {
  const servesOnIt = sdk1FrameworkLoadsIn(project, pkg).some(({ framework }) => framework.name === AGENTS);
  return servesOnIt && runsReleaseBelow(project, pkg, AGENTS, WORKER_HANDLER.knownPin.from);
}

/** The other two load `agents` in their turn. */
export const isOfAgents = (specifier: string): boolean =>
  /^(agents|hono-agents|@cloudflare\/ai-chat)(\/|$)/.test(specifier);

export function isLoaded({ files }: Package, name: string): boolean {
  const isOfPackage = (specifier: string): boolean => `${specifier}/`.startsWith(`${name}/`);
  return files.some((file) => specifiersIn(file).some(name === AGENTS ? isOfAgents : isOfPackage));
}

/** It binds the package only if some file loads `agents`. */
export function exactSdkOf(project: Project, pkg: Package): ReturnType<typeof agentsPinOf> {
  const pin = agentsPinOf(project, pkg);
  return pin && isLoaded(pkg, AGENTS) ? pin : undefined;
}

/** `version` is undefined where the release of `agents` is neither in the catalog nor installed. */
export function agentsPinOf(project: Project, pkg: Package): { version: string | undefined } | undefined {
  const { pinsSdkFrom, knownPin } = WORKER_HANDLER;
  if (project.declaredRange(pkg, AGENTS) === undefined) return undefined;
  const isBelow = (release: Release): boolean => runsReleaseBelow(project, pkg, AGENTS, release);
  if (needsNewerAgents(project, pkg) || (isBelow(knownPin.until) && !isBelow(knownPin.from))) return knownPin;
  return isBelow(pinsSdkFrom) ? undefined : { version: installedManifest(pkg, AGENTS)?.peerDependencies?.[SERVER] };
}

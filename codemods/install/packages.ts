// Runs the project's own package manager. No install script runs, neither the project's nor a dependency's.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SDK_1 } from '../../analysis/catalog/sdk-exports.js';
import type { Package, Project } from '../../analysis/project/project.js';
import { installedVersion } from '../../analysis/project/versions.js';
import { groupBy } from '../../analysis/syntax/source-file.js';
import { recordingWrites } from '../disk/index.js';
import { MANAGER_BY_FILE, managerOf } from '../manifest/install.js';
import { runProgram } from './program.js';

/** A folder in which one install serves some packages: a workspace's root, or a package that stands alone. */
export interface InstallSite {
  dir: string;
  manager: string;
  packages: Package[];
}

export interface InstallFailure {
  dir: string;
  command: string;
  /** What the package manager printed, or `undefined` if it is not on this machine. */
  output: string | undefined;
}

const ARGUMENTS: Record<string, string[]> = {
  npm: ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'],
  pnpm: ['--ignore-scripts', '--no-frozen-lockfile'],
  yarn: ['--ignore-scripts', '--non-interactive'],
  bun: ['--ignore-scripts'],
};
const YARN_2_ARGUMENTS = ['--mode=skip-build'];

const ENVIRONMENT = {
  // With `production`, the install would remove the development dependencies, TypeScript among them.
  NODE_ENV: undefined,
  YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
  COREPACK_ENABLE_AUTO_PIN: '0',
};

const WRITTEN_BY_INSTALL = [...Object.keys(MANAGER_BY_FILE), 'package.json', '.pnp.cjs', '.pnp.loader.mjs'];

/** A nested package that nobody installs, such as a template, is left out unless a PATH names it. */
export function installSitesOf(project: Project, packages: Package[]): InstallSite[] {
  const sites = groupBy(packages, ({ dir }) => project.layout.workspaceOf(dir)?.dir ?? dir).map(([dir, members]) => {
    return { dir, manager: managerOf(project, dir), packages: members };
  });
  const isInUse = ({ dir }: InstallSite): boolean =>
    dir === project.root ||
    project.targets.some((target) => project.layout.nearestPackage(target)?.dir === dir) ||
    ['node_modules', ...Object.keys(MANAGER_BY_FILE)].some((name) => existsSync(join(dir, name)));
  return sites.some(isInUse) ? sites.filter(isInUse) : sites;
}

export function isInstalledAt({ packages }: InstallSite): boolean {
  return packages.every(({ dir, manifest }) =>
    Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).every((name) => installedVersion(dir, name)),
  );
}

export function hasSdk1Installed({ packages }: InstallSite): boolean {
  return packages.some(({ dir }) => installedVersion(dir, SDK_1));
}

/** What it does to lockfiles and manifests goes into the undo data, whether or not it succeeds. */
export async function installPackages(project: Project, site: InstallSite): Promise<InstallFailure | undefined> {
  const { dir, manager } = site;
  const command = [manager, 'install', ...(await argumentsFor(site))];
  const written = [
    ...WRITTEN_BY_INSTALL.map((name) => join(dir, name)),
    ...(project.layout.workspaceOf(dir)?.members ?? []).map((member) => join(member, 'package.json')),
  ];
  const result = await recordingWrites(project.root, written, () => runProgram(command, dir, ENVIRONMENT));
  if (result.succeeded) return undefined;
  return { dir, command: command.join(' '), output: result.isMissing ? undefined : result.output };
}

async function argumentsFor({ dir, manager }: InstallSite): Promise<string[]> {
  const version = manager === 'yarn' ? (await runProgram(['yarn', '--version'], dir, ENVIRONMENT)).output : '';
  return /^([2-9]|\d\d)\.\d/m.test(version) ? YARN_2_ARGUMENTS : ARGUMENTS[manager]!;
}

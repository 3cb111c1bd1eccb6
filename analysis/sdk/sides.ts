import { derive, type Facts } from '../flow/facts.js';
import { writtenRange } from '../project/manifest.js';
import type { Package } from '../project/project.js';
import { ASIDE } from '../project/runtime-home.js';
import type { SourceFile } from '../syntax/source-file.js';
import { migratedLoadsIn, oldAppsLoadsIn } from './frameworks/releases.js';
import { computedLoadsIn, sdk1LoadsIn } from './loads.js';
import { CLIENT, SDK_1, SERVER } from '../catalog/sdk-exports.js';

const OF_SERVER = /['"]@modelcontextprotocol\/(sdk\/(dist\/\w+\/)?server(?!\/auth\/types)|server)\b/;
const OF_CLIENT = /['"]@modelcontextprotocol\/(sdk\/(dist\/\w+\/)?)?client\b/;

function sideOf(files: SourceFile[]): string | undefined {
  if (files.some(({ text }) => OF_SERVER.test(text))) return SERVER;
  return files.some(({ text }) => OF_CLIENT.test(text)) ? CLIENT : undefined;
}

const packageSides = derive((): Map<Package, string> => new Map());

/** The SDK 2 package from which a file takes what the server and the client package both export. */
export function sdkPackageFor(facts: Facts, file: SourceFile): string {
  const pkg = facts.project.packageOf(file);
  const sides = packageSides(facts);
  if (!sides.has(pkg)) {
    // A client with an example server must not load the server's package for its errors.
    const own = pkg.files.filter(({ isTest, name }) => !isTest && !ASIDE.test(name));
    sides.set(pkg, sideOf(own) ?? sideOf(pkg.files) ?? SERVER);
  }
  return sideOf([file]) ?? sides.get(pkg)!;
}

/** Whether the file's code is written for SDK 1. A package that imports no SDK gets its objects from the others. */
export function isOnSdk1(facts: Facts, file: SourceFile): boolean {
  return packagesForSdk1(facts).has(facts.project.packageOf(file));
}

const packagesForSdk1 = derive((facts): Set<Package> => {
  const importers = packagesOnSdk1(facts);
  const namesSdk2 = ({ text }: SourceFile): boolean => /['"]@modelcontextprotocol\/(server|client)['"/]/.test(text);
  const isBorrower = ({ files }: Package): boolean => importers.size > 0 && !files.some(namesSdk2);
  return new Set(facts.project.packages.filter((pkg) => importers.has(pkg) || isBorrower(pkg)));
});

/** The packages that load SDK 1. A mention in a string or in plain comments is no load. */
export const packagesOnSdk1 = derive((facts): Set<Package> => {
  const inJsDoc = new RegExp(`(@import[^'"]*|@\\w+ +\\{.*import\\()['"]${SDK_1}/`);
  const loadsSdk1 = (file: SourceFile, pkg: Package): boolean => {
    if (!file.text.includes(SDK_1)) return false;
    if (file.problem || sdk1LoadsIn(file).length || computedLoadsIn(file).length) return true;
    return !!writtenRange(pkg.manifest, SDK_1) && file.comments.some(({ value }) => inJsDoc.test(value));
  };
  const { project } = facts;
  const loadsItThroughAnother = (pkg: Package): boolean =>
    migratedLoadsIn(project, pkg).length > 0 || oldAppsLoadsIn(project, pkg).length > 0;
  return new Set(
    project.packages.filter((pkg) => pkg.files.some((file) => loadsSdk1(file, pkg)) || loadsItThroughAnother(pkg)),
  );
});

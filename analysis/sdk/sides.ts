import { derive, type Facts } from '../facts.js';
import type { Package } from '../project/project.js';
import type { SourceFile } from '../source-file.js';
import { CLIENT, SDK_1, SERVER } from './symbols.js';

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
  if (!sides.has(pkg)) sides.set(pkg, sideOf(pkg.files.filter(({ isTest }) => !isTest)) ?? sideOf(pkg.files) ?? SERVER);
  return sideOf([file]) ?? sides.get(pkg)!;
}

/** Whether the file's package is written for SDK 1, in whole or in part. */
export function isOnSdk1(facts: Facts, file: SourceFile): boolean {
  return packagesOnSdk1(facts).has(facts.project.packageOf(file));
}

export const packagesOnSdk1 = derive((facts): Set<Package> => {
  const loadsSdk1 = new RegExp(`(from|import|[rR]equire|[mM]ock(Module)?)\\s*\\(?\\s*['"\`]${SDK_1}[/'"\`]`);
  return new Set(facts.project.packages.filter(({ files }) => files.some(({ text }) => loadsSdk1.test(text))));
});

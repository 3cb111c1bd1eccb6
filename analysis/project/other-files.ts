// Files that hold code although their names are not those of source files.
import { accessSync, constants } from 'node:fs';
import { SOURCE_EXTENSION } from './paths.js';
import { importsSdk, readSource } from './read-source.js';

/** Their scripts share names with their markup, which is not read, so they are never edited. */
export const COMPONENT_EXTENSION = /\.(vue|svelte|astro|html)$/;

const SCRIPTS = /<script\b[^>]*>[^]*?<\/script>|^\uFEFF?\s*---[^]*?\n---/gi;
const NODE_SHEBANG = /^\uFEFF?#!.*\b(node|bun|deno|tsx|ts-node|zx)\b/;

export function mayHoldCode(name: string): boolean {
  return SOURCE_EXTENSION.test(name) || COMPONENT_EXTENSION.test(name) || !name.includes('.');
}

/** Whether it is a component or an extensionless script that imports the SDK. */
export function isOtherSdkFile(path: string): boolean {
  const isComponent = COMPONENT_EXTENSION.test(path);
  if (!isReadable(path)) return false;
  if (!isComponent && !NODE_SHEBANG.test(readSource(path, 200).text)) return false;
  const { text } = readSource(path);
  return importsSdk(isComponent ? (text.match(SCRIPTS) ?? []).join('\n') : text);
}

/** A private key or a database's file is no reason to stop. */
function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

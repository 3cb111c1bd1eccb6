#!/usr/bin/env node
// What `npx mcp-migrate` starts. The command itself is `cli.ts`, bundled beside this file.
import { fileURLToPath } from 'node:url';
import { runWithCodeCache } from './code-cache.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// Whoever can write to this folder can change the command's code as well, so the cache adds no way in.
runWithCodeCache(here('command.cjs'), here('../node_modules/.cache/mcp-migrate'));

// Compiling the command would be half of a small run, and Node 20 has no compile cache of its own.
import type * as Fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as V8 from 'node:v8';
import { Script } from 'node:vm';

// An `import` of this module would load all of its lazy parts, such as streams.
const fs: typeof Fs = createRequire(import.meta.url)('node:fs');

/** Runs a CommonJS file, from the bytecode that an earlier run has left in `folder` if there is any. */
export function runWithCodeCache(filename: string, folder: string): void {
  const source = fs.readFileSync(filename);
  const code = `(function (require, __filename) {${source.toString()}\n})`;
  const cacheFile = join(folder, `${process.version}-${process.platform}-${process.arch}`);
  const compile = (cachedData?: Buffer): Script => new Script(code, { filename, cachedData });

  const fromCache = (): Script | undefined => {
    const bytes = fs.readFileSync(cacheFile);
    // V8 checks its own version and flags, but of the source only the length. So the file ends with a copy of it.
    if (!bytes.subarray(-source.length).equals(source)) return undefined;
    const script = compile(bytes.subarray(0, -source.length));
    return script.cachedDataRejected ? undefined : script;
  };
  const intoCache = (): Script => {
    fs.mkdirSync(folder, { recursive: true, mode: 0o755 });
    fs.accessSync(folder, fs.constants.W_OK);
    const script = withEveryFunction(compile);
    writeWhole(cacheFile, Buffer.concat([script.createCachedData(), source]));
    return script;
  };

  const cached = process.env.NODE_DISABLE_COMPILE_CACHE ? undefined : (attempt(fromCache) ?? attempt(intoCache));
  (cached ?? compile()).runInThisContext()(createRequire(filename), filename);
}

/** The cache may be missing, and its folder read-only or full. The command then runs without it. */
function attempt(step: () => Script | undefined): Script | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/** V8 compiles a function at its first call, which would make the cache depend on what the first run happened to do. */
function withEveryFunction(compile: () => Script): Script {
  const v8: typeof V8 = createRequire(import.meta.url)('node:v8');
  // V8 would otherwise answer with what it compiled when it rejected the old cache.
  v8.setFlagsFromString('--no-lazy --no-compilation-cache');
  try {
    return compile();
  } finally {
    v8.setFlagsFromString('--lazy --compilation-cache');
  }
}

/** Another run, or one after a crash, sees all of the file or none of it. */
function writeWhole(path: string, bytes: Buffer): void {
  // Containers that share a folder may share a process id too.
  const draft = `${path}.${Math.random().toString(36).slice(2)}`;
  try {
    fs.writeFileSync(draft, bytes, { flag: 'wx', mode: 0o644, flush: true });
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** A short run would only flicker. */
const QUIET_MS = 300;

/** One line on stderr that says what a long run is doing, on a terminal only. */
export function showProgress(stream: NodeJS.WriteStream = process.stderr): {
  show(stage: string): void;
  clear(): void;
} {
  let isShown = false;
  const clear = (): void => {
    if (isShown) stream.write('\r\x1b[K');
    isShown = false;
  };
  const show = (stage: string): void => {
    if (!stream.isTTY || process.env.TERM === 'dumb' || performance.now() < QUIET_MS) return;
    clear();
    stream.write(`${stage}…`);
    isShown = true;
  };
  return { show, clear };
}

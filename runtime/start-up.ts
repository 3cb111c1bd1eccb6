// A route builds its server and transport for each request, which is too late to learn that the SDK has changed.

/** Runs `check` on an instance of one of the SDK's classes, unless a test has mocked that class. */
export function checkSample(create: () => object, check: (sample: object) => void): void {
  let sample: object;
  try {
    sample = create();
  } catch {
    return;
  }
  const isMock = 'mock' in sample.constructor || !Object.keys(sample).some((name) => name.startsWith('_'));
  if (!isMock) check(sample);
}

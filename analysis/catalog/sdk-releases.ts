// When SDK 1 began to do what SDK 2 does. A project that is locked to an earlier release meets the change as it moves.

export const FIRST_RELEASE_WITH = {
  /** An unknown tool is a result with `isError`. SDK 2 went back to an error. */
  unknownToolAsResult: '1.21.0',
  /** A registered tool's `callback` is named `handler`. */
  handlerField: '1.24.0',
  checkedToolResults: '1.24.0',
  abortOnClose: '1.26.0',
  oneTransportAtATime: '1.26.0',
  stdioSizeCap: '1.30.0',
  strictContentType: '1.30.0',
  httpSizeCaps: '1.30.1',
  sameOriginRedirects: '1.32.0',
  /** `McpServer` answers for each capability that it is given, with nothing registered. */
  eagerHandlers: '1.32.2',
};

/** The release that a migrated project gets, and that the runtime is written for. */
export const SDK_2_RELEASE = '2.6.0';

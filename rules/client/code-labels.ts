import type { MeaningName } from '../../analysis/error-codes/meanings.js';

/** What each error code stands for, to go into a sentence. */
export const CODE_LABELS: Record<MeaningName, string> = {
  HeaderMismatch: 'a header mismatch',
  MissingRequiredClientCapability: 'a missing client capability',
  UnsupportedProtocolVersion: 'an unsupported protocol version',
  RequestTimeout: "SDK 1's request timeout",
  ConnectionClosed: "SDK 1's closed connection",
  ResourceNotFound: 'a resource that was not found',
};

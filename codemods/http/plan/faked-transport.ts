// A test that fakes the HTTP transport watches how the route uses it, so the route has to go on using it.
import type { Route } from '../../../analysis/http/route.js';
import { loadsIn } from '../../../analysis/sdk/loads.js';
import type { SourceFile } from '../../../analysis/syntax/source-file.js';

/** The transport's own module in SDK 1, and in SDK 2 for a package that has moved already. */
const TRANSPORT_MODULE = /^@modelcontextprotocol\/(sdk\/server\/\w*[sS]treamableHttp|node$)/;
/** A spy on its prototype, or its entry in the factory of a mock. */
const REPLACED = /StreamableHTTPServerTransport(\.prototype\b|: *(vi|jest|class|function)\b)/;

export function isTransportFaked({ facts: { project }, entry }: Route): boolean {
  return project.packageOf(entry.site.file).files.some((file) => file.isTest && fakesTransport(file));
}

function fakesTransport(file: SourceFile): boolean {
  if (!file.text.includes('@modelcontextprotocol/') || file.problem) return false;
  const loads = loadsIn(file, (specifier) => TRANSPORT_MODULE.test(specifier));
  return REPLACED.test(file.text) || loads.some(({ form }) => form === 'mock');
}

// The packages that make and serve the MCP server themselves.

/** Matches the specifier of an import. */
export const FRAMEWORK =
  /^(fastmcp|litemcp|mcp-handler|@vercel\/mcp-adapter|mcp-framework|xmcp|@rekog\/mcp-nest|agents\/mcp|mcp-use\/server)(\/|$)/;

/** A file without one of these words imports no framework, and need not be parsed. */
export const FRAMEWORK_WORD = /fastmcp|litemcp|mcp-handler|mcp-adapter|mcp-framework|xmcp|mcp-nest|agents\/mcp|mcp-use/;

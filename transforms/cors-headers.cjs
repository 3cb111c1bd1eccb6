// Adds the headers of 2026-07-28 to CORS lists.
module.exports = require('./load.cjs')('corsHeaders');

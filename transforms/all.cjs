// The whole migration, as the CLI makes it.
module.exports = require('./load.cjs')('all');

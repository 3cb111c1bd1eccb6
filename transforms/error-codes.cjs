// Renumbers the error codes whose meaning moved.
module.exports = require('./load.cjs')('errorCodes');

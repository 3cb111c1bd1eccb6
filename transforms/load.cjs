// Not a transform: it makes one out of an export of dist/jscodeshift.js.
const BABEL_HOOK = /[\\/]@babel[\\/]register[\\/]/;

// jscodeshift has Babel compile all that a transform loads, which for our dependencies takes seconds and is not needed.
Object.values(require.cache)
  .find(({ id, exports }) => BABEL_HOOK.test(id) && exports.revert)
  ?.exports.revert();

/** Loading waits for the first file, since jscodeshift counts an error there and passes over one at start-up. */
module.exports = (name) => async (file, api, options) => {
  const transforms = await import('../dist/jscodeshift.js');
  return transforms[name](file, api, options);
};

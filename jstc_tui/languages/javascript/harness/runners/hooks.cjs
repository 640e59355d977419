'use strict';
// Tests and their hooks as plain functions to await.

/** One with a parameter to spare ends when it calls that. */
function awaitable(fn, context, ...args) {
  if (fn.length <= args.length) return () => fn.apply(context, args);
  return () => new Promise((resolve, reject) => fn.call(context, ...args, (error) => (error ? reject(error) : resolve())));
}

/** The hooks around a test in `suite`. `hooksOf(suite, kind)` gives one suite's own, and `outerOf` the one around it. */
function hooksAround(suite, hooksOf, outerOf = (inner) => inner.parent) {
  if (!suite) return { before: [], after: [] };
  const { before, after } = hooksAround(outerOf(suite), hooksOf, outerOf);
  return { before: [...before, ...hooksOf(suite, 'beforeEach')], after: [...hooksOf(suite, 'afterEach'), ...after] };
}

module.exports = { awaitable, hooksAround };

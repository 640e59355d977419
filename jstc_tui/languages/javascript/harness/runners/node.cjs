'use strict';
// node:test has no settings, so it hosts nothing. Its tests are only tried against mutants.
const { createHook } = require('node:async_hooks');
const { awaitable, hooksAround } = require('./hooks.cjs');
const { withMutants } = require('./mutants.cjs');

/** A suite's hooks include those that it inherits. */
const hooksOf = (test, context) =>
  hooksAround(test.parent, (suite, kind) => suite.hooks[kind].map(({ fn }) => awaitable(fn, context, context)), () => null);

// Each test is an asynchronous resource, which is the one way to meet them all, however they were declared.
createHook({
  init(_id, type, _trigger, test) {
    if (type !== 'Test' || test.constructor.name !== 'Test') return;
    let own;
    const tried = (context) => withMutants(awaitable(own, context, context), hooksOf(test, context))();
    Object.defineProperty(test, 'fn', {
      get: () => (test.parent ? tried : own),
      set(fn) {
        own = fn;
      },
    });
  },
}).enable();

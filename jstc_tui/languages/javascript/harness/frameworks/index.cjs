'use strict';
// The drivers whose methods are the project's entry points. domain/entries.py says what a call of one looks like.
//
// A driver's `call(path, values, named, step, execution)` fills the step in: its `ending` is part of its result, and
// `observed()` lists [path or subject, value] for the snapshot. The driver itself may have `observed()` too.
const host = require('../host.cjs');
const loader = require(host.runner ? '../hosted-loader.cjs' : '../loader.cjs');
const { world } = require('../world.cjs');
const { HttpClient } = require('./express.cjs');
const { cleanUp, Component, Hook, onScreen } = require('./react.cjs');

const DRIVERS = { http_client: HttpClient, component: Component, hook: Hook };
const FIXTURES = {
  on_screen: onScreen,
  ...Object.fromEntries(Object.entries(DRIVERS).map(([kind, Driver]) => [kind, (...args) => new Driver(loader, ...args)])),
};

const isDriver = (value) => Object.values(DRIVERS).some((Driver) => value instanceof Driver);

async function drive(driver, { callee, keywords }, args, step, execution) {
  const values = args.slice(0, args.length - keywords.length);
  const named = Object.fromEntries(keywords.map((name, at) => [name, args[values.length + at]]));
  const wasQuiet = !world.uses.has('output');
  try {
    await driver.call(callee.path, values, named, step, execution);
  } finally {
    if (wasQuiet) world.uses.delete('output'); // an application's log is not what a test of it is about
  }
}

module.exports = { cleanUp, drive, FIXTURES, isDriver };

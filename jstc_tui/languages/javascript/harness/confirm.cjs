'use strict';
// Preloaded into the real test runner. Files rendered for confirming pass each test and hook through `watch`, which
// appends to $JSTC_LOG what happened, and to which tests: also after they have ended, and under any runner.
const { AsyncLocalStorage, createHook } = require('node:async_hooks');
const { appendFileSync } = require('node:fs');
const os = require('node:os');
const guard = require('./guard.cjs');

const { JSTC_CLOCK_SHIFT, JSTC_FOLDER, JSTC_HITS, JSTC_LOG, JSTC_RUNNER_CACHE, JSTC_TIMEOUT } = process.env;
const MAX_TIMEOUTS = 2;
const GRACE_MS = 250; // how long a file waits for what its tests left running
// Taken now, because the tests may replace them.
const { clearTimeout, setTimeout } = globalThis;
const { stringify } = JSON;
const now = performance.now.bind(performance);

const owners = new AsyncLocalStorage(); // the ids of the tests that started the running code
const handles = new Map();
const shifted = new WeakSet();
let lastGuarded;
let lastStarted = [];
let entered = false;
let timeouts = 0;

function log(event, ids = [], detail = '') {
  guard.unguarded(() => appendFileSync(JSTC_LOG, `${stringify([event, ids, detail])}\n`));
}

function summary(error) {
  try {
    const text = typeof error?.message === 'string' ? `${error.name}: ${error.message}` : `threw ${String(error)}`;
    return text.replace(/\s+/g, ' ').slice(0, 300);
  } catch {
    return 'threw a value that cannot be shown';
  }
}

// The guard asks this before each call that it checks. The runner's own work has no owner, and is let through.
// So are saved tests while they are measured: they are the team's, and may do what they like in the sandbox.
const watchdog = guard.install({
  writable() {
    const ids = owners.getStore();
    if (!ids || JSTC_HITS) return null;
    if (ids !== lastGuarded) logViolations();
    lastGuarded = ids;
    return [JSTC_RUNNER_CACHE];
  },
});

function logViolations() {
  for (const sentence of watchdog.drain()) log('unsafe', lastGuarded, `it ${sentence}`);
}

function logLateError(error) {
  log('late', owners.getStore() ?? lastStarted, `it causes an uncaught ${summary(error)}`);
}

process.on('uncaughtExceptionMonitor', logLateError);
process.on('exit', logViolations);

createHook({
  init(id, type, _trigger, resource) {
    if (/^(Timeout|\w*(TCP|UDP|PIPE|EVENT)\w*WRAP|STATWATCHER)$/.test(type) && owners.getStore()) handles.set(id, resource);
  },
  destroy: (id) => handles.delete(id),
}).enable();

function shiftClock(realm) {
  const shift = Number(JSTC_CLOCK_SHIFT);
  if (!shift || shifted.has(realm)) return;
  shifted.add(realm);
  const RealDate = realm.Date;
  const realNow = RealDate.now;
  RealDate.now = () => realNow() + shift;
  realm.Date = new Proxy(RealDate, {
    construct: (real, args, target) => Reflect.construct(real, args.length > 0 ? args : [realNow() + shift], target),
  });
  RealDate.prototype.constructor = realm.Date;
}

async function run(ids, body) {
  // Some runners remove the listeners that they find.
  process.off('unhandledRejection', logLateError).on('unhandledRejection', logLateError);
  lastStarted = ids;
  const started = now();
  let timer;
  const timeout = new Promise((_resolve, reject) => {
    timer = setTimeout(() => {
      timeouts += 1;
      reject(new Error('it does not finish in time'));
    }, Number(JSTC_TIMEOUT));
  });
  log('started', ids);
  try {
    await Promise.race([owners.run(ids, body), timeout]);
    return now() - started;
  } catch (error) {
    log('failed', ids, summary(error));
    throw error;
  } finally {
    clearTimeout(timer);
    logViolations();
    log('ended', ids);
    // A test that breaks shared state can make all later ones wait in vain. Another run will deal with them.
    if (timeouts >= MAX_TIMEOUTS) process.reallyExit(1);
  }
}

/** The body, with what the runner gave it. One that `callsBack` ends when it calls its last argument. */
function bound(body, callsBack, context, args) {
  if (!callsBack) return () => body.apply(context, args);
  return () => new Promise((resolve, reject) => body.call(context, ...args, (error) => (error ? reject(error) : resolve())));
}

const watch = {
  hook: (ids, body, callsBack) =>
    async function (...args) {
      await run(ids, bound(body, callsBack, this, args));
    },
  test: (ids, body, callsBack) =>
    async function (...args) {
      log('passed', ids, await run(ids, bound(body, callsBack, this, args)));
    },
  loaded: (file) => log('loaded', [], file),
  /** The last test of each file. */
  async settle() {
    const running = () => [...handles.values()].some((handle) => handle.hasRef?.());
    const deadline = now() + GRACE_MS;
    do await new Promise((resolve) => setTimeout(resolve, 2));
    while (running() && now() < deadline);
    if (running()) log('lingers');
    handles.clear();
    logViolations();
  },
};

shiftClock(globalThis);

// Jest gives each file its own globals, but shares Node's own modules with it.
os.jstcWatch = (realm) => {
  shiftClock(realm);
  if (JSTC_FOLDER && !entered) process.chdir(JSTC_FOLDER);
  entered = true;
  return watch;
};

'use strict';
// After a test has passed, runs it again for each mutant of the plan that it reached, there and then.
// suite/kills.py reads what is appended to $JSTC_LOG.
const { appendFileSync } = require('node:fs');
const { clearTimeout, setTimeout } = require('node:timers');
const { begin, state } = require('../probes.cjs');
const { plan } = require('./plan.cjs');

const NO_TIMEOUT = 2 ** 31 - 1;
const USUAL_TIMEOUT_MS = 10_000;
const SLOW_MS = 1000; // too slow to repeat
const MOST_TRIES = 40; // of one mutant
const UNCAUGHT = ['uncaughtException', 'unhandledRejection'];
const { JSTC_LOG } = process.env;
const { stringify } = JSON;
const now = performance.now.bind(performance);

const tries = new Map(plan.mutants.map((mutant) => [mutant, 0])); // of those that are still alive
let isBusy = false;

const log = (event, mutants) => appendFileSync(JSTC_LOG, `${stringify([event, mutants])}\n`);
const reached = () => state.infected.filter((mutant) => tries.has(mutant));

/** What runs outside any test, as a module's top level does, cannot be run again with a mutant on. */
function noteUntried(mutants = reached()) {
  if (mutants.length > 0) log('untried', mutants);
  begin(Infinity);
}

function within(milliseconds, action) {
  let timer;
  const ending = new Promise((resolve, reject) => {
    timer = setTimeout(() => reject(new Error('it does not finish in time')), milliseconds);
    action(reject).then(resolve, reject);
  });
  return ending.finally(() => clearTimeout(timer));
}

/** Ends the run before, and makes another up to where the runner would call the `afterEach` hooks. */
async function passes(body, { before, after }, { mutant = -1, steps, milliseconds }) {
  const { exit } = process;
  const listeners = UNCAUGHT.map((event) => [event, process.listeners(event)]);
  const run = async (fail) => {
    for (const event of UNCAUGHT) process.removeAllListeners(event).on(event, fail);
    process.exit = () => {
      throw new Error('it ends the process');
    };
    for (const hook of after) await (async () => hook())().catch(() => {});
    state.mutant = mutant;
    begin(steps);
    for (const step of [...before, body]) await step();
    await new Promise((resolve) => setTimeout(resolve)); // for what it left to fail later
  };
  const hasPassed = await within(milliseconds, run).then(() => !state.exhausted, () => false);
  Object.assign(state, { mutant: -1, limit: Infinity });
  process.exit = exit;
  for (const [event, own] of listeners) own.reduce((emitter, one) => emitter.on(event, one), process.removeAllListeners(event));
  return hasPassed;
}

async function tryAll(body, hooks, milliseconds) {
  const limits = { steps: 20 * state.steps + 20_000, milliseconds: 10 * milliseconds + 300 };
  const first = reached();
  if (first.length === 0) return;
  if (milliseconds > SLOW_MS || !(await passes(body, hooks, limits))) return noteUntried(first);
  const mutants = new Set(reached());
  noteUntried(first.filter((mutant) => !mutants.has(mutant)));
  for (const mutant of plan.mutants.filter((one) => mutants.has(one))) {
    mutants.delete(mutant);
    tries.set(mutant, tries.get(mutant) + 1);
    if (tries.get(mutant) > MOST_TRIES) {
      noteUntried([mutant]);
      continue;
    }
    log('started', [mutant]);
    const isKilled = !(await passes(body, hooks, { ...limits, mutant }));
    log(isKilled ? 'killed' : 'ended', [mutant]);
    if (!isKilled) continue;
    tries.delete(mutant);
    // The mutant may have broken state that outlives the test, and would then seem to kill the others.
    if (!(await passes(body, hooks, limits))) return noteUntried([...mutants]);
  }
}

/** The test's body, followed by its runs with mutants. One inside another, or beside it, only runs once. */
function withMutants(body, hooks, timeout) {
  return async () => {
    if (isBusy) return void (await body());
    isBusy = true;
    noteUntried();
    const started = now();
    try {
      await within(Math.max(timeout || 0, USUAL_TIMEOUT_MS), async () => body());
      await tryAll(body, hooks, now() - started);
      log('passed', []);
    } finally {
      isBusy = false;
      begin(Infinity);
    }
  };
}

process.on('exit', () => noteUntried());

module.exports = { NO_TIMEOUT, withMutants };

'use strict';
// Runs the `beforeEach` and `afterEach` hooks of the project's set-up. They are the team's, and run for any test. So
// what they touch counts against a case only if they do not touch it without one.
const { isInput, putBack, take, watch } = require('./contacts.cjs');
const { errorText } = require('./errors.cjs');
const host = require('./host.cjs');
const { settle, spareOpen } = require('./world.cjs');

const usual = new Set();

/** Resolves with the reason to halt, if there is one. */
async function runHooks(hooks) {
  if (hooks.length === 0) return undefined;
  const earlier = take();
  let problem = 'never ends';
  let hasEnded = false;
  const runAll = async () => {
    for (const hook of hooks) await hook();
    return '';
  };
  watch.trusting = true;
  runAll()
    .catch((error) => `fails: ${errorText(error)}`)
    .then((ending) => ([problem, hasEnded] = [ending, true]));
  await settle(() => hasEnded);
  watch.trusting = false;
  putBack([...earlier, ...take().filter((contact) => !isInput(contact[0]) && !usual.has(String(contact)))]);
  spareOpen();
  return problem ? { status: 'accident', error: `a hook of the project's set-up ${problem}` } : undefined;
}

/** The runner has run the first hooks already, for the test that hosts this worker. */
async function learnHooks() {
  for (const hooks of [host.hooks.after, host.hooks.before, host.hooks.after]) await runHooks(hooks);
  for (const contact of take()) usual.add(String(contact));
}

module.exports = { learnHooks, runHooks };

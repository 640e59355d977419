'use strict';
// The record of what running code touched or tried. domain/safety.py defines a contact, and judges them.

const MAX_CONTACTS = 400;
const contacts = new Map();

/**
 * `loading` says whose module is being evaluated. While `suspended`, nothing is checked or recorded.
 * While `trusting`, the project's own set-up runs: what would be refused is only recorded.
 * `onContact` is told of each as it is made, and `onOwn` of each look at a path of the test's. Folders seem larger by `folderBytes`.
 */
const watch = { loading: '', suspended: 0, trusting: false, onContact: undefined, onOwn: undefined, folderBytes: 0 };
// The parts of Jest and Vitest that load modules, some of whose work is asynchronous and so cannot be exempt.
const RUNNER = /\/node_modules\/(jest-runtime|vitest|vite-node|vite|@vitest\/\w+)\/(build|dist)\//;
const isRunner = (file) => RUNNER.test(file);

/** Runs `action` with no checks. Only its synchronous part is exempt. */
function unguarded(action) {
  watch.suspended += 1;
  try {
    return action();
  } finally {
    watch.suspended -= 1;
  }
}

/** Whether it is one of the acts that are let through. */
const isInput = (act) => /^(probes|lists|reads|asks for)$/.test(act);

function note(act, subject, place = '', found = null) {
  const key = `${act} ${subject} ${watch.loading}`;
  watch.onContact?.([act, subject, place, found, watch.loading]);
  // Loading may read much, and must not crowd out what the test does.
  const room = watch.loading && /^(probes|reads|asks)/.test(act) ? MAX_CONTACTS / 2 : MAX_CONTACTS;
  if (contacts.size < room && !contacts.has(key)) contacts.set(key, [act, subject, place, found, watch.loading]);
}

function refuse(act, subject, place) {
  note(act, subject, place);
  if (watch.trusting) return;
  throw Object.assign(new Error(`Refused: the test ${act} ${subject}`), { code: 'ERR_JSTC_REFUSED' });
}

function take() {
  const taken = [...contacts.values()];
  contacts.clear();
  return taken;
}

function putBack(taken) {
  for (const one of taken) contacts.set(`${one[0]} ${one[1]} ${one[4]}`, one);
}

/** The file of the nearest script that led to the running call of `callee`. Empty for evaluated text. */
function callerOf(callee, depth = 3, counts = () => true) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  const isScript = (frame) => (frame.getFileName() ? counts(frame.getFileName()) : frame.isEval());
  const nearest = (_, frames) => frames.find(isScript)?.getFileName();
  Object.assign(Error, { prepareStackTrace: nearest, stackTraceLimit: depth });
  Error.captureStackTrace(holder, callee);
  const file = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return file ?? '';
}

module.exports = { callerOf, isInput, isRunner, note, putBack, refuse, take, unguarded, watch };

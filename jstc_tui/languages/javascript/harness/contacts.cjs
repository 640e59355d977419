'use strict';
// The record of what running code touched or tried. domain/safety.py defines a contact, and judges them.

const MAX_CONTACTS = 400;
const contacts = new Map();

/** `loading` says whose module is being evaluated. While `suspended`, nothing is checked or recorded. */
const watch = { loading: '', suspended: 0 };

/** Runs `action` with no checks. Only its synchronous part is exempt. */
function unguarded(action) {
  watch.suspended += 1;
  try {
    return action();
  } finally {
    watch.suspended -= 1;
  }
}

function note(act, subject, place = '', found = null) {
  const key = `${act} ${subject} ${watch.loading}`;
  // Loading may read much, and must not crowd out what the test does.
  const room = watch.loading && /^(probes|reads|asks)/.test(act) ? MAX_CONTACTS / 2 : MAX_CONTACTS;
  if (contacts.size < room && !contacts.has(key)) contacts.set(key, [act, subject, place, found, watch.loading]);
}

function refuse(act, subject, place) {
  note(act, subject, place);
  throw Object.assign(new Error(`Refused: the test ${act} ${subject}`), { code: 'ERR_JSTC_REFUSED' });
}

function take() {
  const taken = [...contacts.values()];
  contacts.clear();
  return taken;
}

/** The file of the nearest script that led to the running call of `callee`. Empty for evaluated text. */
function callerOf(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  const nearest = (_, frames) => frames.find((frame) => frame.getFileName() || frame.isEval())?.getFileName();
  Object.assign(Error, { prepareStackTrace: nearest, stackTraceLimit: 3 });
  Error.captureStackTrace(holder, callee);
  const file = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return file ?? '';
}

module.exports = { callerOf, note, refuse, take, unguarded, watch };

'use strict';
// What a run tells of why it got no further: where it ended, and the comparisons that have gone only one way.
const { readFileSync } = require('node:fs');
const path = require('node:path');
const { unguarded } = require('./contacts.cjs');
const { isError } = require('./errors.cjs');
const { state } = require('./probes.cjs');
const { fileOfGoal, manifest } = require('./sources.cjs');

const FRAME = /(?:\(|at (?:async )?)(?:file:\/\/)?(\/.+?):(\d+):\d+/g;
const MAX_KNOWN = 2000;
const { stringify } = JSON;
const sources = new Map();
const known = new Map(); // a runner's source maps make a stack slow to read

/** Compiling loses the lines of TypeScript and JSX, so there it is the file's latest goal. */
function thrownAt(error) {
  const frames = [...String(unguarded(() => error.stack)).matchAll(FRAME)];
  const [, file, line] = frames.find(([, name]) => name in manifest.files) ?? [];
  if (!file) return undefined;
  if (/\.[cm]?js$/.test(file)) return [path.relative(manifest.root, file), Number(line)];
  return state.hits.findLast((goal) => fileOfGoal(goal) === file);
}

/** A goal, or a file and a line. `errors` may be anything, the likeliest cause first. */
function endOf(errors) {
  const last = state.caughtAfter ?? state.hits.at(-1);
  try {
    const error = errors.find(isError);
    if (!error) return last;
    const key = `${last} ${error.message}`;
    if (known.size > MAX_KNOWN) known.clear();
    if (!known.has(key)) known.set(key, thrownAt(error));
    return known.get(key) ?? last;
  } catch {
    return last; // the project's own getters threw
  }
}

/** The line at which an accident happened, with the one above, where a chain of calls may have begun. */
function sourceAt(end) {
  if (!Array.isArray(end)) return '';
  const [file, line] = end;
  if (!sources.has(file)) sources.set(file, unguarded(() => readFileSync(path.join(manifest.root, file), 'utf8')).split('\n'));
  return sources.get(file).slice(Math.max(0, line - 2), line).join('');
}

function shown(value) {
  if (typeof value === 'string') return stringify(value.slice(0, 60).toWellFormed());
  return Object(value) === value ? `<${typeof value}>` : String(value);
}

const comparisons = () => [...(state.trace?.comparisons.values() ?? [])].map(([id, held, a, b]) => [id, held, shown(a), shown(b)]);

module.exports = { comparisons, endOf, sourceAt };

'use strict';
// What instrumented code calls, as the global __j: it counts goals, switches mutants and notes hints for search.

const MAX_CAUGHT = 8;
const MAX_COMPARISONS = 24;
const MAX_HINTS = 32;
const MAX_TRACES = 400;
const TYPE_NAMES = new Set(['string', 'number', 'boolean', 'function', 'object']);

const ownErrors = new WeakSet();
const redirects = new Map(); // imported functions, to what is called in their place
const imported = new Map(); // libraries, to the members that ES modules import from them
let stamps;
let matched; // comparisons that have found their operands equal
let ways; // of each comparison while probing: 1 once it has held, and 2 once it has not
let run = 0;

const state = {
  hits: [],
  infected: [],
  caught: [],
  caughtAfter: undefined, // the last goal before the first error that was handled
  steps: 0,
  limit: Infinity,
  exhausted: false,
  mutant: -1,
  // Set while probing: the case's scalars, the hints so far, and the member that was last found missing.
  trace: null,
};

function allocate(goalCount) {
  stamps = new Uint32Array(goalCount);
  matched = new Uint8Array(goalCount);
  ways = new Uint8Array(goalCount);
  begin(Infinity);
}

/** Starts a new record, and ends the run with an error after `limit` steps. */
function begin(limit) {
  run += 1;
  Object.assign(state, { hits: [], infected: [], caught: [], caughtAfter: undefined, steps: 0, limit, exhausted: false });
}

function mark(id, list) {
  if (stamps[id] !== run) {
    stamps[id] = run;
    list.push(id);
  }
  if (++state.steps > state.limit) {
    state.exhausted = true;
    throw new Error('too many steps');
  }
}

function hit(id) {
  mark(id, state.hits);
}

function on(id) {
  mark(id, state.infected);
  return id === state.mutant;
}

const isScalar = (value) =>
  value === null ||
  typeof value === 'boolean' ||
  Number.isFinite(value) ||
  (typeof value === 'string' && value.length < 200 && value.isWellFormed());

function isInput({ scalars, texts }, value) {
  if (scalars.has(value)) return true;
  return typeof value === 'string' && value !== '' && isScalar(value) && texts.some((text) => text.includes(value));
}

function addHint(hint) {
  const { hints } = state.trace;
  const key = `${hint.kind} ${hint.place} ${hint.key} ${hint.constants}`;
  if (!hints.has(key) && hints.size < MAX_HINTS * (hint.kind === 'missing' ? 2 : 1)) hints.set(key, hint);
  return hints.get(key);
}

/**
 * `trace` is that of the run that made the value, which a module may have kept for a later one.
 * `isMember`: the key belongs to that value, even if an array or a text has a method of its name.
 * `giver` names the double whose reply is missing.
 */
function noteMissing(trace, hint, isMember = false, giver = '') {
  if (trace === null || trace !== state.trace) return;
  const unsent = { isMember: { value: isMember }, giver: { value: giver } };
  trace.missed = addHint(Object.defineProperties({ kind: 'missing', type: '', constants: [], ...hint }, unsent));
  trace.missedAt = state.steps;
}

const tracing = () => state.trace !== null && ++state.trace.count < MAX_TRACES;

/** The code held `value` against `wanted`. */
function wants(value, wanted) {
  const { trace } = state;
  if (value === wanted || !isScalar(wanted)) return;
  const missing = state.steps - trace.missedAt < 12 ? trace.missed : undefined;
  if (missing && value === undefined) {
    if (missing.constants.length < 8 && !missing.constants.includes(wanted)) missing.constants.push(wanted);
  } else if (missing && value === 'undefined' && TYPE_NAMES.has(wanted)) missing.type = wanted;
  else if (wanted === null && trace.replies.has(value)) addHint({ kind: 'missing', place: trace.replies.get(value), key: '', constants: [null] });
  else if (isInput(trace, value)) addHint({ kind: 'compared', constants: [value, wanted] });
}

/** The code looked for `value` among the keys or items of `table`. A different few are offered on each run. */
function wantsOneOf(value, table) {
  if (table === null || typeof table !== 'object' || state.trace.inputs.has(table)) return;
  if (table === process.env) return; // its keys are this sandbox's, and a saved test would not find them
  if (value !== undefined && !isInput(state.trace, value)) return;
  const isKeyed = table instanceof Map || table instanceof Set;
  const options = Array.isArray(table) ? table : isKeyed ? [...table.keys()] : Object.keys(table);
  for (let n = 0; n < Math.min(4, options.length); n++) wants(value, options[(run * 4 + n) % options.length]);
}

/** Keeps the closest operands of the run, until the comparison has gone both ways. */
function noteComparison(id, held, a, b) {
  const { comparisons } = state.trace;
  const key = 2 * id + held;
  const old = comparisons.get(key);
  const isCloser = () => [a, b, old[2], old[3]].every(Number.isFinite) && Math.abs(a - b) < Math.abs(old[2] - old[3]);
  if (old ? !isCloser() : comparisons.size >= MAX_COMPARISONS) return;
  comparisons.set(key, [id, held, a, b]);
  ways[id] |= held ? 1 : 2;
}

function traceLookUp(receiver, name, [first, second]) {
  const [pattern, text] = receiver instanceof RegExp ? [receiver, first] : [first, receiver];
  if (pattern instanceof RegExp) {
    if (isInput(state.trace, text)) addHint({ kind: 'matched', key: pattern.source, constants: [text] });
  } else if (typeof receiver === 'string') {
    if (typeof first !== 'string' || receiver.includes(first)) return;
    const joint = { startsWith: first + receiver, endsWith: receiver + first }[name];
    wants(receiver, joint ?? [first + receiver, receiver + first + receiver][run % 2]);
  } else if (name === 'hasOwn') wantsOneOf(second, first);
  else wantsOneOf(first, receiver);
}

function invoke(receiver, name, args) {
  const method = receiver[name];
  if (typeof method !== 'function') throw new TypeError(`value.${name} is not a function`);
  return Reflect.apply(method, receiver, args);
}

const OPERATORS = {
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
  '==': (a, b) => a == b, // eslint-disable-line eqeqeq
  '!=': (a, b) => a != b, // eslint-disable-line eqeqeq
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};
// For each method that tidies a text, one that it would change.
const UNTIDY = { trim: (text) => ` ${text} `, toLowerCase: (text) => text.toUpperCase(), toUpperCase: (text) => text.toLowerCase() };
const OPPOSITES = { '+': '-', '-': '+', '*': '/', '/': '*', '%': '*' };

const probes = {
  hit,
  on,
  enter: hit,
  held: undefined,

  /** Mutant `id` negates the comparison; for an ordering, `id + 1` moves its boundary. */
  compare(id, operator, a, b) {
    const result = OPERATORS[operator](a, b);
    if (state.trace !== null && ways[id] !== 3) noteComparison(id, result, a, b);
    if (a === b) {
      matched[id] = 1;
      if ((operator[0] === '<' || operator[0] === '>') && on(id + 1)) return !result;
    } else if (state.trace !== null && (!matched[id] || run % 3 === 0) && tracing()) {
      wants(a, b);
      wants(b, a);
    }
    return on(id) ? !result : result;
  },

  arithmetic: (id, operator, a, b) => OPERATORS[on(id) ? OPPOSITES[operator] : operator](a, b),

  force: (id, forced, value) => (Boolean(value) !== forced && on(id) ? forced : value),

  shortCircuits(id, whenTruthy, value) {
    probes.held = value;
    return (Boolean(value) === whenTruthy) !== on(id);
  },

  droppable(id, receiver, name, ...args) {
    const isIdle = typeof receiver === 'string' && name in UNTIDY && receiver[name]() === receiver;
    if (isIdle && tracing()) wants(receiver, UNTIDY[name](receiver));
    return isIdle || on(id) ? receiver : invoke(receiver, name, args);
  },

  lookUp(receiver, name, ...args) {
    if (tracing()) traceLookUp(receiver, name, args);
    return invoke(receiver, name, args);
  },

  member(table, key) {
    const value = table[key];
    if (typeof key !== 'number' && !Array.isArray(table) && tracing()) wantsOneOf(key, table);
    return value;
  },

  within(key, table) {
    if (tracing()) wantsOneOf(key, table);
    return key in table;
  },

  among(value, cases) {
    if (tracing()) wantsOneOf(value, cases);
    return value;
  },

  caught(error) {
    state.caughtAfter ??= state.hits.at(-1);
    if (state.caught.length < MAX_CAUGHT) state.caught.push(error);
  },

  via: (fn) => (redirects.size > 0 && redirects.get(fn)) || fn,

  /** `wrapped` is `fn` promisified. A mock has no form of its own for that, so it resolves with its first result. */
  promised: (wrapped, fn) =>
    new Proxy(wrapped, {
      apply(_, receiver, args) {
        if (!redirects.has(fn)) return Reflect.apply(wrapped, receiver, args);
        return new Promise((resolve, reject) => {
          const promised = (error, result) => (error ? reject(error) : resolve(result));
          redirects.get(fn)(...args, Object.assign(promised, { isPromised: true }));
        });
      },
    }),

  imports(library, member, value) {
    if (!imported.has(library)) imported.set(library, {});
    Object.assign(imported.get(library), member === '*' ? value : { [member]: value });
  },

  /** Marks an error that the project's authors wrote. */
  own(error) {
    if (Object(error) === error) ownErrors.add(error);
    return error;
  },
};

Object.defineProperty(globalThis, '__j', { value: probes });

const isOwn = (error) => ownErrors.has(error);

module.exports = { addHint, allocate, begin, caught: probes.caught, imported, isOwn, noteMissing, own: probes.own, redirects, state };

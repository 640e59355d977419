'use strict';
// Reports what a run left behind, as domain/snapshot.py defines it.
const { ReadStream, WriteStream } = require('node:fs');
const { types } = require('node:util');
const { shownFieldsOf } = require('./clients.cjs');
const contacts = require('./contacts.cjs');
const { recordsOf } = require('./doubles.cjs');
const { errorKind, isError, isWordedByNode } = require('./errors.cjs');
const { expressionFor } = require('./expressions.cjs');
const { isDriver } = require('./frameworks/index.cjs');
const { entryGoal, isHidden, isObject, isPublic, isSlot } = require('./members.cjs');
const support = require('./support.cjs');

const { TMPDIR, HOME, JSTC_TOOLS } = process.env;
const PROJECT = process.cwd();
const PATHS = [TMPDIR, HOME, JSTC_TOOLS, __dirname, process.execPath, process.version].filter(Boolean);
const NOISE = /127\.0\.0\.1:\d+|\n\s+at .*|\[native code]/.source;
const INSTRUMENTED = /__j\.|recorder\.calls/;
// Where each double and driver keeps what happened to it.
const RECORDS = { spy: ['calls'], writable: ['chunks'], request: ['reply'], watch_events: [], watch_stream: [] };
// Node's streams, emitters and HTTP messages have public fields that say nothing about the code under test.
const PLUMBING = /^(allowHalfOpen|domain|socket|client|outputData|outputSize)$/;
const isConduit = (value) => value instanceof ReadStream || value instanceof WriteStream || '_transform' in value;
const isPlumbing = (value, key) => (isConduit(value) ? key !== 'path' : PLUMBING.test(key));
const ERROR_FIELDS = 3;

const lit = (value) => ({ _: 'Lit', value });
const ref = (name, path = [], awaited = false) => ({ _: 'Ref', name, path, awaited });
const fixture = (kind, ...args) => ({ _: 'Fixture', kind, args });

const ids = new WeakMap();
let lastId = 0;

// The environment, a page's event, a timer, or a file's device and owner.
const describesMachine = (value) =>
  [process, process.env, globalThis].includes(value) ||
  Object.hasOwn(value, 'nativeEvent') ||
  Object.hasOwn(value, '_onTimeout') ||
  (Object.hasOwn(value, 'ino') && Object.hasOwn(value, 'dev'));

/** A value without its parts. */
function outline(value, bounds) {
  const seen = { _: 'Seen', type: isError(value) ? 'error' : typeof value };
  if (typeof value === 'string') {
    const size = value.length <= bounds.text ? value.length : null;
    return { ...seen, literal: lit(value.slice(0, bounds.text)), size, local: INSTRUMENTED.test(value) };
  }
  const isJson = value === null || typeof value === 'boolean' || (Number.isFinite(value) && !Object.is(value, -0));
  const literal = isJson ? lit(value) : expressionFor(value);
  if (literal && seen.type !== 'error') return { ...seen, literal };
  if (!isObject(value)) return seen;
  if (!ids.has(value)) ids.set(value, ++lastId);
  const name = seen.type === 'object' && Object.getPrototypeOf(value)?.constructor?.name;
  const isList = Array.isArray(value) || types.isTypedArray(value);
  if (typeof name === 'string' && !isList && !['Object', 'Promise'].includes(name) && !shownFieldsOf(value))
    seen.class_name = name;
  return { ...seen, id: ids.get(value), size: isList ? value.length : null, local: describesMachine(value) };
}

function shapeOf(value) {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Array.prototype && Array.isArray(value)) return 'list';
  return prototype === Object.prototype ? 'record' : '';
}

/** Whether it is short, and looks like no time or random id: an error that varies would cost the whole test. */
const isSteady = (field) =>
  ['string', 'number', 'boolean'].includes(typeof field) && /^(?!.*(\d{4}|[\da-f]{8}))[\w .-]{1,30}$/.test(field);

function marksOf(error) {
  const marks = typeof error.code === 'string' ? ['code'] : error.name === 'Error' ? [] : ['name'];
  const own = errorKind(error) === 'written' ? Object.keys(error).filter(isPublic) : [];
  const fields = own.filter((key) => key !== 'name' && isSteady(error[key])).slice(0, ERROR_FIELDS);
  const keys = [...[...marks, 'message'].filter((key) => typeof error[key] === 'string'), ...fields];
  return [...new Set(keys)].map((key) => [key, error[key]]);
}

/** The names of the getters that the project's classes give it, and of the platform's that show what it holds. */
function* gettersOf(value) {
  if (types.isMap(value) || types.isSet(value)) yield 'size';
  if (value instanceof URL) yield 'href';
  for (let owner = Object.getPrototypeOf(value); owner; owner = Object.getPrototypeOf(owner)) {
    const isOwn = (name) => entryGoal(Object.getOwnPropertyDescriptor(owner, name).get) !== undefined;
    yield* Object.getOwnPropertyNames(owner).filter(isOwn);
  }
}

/** [[name, value]], or nothing if the getter throws or touches anything, since no test will then read it. */
function got(value, name) {
  const earlier = contacts.take();
  try {
    const part = value[name];
    if (types.isPromise(part)) part.catch(() => {});
    return types.isPromise(part) || contacts.take().length > 0 ? [] : [[name, part]];
  } catch {
    return [];
  } finally {
    contacts.take();
    contacts.putBack(earlier);
  }
}

/** [step, value] for the first of its items, or of its public fields and getters. */
function partsOf(value, size, most) {
  if (isError(value)) return marksOf(value);
  const few = shownFieldsOf(value);
  if (few) return few.map((name) => [name, value[name]]);
  const isField = (key) => shapeOf(value) || !(isHidden(value, key) || isSlot(value, key) || isPlumbing(value, key));
  const shown = (keys) => [...new Set(keys)].filter(isPublic).filter(isField).slice(0, most);
  const steps = size === null ? shown(Object.keys(value)) : [...Array(Math.min(size, most)).keys()];
  const fields = steps.map((step) => [step, Object.getOwnPropertyDescriptor(value, step) ?? {}]);
  const stored = fields.filter(([, field]) => 'value' in field).map(([step, field]) => [step, field.value]);
  const getters = size === null && !shapeOf(value) ? shown(gettersOf(value)) : [];
  return [...stored, ...getters.flatMap((name) => got(value, name))];
}

function see(root, bounds) {
  const top = outline(root, bounds);
  const queue = [[top, root, 0, 0]];
  for (const [seen, value, depth, level] of queue) {
    if (!seen.id || seen.local || seen.type === 'function' || level >= bounds.levels) continue;
    const shape = shapeOf(value);
    const isPlain = shape || seen.type === 'error' || Object.getPrototypeOf(value) === null;
    const parts = isPlain || depth < bounds.depth ? partsOf(value, seen.size, bounds.parts) : null;
    if (!parts || queue.length + parts.length > bounds.values) continue;
    const isAll = parts.length === (seen.size ?? parts.length) && Object.getOwnPropertySymbols(value).length === 0;
    if (shape && isAll && parts.length === Object.keys(value).length) seen.shape = shape;
    seen.parts = parts.map(([step, part]) => {
      const inner = outline(part, bounds);
      if (step === 'message' && isWordedByNode(value)) inner.local = true;
      if (inner.type === 'error' && shape) inner.literal = expressionFor(part) ?? null;
      queue.push([inner, part, depth + (isPlain ? 0 : 1), level + 1]);
      return [step, inner];
    });
    // Of the arguments that bring an error, only the error is worth a line.
    if (level > 0 && seen.parts.some(([, part]) => part.type === 'error')) seen.size = null;
  }
  return top;
}

/** Changes when a list or a record does. */
const contents = (value, bounds) => JSON.stringify(see(value, { ...bounds, depth: 0 }));

/** [subject, how, value] for what a statement's variable holds. */
function* ofVariable({ name, value: made }, { how, value, resolved, error, initially, observed }, bounds) {
  if (observed || isDriver(value)) {
    const parts = (observed ? observed() : value.observed?.()) ?? [];
    yield* parts.map(([where, part]) => [Array.isArray(where) ? ref(name, where) : where, 'made', part]);
    return;
  }
  const isInput = made && made._ !== 'Ref' && made.kind !== 'inherit';
  const path = RECORDS[made?.kind];
  if (how === 'threw' || how === 'rejected') yield [ref(name), how, error];
  else if (how === 'resolved')
    yield* [
      [ref(name), 'given', value],
      [ref(name, [], true), 'made', resolved],
    ];
  else if (!isInput || (initially && initially !== contents(value, bounds))) yield [ref(name), 'made', value];
  else if (path?.length !== 0) yield [ref(name), 'given', value];
  if (made?.kind === 'request') yield* ['req', 'res'].map((side) => [ref(name, [side]), 'given', value[side]]);
  if (path) yield [ref(name, path), 'recorded', path.length > 0 ? value[path[0]] : value];
  if (/^(double|replace)/.test(made?.kind)) for (const [steps, calls] of recordsOf(value)) yield [ref(name, steps), 'recorded', calls];
}

function* ofFiles(names) {
  for (const name of names) {
    try {
      yield [fixture('read_file', lit(name)), 'made', support.readFile(name)];
    } catch {
      // A folder, or a dangling link.
    }
  }
}

function snapshot({ scope, statements }, bounds) {
  const files = scope.usesFiles ? support.listFiles() : null;
  const found = [
    ...statements
      .filter(({ name }) => name && scope.variables.has(name))
      .flatMap((one) => [...ofVariable(one, scope.variables.get(one.name), bounds)]),
    ...ofFiles(files?.slice(0, bounds.parts) ?? []),
  ];
  if (statements.some(({ value }) => value?.kind === 'capture_output'))
    found.push([fixture('printed'), 'recorded', support.printed()]);
  const observations = found.map(([subject, how, value]) => ({
    _: 'Observation',
    subject,
    how,
    seen: see(value, how === 'given' ? { ...bounds, depth: 0 } : bounds),
  }));
  const folder = files ? support.tempPath() : '';
  return { _: 'Snapshot', observations, files, folder, project: PROJECT, paths: PATHS, noise: NOISE };
}

module.exports = { contents, snapshot };

'use strict';
// Evaluates a case's checks, and proposes checks that hold for the values that a run produced.
const { isDeepStrictEqual, types } = require('node:util');
const { errorKind, isError } = require('./errors.cjs');
const { isHidden, isObject, isPublic, isSlot } = require('./members.cjs');
const support = require('./support.cjs');

const MAX_NODES = 36;
const MAX_TEXT = 240;
const MAX_FIELDS = 14;
const MAX_DEPTH = 3;
const MACHINE_PATHS = [
  process.cwd(),
  process.env.TMPDIR,
  process.env.HOME,
  process.env.JSTC_TOOLS,
  __dirname,
  process.execPath,
  process.version,
];

// Node's streams, emitters and HTTP messages have public fields that say nothing about the code under test.
const isOwnBusiness = (key) =>
  isPublic(key) && !/^(allowHalfOpen|domain|socket|client|outputData|outputSize)$/.test(key);

// Its fields are steady here, and differ on another machine: the environment, or a file's device and owner.
const describesMachine = (value) =>
  [process, process.env, globalThis].includes(value) ||
  (isObject(value) && Object.hasOwn(value, 'ino') && Object.hasOwn(value, 'dev'));

const lit = (value) => ({ _: 'Lit', value });
const raw = (source, type = '') => ({ _: 'Raw', source, type });
const ref = (name, path = [], awaited = false) => ({ _: 'Ref', name, path, awaited });
const fixture = (kind, ...args) => ({ _: 'Fixture', kind, args });
const check = (subject, op, expected) => ({ _: 'Check', subject, op, expected });
const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\/]/g, '\\$&').replace(/\n/g, '\\n');

// Text that shows this machine, a port, a stack trace or instrumented code would differ in the user's run.
const isPortable = (text) =>
  text.isWellFormed() &&
  !MACHINE_PATHS.some((path) => text.includes(path)) &&
  !/__j\.|127\.0\.0\.1:\d|\n\s+at |\[native code]/.test(text);

const isPlainItem = (item) =>
  typeof item === 'string' ? /^[\w -]{0,30}$/.test(item) : Number.isFinite(item) && !Object.is(item, -0);

/** A pattern for the longest stretch of a text that any machine would repeat. */
function patternFor(text) {
  if (/__j\.|recorder\.calls/.test(text)) return undefined; // the text of instrumented code, or of a spy
  const stretches = text
    .split(/\S*[/\\]\S*(?=[/\\])|\n|\b127\.0\.0\.1:\d+/)
    .filter((part) => isPortable(part) && !/^\s+at |:\d+:\d+/.test(part));
  const best = stretches.reduce((longest, part) => (part.length > longest.length ? part : longest), '').trim();
  return best.length > 2 && !/\p{C}/u.test(best) ? escaped([...best].slice(0, 60).join('')) : undefined;
}

function holds({ subject, op, expected }, scope) {
  if (op === 'throws' || op === 'rejects') {
    const variable = scope.variables.get(subject.name);
    if (variable?.how !== (op === 'throws' ? 'threw' : 'rejected')) return false;
    if (expected._ !== 'Record') return isDeepStrictEqual(variable.error, scope.build(expected));
    return expected.fields.every(([key, field]) => {
      const wanted = scope.build(field);
      return wanted instanceof RegExp
        ? wanted.test(variable.error[key])
        : isDeepStrictEqual(variable.error[key], wanted);
    });
  }
  const [actual, wanted] = [scope.build(subject), scope.build(expected)];
  return {
    equals: () => isDeepStrictEqual(actual, wanted),
    close: () => Math.abs(actual - wanted) < 1e-9 * Math.max(1, Math.abs(wanted)),
    same: () => Object.is(actual, wanted),
    length: () => actual.length === wanted,
    type: () => typeof actual === wanted,
    instance: () => actual.constructor.name === wanted,
    matches: () => typeof actual === 'string' && new RegExp(wanted).test(actual),
    ok: () => Boolean(actual),
  }[op]();
}

/** The positions of the checks that fail. */
function brokenChecks(checks, scope) {
  return checks.flatMap((one, position) => {
    try {
      return holds(one, scope) ? [] : [position];
    } catch {
      return [position];
    }
  });
}

class Observer {
  constructor(scope) {
    this.scope = scope;
    this.checks = [];
    this.named = new Map(); // object -> the first variable that holds it
  }

  text(value) {
    const root = this.scope.usesFiles && support.tempPath();
    if (root && value.startsWith(`${root}/`)) {
      const name = value.slice(root.length + 1);
      if (/^[\w./-]+$/.test(name) && support.tempPath(name) === value) return fixture('temp_path', lit(name));
    }
    return value.length <= MAX_TEXT && isPortable(value) ? lit(value) : undefined;
  }

  /** The value as a short literal, if it has one. */
  literal(value, budget = { nodes: MAX_NODES }) {
    if (--budget.nodes < 0 || typeof value === 'symbol') return undefined;
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'bigint') return raw(`${value}n`, 'bigint');
    if (Object.is(value, -0)) return raw('-0', 'number');
    if (value === undefined || (typeof value === 'number' && !Number.isFinite(value)))
      return raw(String(value), typeof value);
    if (!isObject(value)) return lit(value);
    if (this.named.has(value)) return this.named.get(value);
    if (describesMachine(value)) return undefined;
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Date.prototype && !Number.isNaN(+value)) return raw(`new Date('${value.toISOString()}')`, 'date');
    if (prototype === RegExp.prototype && value.source.length < 60) return raw(String(value), 'regexp');
    if (prototype === Buffer.prototype && /^[ -&(-[\]-~]{0,60}$/.test(value))
      return raw(`Buffer.from('${value}')`, 'buffer');
    if (prototype === Set.prototype || prototype === Map.prototype) {
      const items = [...value];
      if (items.length >= 8 || !items.flat().every(isPlainItem)) return undefined;
      const { name } = value.constructor;
      return raw(`new ${name}(${JSON.stringify(items)})`, name.toLowerCase());
    }
    if (prototype !== Array.prototype && prototype !== Object.prototype) return undefined;
    const keys = Object.keys(value);
    if (keys.length > budget.nodes || Object.getOwnPropertySymbols(value).length > 0) return undefined;
    if (Array.isArray(value) ? keys.length !== value.length : !keys.every((key) => isPublic(key) && isPortable(key)))
      return undefined;
    const members = Object.getOwnPropertyDescriptors(value);
    const fields = keys.map((key) => [key, 'value' in members[key] && this.literal(members[key].value, budget)]);
    if (fields.some((field) => !field[1])) return undefined;
    return Array.isArray(value) ? { _: 'ListOf', items: fields.map((field) => field[1]) } : { _: 'Record', fields };
  }

  /** What is worth asserting of an error: Node's own wording changes between releases. */
  errorFields(error) {
    const fields = typeof error.code === 'string' ? [['code', lit(error.code)]] : [];
    if (fields.length === 0 && error.name !== 'Error' && typeof error.name === 'string')
      fields.push(['name', lit(error.name)]);
    if (errorKind(error) === 'platform' || typeof error.message !== 'string') return fields;
    const pattern = patternFor(error.message);
    if (error.message.length <= 120 && isPortable(error.message)) fields.push(['message', lit(error.message)]);
    else if (pattern) fields.push(['message', raw(`/${pattern}/`, 'regexp')]);
    return fields;
  }

  failure(name, op, error) {
    const expected = isError(error) ? { _: 'Record', fields: this.errorFields(error) } : this.literal(error);
    this.checks.push(check(ref(name), op, expected ?? { _: 'Record', fields: [] }));
  }

  describe(subject, value, depth = 0) {
    const add = (op, expected) => this.checks.push(check(subject, op, expected));
    const inside = (key) => ({ ...subject, path: [...subject.path, key] });
    if (this.named.has(value)) return add('same', this.named.get(value));
    if (describesMachine(value)) return add('type', lit('object'));
    const literal = this.literal(value);
    if (literal) return add(typeof value === 'number' && /\.\d{7}/.test(value) ? 'close' : 'equals', literal);
    if (typeof value === 'string') {
      const pattern = patternFor(value);
      if (isPortable(value)) add('length', lit(value.length));
      return pattern ? add('matches', lit(pattern)) : add('type', lit('string'));
    }
    if (typeof value !== 'object') return add('type', lit(typeof value));
    const isList = Array.isArray(value) || types.isTypedArray(value);
    const className = Object.getPrototypeOf(value)?.constructor?.name;
    if (isList) add('length', lit(value.length));
    else if (className && !['Object', 'Promise'].includes(className) && !isError(value))
      add('instance', lit(className));
    else if (depth === 0) add('type', lit('object'));
    if (subject._ !== 'Ref') return undefined;
    if (isError(value)) {
      for (const [key, field] of this.errorFields(value)) {
        const [op, expected] = field._ === 'Raw' ? ['matches', lit(field.source.slice(1, -1))] : ['equals', field];
        this.checks.push(check(inside(key), op, expected));
      }
    } else if (depth < MAX_DEPTH) {
      const keys = isList
        ? [0, 1, 2, 3].slice(0, value.length)
        : Object.keys(value).filter(isOwnBusiness).slice(0, MAX_FIELDS);
      for (const key of keys) {
        const field = Object.getOwnPropertyDescriptor(value, key);
        if (!field || !('value' in field) || isHidden(value, key)) continue;
        const worthIt = isList || (!isSlot(value, key) && (typeof field.value !== 'function' || depth === 0));
        if (worthIt && this.checks.length < 80) this.describe(inside(key), field.value, depth + (isList ? 0.5 : 1.5));
      }
    }
    return undefined;
  }

  variable(statement, variable) {
    const { name } = statement;
    const made = statement.value;
    if (variable.how === 'threw') this.failure(name, 'throws', variable.error);
    else if (variable.how === 'rejected') this.failure(name, 'rejects', variable.error);
    else if (variable.how === 'resolved') this.describe(ref(name, [], true), variable.resolved);
    else if (made?.kind === 'spy') this.describe(ref(name, ['calls']), variable.value.calls);
    else if (made?.kind === 'request') this.describe(ref(name, ['reply']), variable.value.reply);
    else if (made?.kind === 'writable') this.describe(ref(name, ['chunks']), variable.value.chunks);
    else if (!made || made._ === 'Ref' || /^(watch_|inherit)/.test(made.kind)) this.describe(ref(name), variable.value);
    else if (/^(Record|ListOf)$/.test(made._) && variable.initially !== JSON.stringify(this.literal(variable.value))) {
      this.describe(ref(name), variable.value);
    }
  }

  files(before) {
    const names = support.listFiles();
    if (!isDeepStrictEqual(names, [...before.keys()])) this.describe(fixture('list_files'), names);
    for (const [name, text] of [...readFiles()].slice(0, 8)) {
      if (text !== before.get(name)) this.describe(fixture('read_file', lit(name)), text);
    }
  }

  /** Checks for every variable. Objects are described once, and are named where they appear again. */
  variables(statements) {
    const bound = statements.filter(({ name }) => this.scope.variables.has(name));
    const isLog = ({ value }) => /^(spy|watch_)/.test(value?.kind);
    const remember = ({ name }) => {
      const { value } = this.scope.variables.get(name);
      if (isObject(value) && !this.named.has(value) && !this.literal(value)) this.named.set(value, ref(name));
    };
    bound.filter(({ value }) => value?.kind === 'spy').forEach(remember);
    for (const { name } of bound.filter(({ value }) => value?.kind === 'request')) {
      for (const side of ['req', 'res']) this.named.set(this.scope.variables.get(name).value[side], ref(name, [side]));
    }
    for (const statement of [...bound.filter((one) => !isLog(one)), ...bound.filter(isLog)]) {
      this.variable(statement, this.scope.variables.get(statement.name));
      remember(statement);
    }
  }
}

/** The test's temporary files: name -> text, or undefined for a folder or a dangling link. */
function readFiles() {
  const read = (name) => {
    try {
      return support.readFile(name);
    } catch {
      return undefined;
    }
  };
  return new Map(support.listFiles().map((name) => [name, read(name)]));
}

module.exports = { brokenChecks, fixture, Observer, readFiles };

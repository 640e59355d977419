'use strict';
// Builds the values of a case (see domain/case.py).
const { Doubles } = require('./doubles.cjs');
const { errorKind } = require('./errors.cjs');
const { FIXTURES } = require('./frameworks/index.cjs');
const { membersOf } = require('./members.cjs');
const { noteMissing, state } = require('./probes.cjs');
const support = require('./support.cjs');

const isAsyncFixture = (node) => node?.kind === 'server';
// Members that the engine and Node look for on anything.
const PROTOCOL = /^(then|toJSON|inspect|constructor|toString|valueOf|_.*|\d+)$/;
const camelCase = (kind) => kind.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

const compiledRaws = new Map();
function evaluate(source) {
  if (!compiledRaws.has(source)) compiledRaws.set(source, new Function(`return (${source});`));
  return compiledRaws.get(source)();
}

/** An object that tells search which absent members the code reads. */
function traced(object, place) {
  const { trace } = state;
  const miss = (target, key) => {
    if (typeof key === 'string' && key !== '' && !(key in target) && !PROTOCOL.test(key))
      noteMissing(trace, { place, key });
  };
  const proxy = new Proxy(object, {
    get: (target, key, receiver) => miss(target, key) ?? Reflect.get(target, key, receiver),
    has: (target, key) => miss(target, key) ?? key in target,
    getOwnPropertyDescriptor: (target, key) => miss(target, key) ?? Reflect.getOwnPropertyDescriptor(target, key),
  });
  state.trace.inputs.add(proxy);
  return proxy;
}

class Scope {
  constructor(modules, describes) {
    this.modules = modules;
    this.describes = describes;
    this.trace = state.trace;
    this.variables = new Map(); // name -> {value, resolved}
    this.awaited = new Map(); // fixtures that had to be awaited, by node
    this.accident = undefined; // an engine error that reached a callback
    this.received = [];
    this.lastCallback = {};
    this.usesFiles = false;
    this.doubles = new Doubles(this);
  }

  /** The value that a reference or an export names, and the object that holds it. */
  resolve(node) {
    let value;
    if (node._ === 'Export') value = this.modules.get(node.module);
    else {
      const variable = this.variables.get(node.name);
      if (!variable) throw new ReferenceError(`${node.name} is not defined`);
      if (node.awaited && variable.promised && !('resolved' in variable))
        throw new ReferenceError('the result is not defined');
      value = node.awaited && variable.promised ? variable.resolved : variable.value;
    }
    let holder;
    for (const step of node.path) [holder, value] = [value, value[step]];
    return { holder, value };
  }

  /** Starts the asynchronous fixtures inside a node, so that `build` need not wait. */
  async prepare(node, wait) {
    for (const child of [node.value, node.items, node.args, node.fields?.map((field) => field[1])].flat()) {
      if (child?._) await this.prepare(child, wait);
    }
    if (isAsyncFixture(node)) this.awaited.set(node, await wait(this.fixture(node, [])));
  }

  build(node, place = []) {
    switch (node._) {
      case 'Lit':
        this.noteInput(node.value);
        return node.value;
      case 'Raw': {
        const value = evaluate(node.source);
        return typeof value === 'function' && node.type === 'function' ? this.watched(value, place) : value;
      }
      case 'ListOf':
        return this.buildAll(node.items, place);
      case 'Record': {
        const object = this.record(node, place);
        return this.trace && this.trace === state.trace ? traced(object, place) : object;
      }
      case 'Fixture':
        return this.awaited.has(node) ? this.awaited.get(node) : this.fixture(node, place);
      case 'Func':
        return this.func(node, place);
      default:
        return this.resolve(node).value;
    }
  }

  buildAll(nodes, place, first = 0) {
    return nodes.map((node, index) => this.build(node, [...place, first + index]));
  }

  noteInput(value) {
    const { trace } = state;
    if (trace === null || trace.scalars.has(value)) return;
    trace.scalars.add(value);
    if (typeof value === 'string' && value.length > 1) trace.texts.push(value);
  }

  record(node, place) {
    for (const [key] of node.fields) state.trace?.scalars.add(key);
    return Object.fromEntries(node.fields.map(([key, value], index) => [key, this.build(value, [...place, index])]));
  }

  fixture(node, place) {
    this.usesFiles ||= node.kind.startsWith('temp_');
    if (this.doubles.builds(node.kind)) return this.doubles[node.kind](node, place);
    if (node.kind === 'joined') return this.buildAll(node.args, place).map(String).join('');
    if (node.kind === 'inherit' && state.trace) {
      const membersAt = [...place, 1];
      return traced(support.inherit(this.build(node.args[0]), this.record(node.args[1], membersAt)), membersAt);
    }
    return (FIXTURES[node.kind] ?? support[camelCase(node.kind)])(...this.buildAll(node.args, place));
  }

  func({ action, values, parameter, member, late }, place) {
    const made = () => this.buildAll(values, place);
    const callBack = (target) => (member ? target[member](...made()) : target(...made()));
    const body = {
      returns: () => (values.length > 0 ? made()[0] : noteMissing(this.trace, { place, key: '' })),
      resolves: async () => made()[0],
      echoes: (...args) => args[parameter],
      calls: (...args) => (late ? setImmediate(() => callBack(args[parameter])) : callBack(args[parameter])),
      throws: () => {
        throw made()[0];
      },
      rejects: async () => {
        throw made()[0];
      },
    }[action];
    const length = action === 'echoes' || action === 'calls' ? parameter + 1 : 0;
    return this.watched(Object.defineProperty(body, 'length', { value: length }), place);
  }

  /** The same function, noting the accidents and the callable things that it is given. */
  watched(fn, place) {
    let calls = 0;
    return new Proxy(fn, {
      apply: (target, receiver, args) => {
        this.lastCallback = { position: place[0], at: state.steps };
        this.accident ??= args.find((arg) => errorKind(arg) === 'accident');
        if (this.describes && calls++ === 0)
          args.forEach((arg, index) => this.received.push([place, index, membersOf(arg)]));
        return Reflect.apply(target, receiver, args);
      },
    });
  }
}

module.exports = { isAsyncFixture, Scope };

'use strict';
// Builds doubles and their replies as the runner's own mocks would behave, and notes what the code reads from them.
const { types } = require('node:util');
const { absentFields, isDocument } = require('./clients.cjs');
const host = require('./host.cjs');
const { addHint, noteMissing, own, redirects, state } = require('./probes.cjs');
const support = require('./support.cjs');

// What the engine and Node look for on anything.
const PROTOCOL = /^(then|toJSON|inspect|constructor|toString|valueOf|_(?!id$).*|\$.*|asymmetricMatch|nodeType|)$/;
// Arrays have these too, but on a reply they are far more often the links of a query.
const QUERY_METHODS = /^(find|sort)$/;
const WITHOUT_BODY = [204, 205, 304];
const recorders = new WeakSet();

/** Sets a member, even one that a getter stands for. Gives a function that puts the old one back. */
function install(owner, name, value) {
  const before = Object.getOwnPropertyDescriptor(owner, name);
  if (before?.writable) owner[name] = value;
  else Object.defineProperty(owner, name, { value, configurable: true, writable: true, enumerable: before?.enumerable });
  return () => (before ? Object.defineProperty(owner, name, before) : delete owner[name]);
}

/** Whether the runner's mocks could replace it. Only Vitest spies on the getters of a module. */
function isReplaceable(owner, name) {
  const member = Object.getOwnPropertyDescriptor(owner, name);
  if (!member) return Object.isExtensible(owner);
  const isSpied = owner === globalThis || (host.runner === 'vitest' && owner[Symbol.toStringTag] === 'Module');
  return member.get ? isSpied && member.configurable : member.writable && !types.isModuleNamespaceObject(owner);
}

class Doubles {
  constructor(scope) {
    this.scope = scope;
    this.undoings = [];
    this.hasReplies = false;
    this.lastCall = { at: 0 }; // of any of them, in steps
    this.names = new Map(); // of the functions that doubles stand in for, by place
  }

  restore() {
    while (this.undoings.length > 0) this.undoings.pop()();
  }

  /** Whether it knows how to build this kind of fixture. */
  builds(kind) {
    return /^(double|replace|replace_import|response|process|instance|error_with)$/.test(kind);
  }

  double({ args }, place) {
    return this.object(args[1], [...place, 1], {}, /^/);
  }

  replace({ args }, place) {
    const [owner, name] = [this.scope.build(args[0]), args[1].value];
    if (!(name in owner) || !isReplaceable(owner, name)) throw new TypeError(`Cannot redefine ${name}`);
    const recorder = this.recorder(args, place, 2);
    this.names.set(String([...place, 2]), name);
    this.undoings.push(install(owner, name, recorder));
    return recorder;
  }

  /** A saved test mocks the module. Here, the calls of what the code imported go through a probe. */
  replace_import({ args }, place) {
    const [owner, name] = [this.scope.build(args[0]), args[1].value];
    const [original, recorder] = [name ? owner[name] : owner, this.recorder(args, place, 2)];
    this.names.set(String([...place, 2]), name);
    redirects.set(original, recorder);
    this.undoings.push(() => redirects.delete(original));
    return recorder;
  }

  response({ args }, place) {
    const [client, status] = [args[0].value, this.scope.build(args[1])];
    const bodyAt = [...place, 2];
    const body = this.value(args[2], bodyAt);
    if (client === 'http') return support.httpReply(status, this.parsedAs(body, this.untraced(args[2])));
    const isText = typeof body === 'string';
    if (WITHOUT_BODY.includes(status)) return new Response(null, { status });
    const response = isText ? new Response(body, { status }) : Response.json(this.untraced(args[2]), { status });
    const read = (name, value) => {
      const real = response[name];
      Object.defineProperty(response, name, { value: () => real.call(response).then(value) });
    };
    // The parsed body would belong to Node's realm, and tell nothing of what is read from it.
    if (!isText) read('json', () => body);
    if (!isText) read('text', (text) => (this.miss(bodyAt, '', 'string'), text));
    return response;
  }

  /** Gives `plain`. Parsing its text will give `traced`, so that search learns what is read from it. */
  parsedAs(traced, plain) {
    const [text, { parse }] = [JSON.stringify(plain), JSON];
    if (this.scope.trace) this.undoings.push(install(JSON, 'parse', (...args) => (String(args[0]) === text ? traced : parse(...args))));
    return plain;
  }

  process({ args }) {
    return support.fakeProcess(this.scope.build(args[1]), String(this.scope.build(args[2])));
  }

  instance({ args }, place) {
    const [Class, fieldsAt] = [this.scope.build(args[0]), [...place, 1]];
    const instance = new Class(this.untraced(args[1]));
    for (const field of isDocument(instance) ? absentFields(instance) : []) this.watchField(instance, field, fieldsAt);
    return instance;
  }

  /** No database would give a document without a required field. Any other is missed once it is read. */
  watchField(document, { key, type, constants, isRequired }, place) {
    if (isRequired) this.scope.accident ??= new TypeError(`Cannot use a document without ${key}`);
    if (!this.scope.trace) return;
    if (isRequired) addHint({ kind: 'needed', place, key, type, constants });
    const prototype = Object.getPrototypeOf(document);
    Object.defineProperty(document, key, {
      get: () => Reflect.get(prototype, key, document) ?? this.miss(place, key, type, constants),
      set(value) {
        Reflect.set(prototype, key, value, document);
      },
    });
  }

  error_with({ args }, place) {
    const error = own(this.scope.build(args[0]));
    return own(this.object(args[1], [...place, 1], error));
  }

  untraced(node) {
    const { trace } = this.scope;
    this.scope.trace = null;
    try {
      return this.scope.build(node);
    } finally {
      this.scope.trace = trace;
    }
  }

  miss(place, key, type = '', constants = [], isMember = false) {
    noteMissing(this.scope.trace, { place, key, type, constants }, isMember, this.names.get(String(place)));
  }

  /** A part of a reply. */
  value(node, place) {
    if (node._ === 'Record') return this.object(node, place, {}, QUERY_METHODS);
    if (node._ === 'ListOf') return node.items.map((item, index) => this.value(item, [...place, index]));
    if (node._ === 'Func') return this.recorder([node], place.slice(0, -1), 0, place.at(-1));
    return node.kind === 'spy' ? this.recorder(node.args, place, 0) : this.scope.build(node, place);
  }

  /** `members` matches the names that are its own, even though an array or a text has them too. */
  object({ fields }, place, target, members = /^$/) {
    for (const [index, [key, field]] of fields.entries()) {
      this.names.set(String([...place, index]), key);
      target[key] = this.value(field, [...place, index]);
    }
    if (!this.scope.trace) return target;
    const look = (key) => {
      // Node looks at that to say which kind of object it has refused.
      if (key === 'constructor' && state.trace) state.trace.inspected = place;
      if (key in target) return;
      const isAsList = key === Symbol.iterator || (typeof key === 'string' && /^(\d+|length)$/.test(key));
      if (isAsList) this.miss(place, '', 'array');
      else if (key === Symbol.toPrimitive) this.miss(place, '', 'string');
      else if (typeof key === 'string' && !PROTOCOL.test(key)) this.miss(place, key, '', [], members.test(key));
    };
    const proxy = new Proxy(target, {
      get: (_, key, receiver) => look(key) ?? Reflect.get(target, key, receiver),
      has: (_, key) => look(key) ?? key in target,
    });
    this.scope.trace.inputs.add(proxy);
    this.scope.trace.replies.set(proxy, place);
    return proxy;
  }

  /** Gives the replies from `nodes[first]` on in turn, and then repeats the last. */
  recorder(nodes, place, first, offset = 0) {
    const places = nodes.map((_, index) => [...place, offset + index]).slice(first);
    const replies = nodes.slice(first).map((node, index) => this.reply(node, places[index]));
    const { trace } = this.scope;
    const { lastCall } = this;
    const calls = [];
    this.hasReplies = true;
    function recorder(...args) {
      lastCall.at = state.steps;
      const turn = calls.push(args) - 1;
      if (turn === replies.length && trace && trace === state.trace) addHint({ kind: 'repeated', place: places.at(-1) });
      return replies[Math.min(turn, replies.length - 1)].apply(this, args);
    }
    recorders.add(recorder);
    return Object.defineProperty(recorder, 'calls', { value: calls });
  }

  reply(node, place) {
    const { action, values, parameter, late } = node;
    const build = () => values.map((value, index) => this.value(value, [...place, index]));
    const once = values[0]?.kind === 'process' ? [] : build(); // a process runs from when it is made
    const isUsedUp = /^(response|process)$/.test(values[0]?.kind);
    const given = () => (values.length === 0 ? this.miss(place, '', '', [], true) : (isUsedUp ? build() : once)[0]);
    if (values[0]?.kind === 'response' && typeof once[0] === 'function') return once[0];
    const callBack = (args) => (late ? void setImmediate(args[parameter], ...once) : args[parameter](...once));
    const answers = {
      returns: given,
      resolves: () => this.chainable(Promise.resolve(given()), place),
      rejects: () => this.chainable(Promise.reject(once[0]), place),
      echoes: (...args) => args[parameter],
      calls: (...args) => callBack(args),
      throws() {
        throw once[0];
      },
    };
    return node.member ? this.scope.func(node, place) : answers[action];
  }

  /** The promise, telling search of the methods that the code expects of it. */
  chainable(promise, place) {
    if (!this.scope.trace) return promise;
    const get = (target, key, receiver) => {
      if (typeof key === 'string' && !(key in target) && !PROTOCOL.test(key)) this.miss(place, key, '', [], true);
      return Reflect.get(target, key, receiver);
    };
    return Object.setPrototypeOf(promise, new Proxy(Object.create(Promise.prototype), { get }));
  }
}

/** [path, calls] for each function that a double or a replacement stands in for. */
function recordsOf(value) {
  if (recorders.has(value)) return [[['calls'], value.calls]];
  return Object.entries(value).flatMap(([key, member]) => (recorders.has(member) ? [[[key, 'calls'], member.calls]] : []));
}

module.exports = { Doubles, install, isReplaceable, recordsOf };

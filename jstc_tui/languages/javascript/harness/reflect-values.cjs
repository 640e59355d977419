'use strict';
// Walks a module's exports, and asks the inspector where each function was written.

const { Session } = require('node:inspector');
const { SourceMap } = require('node:module');
const { fileURLToPath } = require('node:url');
const { isProxy } = require('node:util').types;
const vm = require('node:vm');
const { runner } = require('./host.cjs');

const { getOwnPropertyDescriptor, getOwnPropertyNames, getPrototypeOf } = Object;
const { toString: sourceOf } = Function.prototype;

const MAX_DEPTH = 4;
const MAX_OBJECTS = 3000;
const MAX_KEYS = 1000;
const MAX_ANCESTORS = 10;
const OF_EVERY_FUNCTION = new Set(['length', 'name', 'prototype', 'arguments', 'caller', 'super_']);
const PROBE = '__jstcProbe';

const session = new Session();
const scripts = new Map();
const INLINE_MAP = /^data:.*?base64,/;
const locations = new WeakMap();
const probe = {};

/** A session in the same thread answers before `post` returns. */
function ask(method, params) {
  let answer;
  session.post(method, params, (_, result) => {
    answer = result;
  });
  return answer;
}

const fileOf = (url) => (url.startsWith('file:') ? fileURLToPath(url) : url.replace(/\?.*/, ''));

session.connect();
session.on('Debugger.scriptParsed', ({ params }) => scripts.set(params.scriptId, params));
ask('Debugger.enable');
ask('Debugger.setSkipAllPauses', { skip: true });
ask('Profiler.enable');
ask('Profiler.startPreciseCoverage', { callCount: false, detailed: false });
const mainRealm = vm.runInThisContext('globalThis');
Object.defineProperty(mainRealm, PROBE, { value: probe, configurable: true });
const probeId = ask('Runtime.evaluate', { expression: PROBE }).result.objectId;
delete mainRealm[PROBE];

/** Where a place was written, if the project's runner has compiled the script. Lines count from 0. */
function written(script, line, column) {
  if (!runner || !INLINE_MAP.test(script.sourceMapURL) || script.url.includes('/node_modules/')) return [line, column];
  script.map ??= new SourceMap(JSON.parse(Buffer.from(script.sourceMapURL.replace(INLINE_MAP, ''), 'base64')));
  const { originalLine = -1, originalColumn = 0 } = script.map.findEntry(line, column);
  return [originalLine, originalColumn];
}

function locateRemote(objectId) {
  const { internalProperties = [] } = propertiesOf(objectId);
  const internal = (name) => internalProperties.find((property) => property.name === name)?.value;
  const wrapped = internal('[[TargetFunction]]') ?? internal('[[Target]]');
  if (wrapped?.objectId) return locateRemote(wrapped.objectId);
  const place = internal('[[FunctionLocation]]')?.value;
  const script = scripts.get(place?.scriptId);
  const [line, column] = script ? written(script, place.lineNumber, place.columnNumber) : [-1, 0];
  return { file: fileOf(script?.url ?? ''), line: line + 1, column };
}

const propertiesOf = (objectId) => ask('Runtime.getProperties', { objectId, ownProperties: true });

function remote(value) {
  probe.value = value;
  return propertiesOf(probeId).result[0].value.objectId;
}

function locate(fn) {
  if (!locations.has(fn)) locations.set(fn, locateRemote(remote(fn)));
  return locations.get(fn);
}

/** A `Found` without an identity. A runner's compiler may have moved the function, so its name goes along. */
function placeOf(fn, path) {
  const name = runner ? attempt(() => `${getOwnPropertyDescriptor(fn, 'name').value}`.toWellFormed()) : undefined;
  return { path, name, identity: 0, ...locate(fn) };
}

/** [name, value] for the objects around a function that it names, and for the members of those that it names. */
function capturedBy(fn) {
  const source = sourceOf.call(fn);
  const mentions = [...source.matchAll(/(?<![\w$.])([\w$]+)(?:\.([\w$]+))?/g)];
  const list = propertiesOf(remote(fn)).internalProperties?.find(({ name }) => name === '[[Scopes]]')?.value.objectId;
  const scopes = list ? propertiesOf(list).result.filter(({ value }) => /^(Closure|Module|Block)/.test(value?.description)) : [];
  return scopes.flatMap((scope) => propertiesOf(scope.value.objectId).result).flatMap(({ name, value: { objectId } = {} }) => {
    const members = mentions.filter((mention) => mention[1] === name).map((mention) => mention[2]);
    if (!objectId || members.length === 0) return [];
    ask('Runtime.callFunctionOn', { objectId: probeId, functionDeclaration: 'function (value) { this.value = value; }', arguments: [{ objectId }] });
    const { value } = probe;
    return [[name, value], ...[...new Set(members)].filter(Boolean).map((key) => [`${name}.${key}`, attempt(() => value[key])])];
  });
}

/** Files in which a function has run, besides their top level. */
function scriptsThatCalled() {
  const ran = ({ ranges: [range], functionName }) => range.count > 0 && (range.startOffset > 0 || functionName !== '');
  const { result } = ask('Profiler.takePreciseCoverage');
  return result.filter((script) => script.functions.some(ran)).map(({ url }) => fileOf(url));
}

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined; // a getter or a proxy that refuses
  }
}

const isObject = (value) => (typeof value === 'object' && value !== null) || typeof value === 'function';
const isPublic = (name) => !name.startsWith('_') && name !== 'constructor';
const namesOf = (object) => (attempt(() => getOwnPropertyNames(object)) ?? []).filter(isPublic).slice(0, MAX_KEYS);
const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);

/** `[name, descriptor, inherited]` for the object and its prototypes, nearest first. */
function* membersOf(start) {
  const seen = new Set();
  let object = start;
  for (let level = 0; level < MAX_ANCESTORS && isObject(object); level += 1) {
    if (object === Object.prototype || object === Function.prototype) return;
    const holder = object;
    for (const name of namesOf(holder)) {
      if (seen.has(name) || (typeof holder === 'function' && OF_EVERY_FUNCTION.has(name))) continue;
      seen.add(name);
      yield [name, attempt(() => getOwnPropertyDescriptor(holder, name)) ?? {}, level > 0];
    }
    object = attempt(() => getPrototypeOf(holder));
  }
}

function constructs(fn) {
  const source = sourceOf.call(fn);
  if (/^class\b[^(]/.test(source)) return true;
  const prototype = attempt(() => fn.prototype);
  if (!isObject(prototype) || prototype[Symbol.toStringTag]?.endsWith?.('Generator')) return false;
  return !membersOf(prototype).next().done;
}

function typeOf(value) {
  return value === null ? 'null' : typeof value;
}

/** Breadth first, so that the members of each object are listed under its shortest path. */
function describe(root, isOwn) {
  const identities = new Map();
  const found = [];
  const entered = new Set([root]);
  const queue = [{ value: root, path: [] }];

  function note(fn, path, details) {
    if (!identities.has(fn)) identities.set(fn, identities.size + 1);
    found.push({ ...placeOf(fn, path), identity: identities.get(fn), ...details });
  }

  function meet(value, path, inherited) {
    if (typeof value === 'function') note(value, path, { inherited, constructs: attempt(() => constructs(value)) });
    const foreign = typeof value === 'function' && !isOwn(locate(value).file);
    const opaque = (typeof value === 'object' && isProxy(value)) || value === globalThis || value === process;
    const wanted = isObject(value) && !foreign && !opaque && !isList(value);
    if (wanted && path.length < MAX_DEPTH && !entered.has(value) && entered.size < MAX_OBJECTS) {
      entered.add(value);
      queue.push({ value, path });
    }
  }

  function noteMethods(owner, path) {
    for (const [name, { value, get }, inherited] of membersOf(owner.prototype)) {
      const details = { inherited, owner: identities.get(owner), role: get ? 'getter' : 'method' };
      if (typeof (get ?? value) === 'function') note(get ?? value, [...path, name], details);
    }
  }

  meet(root, [], false);
  const exported = attempt(() => root[Symbol.toStringTag]) === 'Module' ? [] : [['', typeOf(root)]];
  for (const { value: holder, path } of queue) {
    if (!isObject(holder) || isList(holder)) continue;
    for (const [name, descriptor, inherited] of membersOf(holder)) {
      // An instance's getters compute from its state; a holder's own getters are lazy exports.
      if (descriptor.get && inherited) continue;
      const value = attempt(() => holder[name]);
      if (holder === root && !inherited) exported.push([name, typeOf(value)]);
      meet(value, [...path, name], inherited);
    }
    if (typeof holder === 'function' && attempt(() => constructs(holder))) noteMethods(holder, path);
  }
  return { found, exports: exported };
}

module.exports = { attempt, capturedBy, describe, placeOf, scriptsThatCalled };

'use strict';
// What kind of value a call gave, and what can be called on it next.
const { types } = require('node:util');
const { isError } = require('./errors.cjs');
const { manifest } = require('./sources.cjs');

const MAX_MEMBERS = 200;
const { toString } = Function.prototype;
const entryGoals = new WeakMap();
const isObject = (value) => Object(value) === value;
const isPublic = (name) => !/^_|^(constructor|prototype|caller|arguments)$/.test(name);
const isSlot = (owner, name) => /^\d+$/.test(name) && !Array.isArray(owner); // an instance's own storage

const hidden = new Set(manifest.hidden);

/** Whether the class of a value, or one that it extends, declares the member private or protected. */
function isHidden(value, name) {
  if (hidden.size === 0) return false;
  let owner = typeof value === 'function' ? value : Object.getPrototypeOf(value)?.constructor;
  for (; typeof owner === 'function'; owner = Object.getPrototypeOf(owner)) {
    if (hidden.has(`${owner.name}.${name}`)) return true;
  }
  return false;
}

/** The goal that marks entering a function of the project, or undefined for any other function. */
function entryGoal(fn) {
  if (typeof fn !== 'function') return undefined;
  if (!entryGoals.has(fn)) {
    const found = /__j\.enter\((\d+)\)/.exec(toString.call(fn));
    entryGoals.set(fn, found ? Number(found[1]) : undefined);
  }
  return entryGoals.get(fn);
}

function typeOf(value) {
  if (value === null) return 'null';
  if (typeof value !== 'object') return typeof value;
  if (Array.isArray(value)) return 'array';
  if (isError(value)) return 'error';
  if (types.isUint8Array(value)) return 'buffer';
  const name = Object.getPrototypeOf(value)?.constructor?.name;
  if (typeof name !== 'string' || name === '') return 'object';
  return ['Object', 'Date', 'RegExp', 'Map', 'Set', 'Promise'].includes(name) ? name.toLowerCase() : name;
}

function traitsOf(value) {
  if (!isObject(value) || types.isProxy(value)) return [];
  const has = (...names) => names.every((name) => typeof value[name] === 'function');
  const traits = { emitter: has('on', 'emit'), readable: has('pipe', 'resume'), writable: has('write', 'end', 'on') };
  return Object.keys(traits).filter((trait) => traits[trait]);
}

/** [path, entry goal] for the project's functions on a value, and on its plain members. */
function membersOf(value, prefix = [], found = []) {
  if (!isObject(value) || types.isProxy(value) || ArrayBuffer.isView(value)) return found;
  if (typeof value === 'function' && prefix.length === 0) found.push([[], entryGoal(value) ?? null]);
  const seen = new Set();
  const nested = [];
  for (let owner = value; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const name of Object.getOwnPropertyNames(owner).slice(0, MAX_MEMBERS)) {
      if (seen.has(name) || isHidden(value, name) || !isPublic(name) || isSlot(owner, name)) continue;
      seen.add(name);
      const { value: member, get } = Object.getOwnPropertyDescriptor(owner, name);
      const goal = entryGoal(get ?? member);
      if (goal !== undefined && found.length < MAX_MEMBERS) found.push([[...prefix, name], goal]);
      else if (owner === value && prefix.length === 0 && member && typeof member === 'object')
        nested.push([name, member]);
    }
  }
  for (const [name, member] of nested.slice(0, 6)) membersOf(member, [name], found);
  return found;
}

module.exports = { entryGoal, isHidden, isObject, isPublic, isSlot, membersOf, traitsOf, typeOf };

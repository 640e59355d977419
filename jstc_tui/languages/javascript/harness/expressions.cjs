'use strict';
// Writes values that JSON cannot hold as expressions that are deeply equal to them.
const { inspect, types } = require('node:util');
const { errorKind } = require('./errors.cjs');
const { isObject, isPublic, typeOf } = require('./members.cjs');

const LONGEST = 160;
const MAX_ITEMS = 24;
const MAX_LEVELS = 5;
const ERRORS = [Error, RangeError, TypeError, SyntaxError];
const WRITTEN_OUT = { breakLength: Infinity, maxStringLength: null };

const isOf = (value, Class) => Object.getPrototypeOf(value) === Class.prototype;

/** The sources of all the items with commas between, or undefined if one has none. */
function listed(items, write) {
  const sources = items.length <= MAX_ITEMS ? Array.from(items, write) : [undefined];
  return sources.includes(undefined) ? undefined : sources.join(', ');
}

const around = (before, inside, after) => (inside === undefined ? undefined : before + inside + after);

function ofBuffer(buffer) {
  if (buffer.length > LONGEST) return undefined;
  const isText = /^[^\p{C}\ufffd]*$/u.test(buffer.toString().replace(/[\n\r\t]/g, ''));
  return `Buffer.from(${isText ? sourceOf(buffer.toString()) : `'${buffer.toString('hex')}', 'hex'`})`;
}

function ofRecord(value, inner) {
  const fields = listed(Reflect.ownKeys(value), (key) => {
    const field = Object.getOwnPropertyDescriptor(value, key);
    if (typeof key !== 'string' || !isPublic(key) || !field.enumerable || !('value' in field)) return undefined;
    return around(`${/^[a-z$][\w$]*$/i.test(key) ? key : inner(key)}: `, inner(field.value), '');
  });
  if (isOf(value, Object)) return fields === '' ? '{}' : around('{ ', fields, ' }');
  return fields === '' ? 'Object.create(null)' : around('{ __proto__: null, ', fields, ' }');
}

function sourceOf(value, level = 0) {
  if (typeof value === 'symbol' || level > MAX_LEVELS || types.isProxy(value)) return undefined;
  if (!isObject(value)) return inspect(value, WRITTEN_OUT);
  const inner = (part) => sourceOf(part, level + 1);
  if (isOf(value, Object) || Object.getPrototypeOf(value) === null) return ofRecord(value, inner);
  if (isOf(value, Buffer)) return ofBuffer(value);
  const name = Object.getPrototypeOf(value).constructor?.name;
  const filled = (items) => (items.length === 0 ? `new ${name}()` : around(`new ${name}([`, listed(items, inner), '])'));
  if (types.isTypedArray(value)) return isOf(value, globalThis[name] ?? Object) ? filled(value) : undefined;
  const keys = Object.keys(value).length;
  if (isOf(value, Array)) return keys === value.length ? around('[', listed(value, inner), ']') : undefined;
  if (keys > 0) return undefined;
  if (isOf(value, Date) && types.isDate(value) && !Number.isNaN(+value)) return `new Date('${value.toISOString()}')`;
  if (isOf(value, RegExp) && types.isRegExp(value)) return String(value);
  if ((isOf(value, Set) && types.isSet(value)) || (isOf(value, Map) && types.isMap(value))) return filled([...value]);
  const isPlainError = ERRORS.some((Class) => isOf(value, Class)) && !('cause' in value);
  return isPlainError && errorKind(value) === 'written' ? around(`new ${name}(`, inner(value.message), ')') : undefined;
}

/** A `Raw` value, if one is short enough. Plain lists and records are reported by their parts instead. */
function expressionFor(value) {
  if (isObject(value) && (isOf(value, Object) || isOf(value, Array))) return undefined;
  const source = sourceOf(value);
  return source?.length <= LONGEST ? { _: 'Raw', source, type: typeOf(value) } : undefined;
}

module.exports = { expressionFor };

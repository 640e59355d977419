'use strict';
// Tells errors that somebody wrote from accidents, which are not behaviour.
const { types } = require('node:util');
const { isOwn } = require('./probes.cjs');

const ENGINE_MESSAGE = new RegExp(
  [
    '^Cannot (read|set|destructure|convert|create property|use|assign|access|mix|redefine|define|add|delete)',
    'is not (a function|a constructor|iterable|async iterable|defined|an object|a symbol)',
    '^Invalid (array|string|typed array) length|^Maximum call stack|^Right-hand side|^Class (constructor|extends)',
    'called on (null|non-object|incompatible)|^Object prototype may|^Spread syntax|^Receiver must|^Reduce of empty',
    '^Function\\.prototype\\.|^Bind must|^Illegal invocation|^Converting circular|^Iterator value|^Method .* called on',
  ].join('|'),
);
const WRONG_ARGUMENT =
  /^ERR_(INVALID_ARG|INVALID_THIS|OUT_OF_RANGE|UNKNOWN_ENCODING|MISSING_ARGS|UNHANDLED)|MODULE_NOT_FOUND/;
// These depend on who runs the tests, and where.
const PERMISSION = /^(EACCES|EPERM|EROFS|EXDEV)$/;

const isError = (value) => types.isNativeError(value) || value instanceof Error;

/** 'accident', 'platform' (real behaviour, but Node words the message), 'written', or undefined for no error. */
function errorKind(error) {
  if (!isError(error)) return undefined;
  if (isOwn(error)) return 'written';
  if ('errno' in error && (PERMISSION.test(error.code) || /chown/.test(error.syscall))) return 'accident';
  const builtIn = error.name !== 'Error' && error.name in globalThis;
  if (WRONG_ARGUMENT.test(error.code) || (builtIn && ENGINE_MESSAGE.test(error.message))) return 'accident';
  return builtIn || 'errno' in error || /^ERR_/.test(error.code) ? 'platform' : 'written';
}

/** `assert(condition, message)` passes the project's words on. Node adds to those of its other assertions. */
const isWordedByNode = (error) =>
  errorKind(error) === 'platform' && !(error.operator === '==' && error.generatedMessage === false);

/** The missing value whose name is like that of the variable from which the source reads `member`. */
function namedIn(source, member, hints) {
  const reads = [...source.matchAll(/([\w$]{3,})\s*\.([\w$]+)/g)];
  const holder = reads.findLast((found) => found[2] === member)?.[1].toLowerCase();
  const isLike = (name) => name.length > 2 && (name.endsWith(holder) || holder.endsWith(name));
  if (!holder) return undefined;
  return [...hints.values()].findLast(({ kind, key, giver }) => kind === 'missing' && isLike((key || giver || '').toLowerCase()));
}

/** Marks the hint that would have avoided an accident, with the type that the engine's message asks for. */
function blame({ hints, missed, inspected }, message, source) {
  const [, parameter, type] = /The "(\w+)" argument must be of type (\w+)/.exec(message) ?? [];
  if (parameter && inspected && message.endsWith('instance of Object')) {
    hints.set(parameter, { kind: 'needed', place: inspected, key: '', type, constants: [] });
    return;
  }
  if (parameter && !(missed && message.endsWith('undefined'))) {
    hints.set(parameter, {
      kind: 'needed',
      key: parameter,
      type: /path|src|dest/i.test(parameter) ? 'path' : type,
      constants: [],
    });
    return;
  }
  const called = /([\w$]+) is not a (function|constructor)/.exec(message)?.[1];
  const read = /\((?:reading|setting) '(.*)'\)/.exec(message)?.[1];
  const culprit = [...hints.values()].findLast(({ kind, key }) => kind === 'missing' && key === called) ?? namedIn(source, read, hints) ?? missed;
  if (!culprit) return;
  const ownerOf = (name) => {
    if (name in Object.prototype) return undefined;
    return /^\d+$/.test(name) || name in Array.prototype ? 'array' : name in String.prototype && 'string';
  };
  culprit.kind = 'needed';
  if (called !== undefined && culprit.key === called && ownerOf(called) && !culprit.isMember)
    Object.assign(culprit, { key: '', type: ownerOf(called) });
  else if (called !== undefined) culprit.type = 'function';
  else if (read !== undefined) culprit.type = (!/^(find|sort)$/.test(read) || !culprit.isMember) && ownerOf(read) || 'object';
  else if (parameter) culprit.type = type;
  else if (/iterable/.test(message)) culprit.type = 'array';
  else if (/destructure|to object|'in' operator/.test(message)) culprit.type = 'object';
}

function errorText(error) {
  try {
    return (isError(error) ? `${error.name}: ${error.message}` : `threw ${String(error)}`).slice(0, 300).toWellFormed();
  } catch {
    return 'threw a value';
  }
}

module.exports = { blame, errorKind, errorText, isError, isWordedByNode };

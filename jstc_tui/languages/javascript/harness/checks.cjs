'use strict';
// Evaluates a case's checks.
const { isDeepStrictEqual } = require('node:util');

function holds({ subject, op, expected }, scope, tolerance) {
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
    close: () => Math.abs(actual - wanted) <= tolerance * Math.max(tolerance, Math.abs(wanted)),
    same: () => Object.is(actual, wanted),
    length: () => actual.length === wanted,
    type: () => (wanted === 'array' ? Array.isArray(actual) : typeof actual === wanted),
    instance: () => actual.constructor.name === wanted,
    matches: () => typeof actual === 'string' && new RegExp(wanted).test(actual),
    ok: () => Boolean(actual),
  }[op]();
}

/** The positions of the checks that fail. */
function brokenChecks(checks, scope, tolerance) {
  return checks.flatMap((one, position) => {
    try {
      return holds(one, scope, tolerance) ? [] : [position];
    } catch {
      return [position];
    }
  });
}

module.exports = { brokenChecks };

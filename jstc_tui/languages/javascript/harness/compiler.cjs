'use strict';
// jstc's own TypeScript compiler, for scripts whose answer holds until one of the files that it looked at changes.
const { readFileSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const ts = require('./precompiled.cjs').typescript();

const request = JSON.parse(readFileSync(process.argv[2], 'utf8'));
Error.stackTraceLimit = 0; // The end of the output is what is reported of a crash, and should name the cause.

const consulted = new Set();
const noting = (look) => (file) => {
  consulted.add(path.resolve(file));
  return look(file);
};
const system = { ...ts.sys, readFile: noting(ts.sys.readFile), fileExists: noting(ts.sys.fileExists), directoryExists: noting(ts.sys.directoryExists) };

const answer = (reply) => writeFileSync(process.argv[2], JSON.stringify([reply, [...consulted]]));

module.exports = { answer, request, system, ts };

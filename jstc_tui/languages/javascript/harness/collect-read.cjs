'use strict';
// collect.cjs for Jest and Vitest, which bypass Node's loader: they get instrumented code when they read a source.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const vm = require('node:vm');
const { instrumentedCode, manifest } = require('./sources.cjs');

require('./collect.cjs');

const isSource = (file) => typeof file === 'string' && Object.hasOwn(manifest.files, file);
const contents = (file, options) => {
  const code = instrumentedCode(file);
  return typeof options === 'string' || options?.encoding ? code : Buffer.from(code);
};

const { readFileSync } = fs;
const { readFile } = fs.promises;
const { createContext } = vm;
fs.readFileSync = (file, options) => (isSource(file) ? contents(file, options) : readFileSync(file, options));
fs.promises.readFile = async (file, options) => (isSource(file) ? contents(file, options) : readFile(file, options));
vm.createContext = (...args) => {
  const context = createContext(...args);
  return '__j' in context ? context : Object.defineProperty(context, '__j', { value: globalThis.__j, configurable: true });
};
syncBuiltinESMExports();

// Vitest ends its workers with a signal, which would lose their counts.
process.on('SIGTERM', () => process.exit());

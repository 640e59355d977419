'use strict';
// Whoever reads a source gets its instrumented text. So probes and mutants come ahead of any transform of the project's.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { fileURLToPath } = require('node:url');
const { instrumentedCode, manifest } = require('./sources.cjs');

function instrumented(name, options) {
  const file = name?.protocol === 'file:' ? fileURLToPath(name) : name;
  if (typeof file !== 'string' || !Object.hasOwn(manifest.files, file)) return undefined;
  const code = instrumentedCode(file);
  return typeof options === 'string' || options?.encoding ? code : Buffer.from(code);
}

const { readFileSync } = fs;
const { readFile } = fs.promises;
fs.readFileSync = (file, options) => instrumented(file, options) ?? readFileSync(file, options);
fs.promises.readFile = async (file, options) => instrumented(file, options) ?? readFile(file, options);
syncBuiltinESMExports();

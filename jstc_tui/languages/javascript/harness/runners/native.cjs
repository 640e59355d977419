'use strict';
// Loads modules through Node itself, and so through whatever compilers the project has registered there.
const { existsSync, readFileSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { unguarded } = require('../contacts.cjs');
const host = require('../host.cjs');
const { PROJECT } = require('../places.cjs');
const { asModuleBody } = require('./handover.cjs');

const requireFromProject = Module.createRequire(path.join(PROJECT, 'index.js'));
const compiled = new Map(); // so that loading a file again does not compile it again
const namespaces = new Map();
const scopes = new Map();
const loadPlainly = Module._extensions['.js'];
let hasCompiler = false;
let generation = 0;

// Compilers wrap this one, so it gets their output.
const { _compile: evaluate } = Module.prototype;
Module.prototype._compile = asModuleBody(
  function (code, file, ...rest) {
    if (!file.includes('/node_modules/')) compiled.set(file, [code, file, ...rest]);
    return evaluate.call(this, code, file, ...rest);
  },
  ([, file]) => file,
);

/** Call it once the project's compilers are registered: their work is not that of the code under test. */
function exemptCompilers() {
  hasCompiler = Module._extensions['.js'] !== loadPlainly;
  for (const suffix of Object.getOwnPropertyNames(Module._extensions)) {
    const compile = Module._extensions[suffix];
    const value = (module, file) =>
      compiled.has(file) ? module._compile(...compiled.get(file)) : unguarded(() => compile(module, file));
    Object.defineProperty(Module._extensions, suffix, { value });
  }
}

function inModuleScope(folder) {
  if (!scopes.has(folder)) {
    const file = path.join(folder, 'package.json');
    const outer = () => path.dirname(folder) !== folder && inModuleScope(path.dirname(folder));
    scopes.set(folder, existsSync(file) ? /"type"\s*:\s*"module"/.test(readFileSync(file, 'utf8')) : outer());
  }
  return scopes.get(folder);
}

/** Outside a module package, a compiler turns `import` into `require`. */
const staysModule = (file) =>
  /\.m[jt]s$/.test(file) || (file.endsWith('.js') && !hasCompiler) || unguarded(() => inModuleScope(path.dirname(file)));

async function load(file, isModule) {
  if (!isModule || !staysModule(file)) return { exports: requireFromProject(file) };
  if (!namespaces.has(file)) {
    const query = host.kept.has(file) ? '' : `?fresh=${generation}`;
    namespaces.set(file, await import(`${pathToFileURL(file)}${query}`));
  }
  return { exports: namespaces.get(file) };
}

function unload(files) {
  for (const file of files) {
    const siblings = Module._cache[file]?.parent?.children;
    if (siblings) siblings.length = 0;
    delete Module._cache[file];
  }
  namespaces.clear();
  generation += 1;
}

const loaded = () => [...compiled.keys()].filter((file) => file in Module._cache).concat([...namespaces.keys()]);

module.exports = { exemptCompilers, load, loaded, require: requireFromProject, unload };

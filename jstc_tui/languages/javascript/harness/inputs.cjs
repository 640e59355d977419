'use strict';
// Notes the variables that code reads and the modules that it fails to find, and tells loading from running.
const Module = require('node:module');
const os = require('node:os');
const { dirname, isAbsolute, resolve } = require('node:path');
const { callerOf, note, unguarded, watch } = require('./contacts.cjs');
const { decoyFor, isBystander, machine, temptingValue } = require('./machine.cjs');
const { locate, placeOf } = require('./places.cjs');

const environment = process.env;
// What the engine looks for on any object, and what Vitest asks as it loads a module.
const NO_INPUT = /^(then|toJSON|VITEST_\w+|VITE_NODE_\w+|)$/;
// Express asks for NODE_ENV as it makes an application, and decides by that what its own error page and log say.
const ONLY_FOR_ITS_LOG = /\/node_modules\/express\/lib\/application\.js$/;
let watched = environment;

function read(name) {
  const value = environment[name] ?? null;
  note('reads', name, value && isAbsolute(value) ? placeOf(locate(value)) : '', value);
  return value ?? temptingValue(name);
}

function watchVariables() {
  if (process.env !== watched) Object.assign(environment, process.env);
  const isInput = (caller) => !isBystander(caller) && !ONLY_FOR_ITS_LOG.test(caller);
  const counts = (trap) => !watch.suspended && isInput(callerOf(trap));
  const isVariable = (name) => typeof name === 'string' && !(name in Object.prototype) && !NO_INPUT.test(name);
  const traps = {
    get: (_, name) => (isVariable(name) && counts(traps.get) ? read(name) : environment[name]),
    has: (_, name) => (isVariable(name) && counts(traps.has) ? read(name) !== undefined : name in environment),
    getOwnPropertyDescriptor(_, name) {
      const value = isVariable(name) && counts(traps.getOwnPropertyDescriptor) ? read(name) : environment[name];
      return typeof value === 'string' ? { value, writable: true, enumerable: true, configurable: true } : undefined;
    },
    ownKeys() {
      if (counts(traps.ownKeys)) note('reads', '*');
      return Reflect.ownKeys(environment);
    },
    set: (_, name, value) => Reflect.set(environment, name, value),
  };
  process.env = watched = new Proxy(environment, traps);
  os.homedir = function homedir() {
    const home = counts(homedir) ? read('HOME') : environment.HOME;
    return home ?? `/home/${machine?.user}`;
  };
}

/** Notes that one of the project's modules is missing. Gives a file of settings to load instead, if any. */
function standInFor(path) {
  const place = placeOf(path);
  note('probes', path, place);
  return decoyFor(path, place, null, true) && `${machine.folder}/file.json`;
}

/** The file to load in place of one that `importer` did not find. If there is none, it throws the `error`. */
function missing(specifier, importer, error) {
  const path = /^\.{0,2}\//.test(specifier) && resolve(dirname(importer), specifier);
  if (path && placeOf(path) === 'own') watch.onOwn?.(path);
  const standIn = path && !watch.suspended && !/installed|own/.test(placeOf(path)) && standInFor(path);
  if (!standIn) throw error;
  return standIn;
}

function watchModules() {
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    const outer = watch.loading;
    watch.loading = file.includes('/node_modules/') ? 'dependency' : 'project';
    try {
      return load.call(this, file);
    } finally {
      watch.loading = outer;
    }
  };
  const find = Module._resolveFilename;
  Module._resolveFilename = function (specifier, parent, ...rest) {
    try {
      return unguarded(() => find.call(this, specifier, parent, ...rest));
    } catch (error) {
      return missing(specifier, parent?.filename ?? '.', error);
    }
  };
  // hooks.mjs answers a failed `import` with a module that calls this.
  Object.defineProperty(globalThis, Symbol.for('jstc.missing'), {
    value(path, message) {
      const standIn = standInFor(path);
      if (standIn) return require(standIn);
      throw Object.assign(new Error(message), { code: 'ERR_MODULE_NOT_FOUND' });
    },
  });
}

function install() {
  watchVariables();
  watchModules();
  Module.syncBuiltinESMExports();
}

module.exports = { environment, install, missing, watchVariables };

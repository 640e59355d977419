'use strict';
// Loads the project's modules instrumented where no runner does, and loads them again cheaply by keeping their compiled code.
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const vm = require('node:vm');
const { awaitTopLevels, compiledCode, isCompiled, serveCompiled } = require('./compiled.cjs');
const { instrumentedCode, manifest } = require('./sources.cjs');

const WRAPPER = ['exports', 'require', 'module', '__filename', '__dirname'];
// Rough microseconds to evaluate a module once more.
const COMMONJS_COST = 60;
const ES_MODULE_COST = 6000;

const compiled = new Map();
const namespaces = new Map();
const loaded = new Set();
const requireFromProject = Module.createRequire(path.resolve('index.js'));
const kept = new Set(manifest.kept);
let generation = 0;

function compile(file) {
  const options = { filename: file, importModuleDynamically: vm.constants?.USE_MAIN_CONTEXT_DEFAULT_LOADER };
  const code = instrumentedCode(file, isCompiled(file) ? compiledCode(file) : undefined);
  return { run: vm.compileFunction(code, WRAPPER, options), require: Module.createRequire(file) };
}

function evaluate(module, file) {
  if (!compiled.has(file)) compiled.set(file, compile(file));
  if (!kept.has(file)) loaded.add(file);
  const { run, require } = compiled.get(file);
  return run.call(module.exports, module.exports, require, module, file, path.dirname(file));
}

const loadPlainly = Module._extensions['.js'];
Module._extensions['.js'] = (module, file) =>
  (manifest.files[file]?.module === false ? evaluate : loadPlainly)(module, file);
serveCompiled(evaluate);

const isNativeModule = (file) => manifest.files[file]?.module && !isCompiled(file);

if (Object.keys(manifest.files).some(isNativeModule)) {
  Module.register('./hooks.mjs', pathToFileURL(__filename), { data: [...kept] });
}

/** What importing gives: a CommonJS module's exports, or an ES module's namespace. */
async function load(file) {
  if (isCompiled(file)) await awaitTopLevels(file, requireFromProject);
  if (!isNativeModule(file)) return { exports: requireFromProject(file) };
  const query = kept.has(file) ? '' : `?fresh=${generation}`;
  if (!namespaces.has(file)) namespaces.set(file, await import(`${pathToFileURL(file)}${query}`));
  return { exports: namespaces.get(file) };
}

function unloadAll() {
  for (const file of loaded) {
    const siblings = Module._cache[file]?.parent?.children;
    if (siblings) siblings.length = 0;
    delete Module._cache[file];
  }
  loaded.clear();
  namespaces.clear();
  generation += 1;
}

const loadedCost = () => loaded.size * COMMONJS_COST + namespaces.size * ES_MODULE_COST;

module.exports = { load, loadedCost, require: requireFromProject, unloadAll };

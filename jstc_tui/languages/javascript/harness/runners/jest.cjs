'use strict';
// Jest 26 and later, in one process.
const { readFileSync } = require('node:fs');
const path = require('node:path');
const { setImmediate: nextTurn } = require('node:timers/promises');
const vm = require('node:vm');
const { awaitable, hooksAround } = require('./hooks.cjs');
const { filesToRun, plan, whenLoaded } = require('./plan.cjs');

const MODULE_COST = 400;
// These deal with the process, which all realms share. The rest of the harness makes and compares the realm's values.
const SHARED = /\/(compiled|contacts|guard|host|inputs|machine|places|sources|watching)\.cjs$/;

const TRANSFORMS_AND_RESOLVES = ['transform', 'resolveModule', 'getModuleID', 'getMockModule', 'resolveStubModuleName'];

whenLoaded(/@jest\/core\/build\/(index|jest)\.js$/, ({ exports: { SearchSource } }) => {
  const { getTestPaths } = SearchSource.prototype;
  const searches = []; // one for each project, and Jest starts them all at once
  let chosen;
  async function search(source, args) {
    const found = await getTestPaths.apply(source, args);
    const matches = (file) => source.isTestFilePath(file);
    return { found, matches, root: source._context.config.rootDir, tests: found.tests.map((test) => test.path) };
  }
  SearchSource.prototype.getTestPaths = async function (...args) {
    const number = searches.push(search(this, args)) - 1;
    chosen ??= nextTurn().then(() => Promise.all(searches)).then(filesToRun);
    const tests = (await chosen)[number].map((file) => ({ context: this._context, path: file }));
    return { ...(await searches[number]).found, tests };
  };
});

whenLoaded(/jest-runtime\/build\/index\.js$/, (module) => {
  const Runtime = module.exports.default ?? module.exports;
  class Hosting extends Runtime {
    constructor(config, environment, ...rest) {
      super(config, environment, ...rest);
      if (plan.serves) prepareToServe(this, environment, config);
      if (plan.mutants) tryMutants(environment);
    }
  }
  module.exports = module.exports.default ? { ...module.exports, __esModule: true, default: Hosting } : Hosting;
});

function onEvent(environment, listener) {
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    if (event.name === 'test_start') listener(event.test);
    return own?.(event, state);
  };
}

const hooksOf = (test) =>
  hooksAround(test.parent, ({ hooks }, kind) => hooks.filter(({ type }) => type === kind).map(({ fn }) => awaitable(fn, {})));

function tryMutants(environment) {
  const { withMutants, NO_TIMEOUT } = require('./mutants.cjs');
  onEvent(environment, (test) => {
    if (!test.fn || test.concurrent || test.failing) return;
    test.fn = withMutants(awaitable(test.fn, {}), hooksOf(test), test.timeout);
    test.timeout = NO_TIMEOUT;
  });
}

/** A `require` for the harness, which evaluates it among the globals that Jest gives to tests. */
function requireIn(context) {
  const modules = new Map();
  const { compileFunction } = vm;
  return function inRealm(file) {
    if (!path.isAbsolute(file) || SHARED.test(file)) return require(file);
    if (!modules.has(file)) {
      const module = { exports: {} };
      modules.set(file, module);
      const [folder, options] = [path.dirname(file), { filename: file, parsingContext: context }];
      const body = compileFunction(readFileSync(file, 'utf8'), ['module', 'require', '__dirname', '__filename', 'Buffer'], options);
      body(module, (name) => inRealm(name.startsWith('.') ? path.join(folder, name) : name), folder, file, Buffer);
    }
    return modules.get(file).exports;
  };
}

/** The object's members, and theirs. Where Jest keeps its parts differs between versions, but not what they are like. */
function partsOf(runtime) {
  const inside = (owner) => Object.values(owner).filter((part) => typeof part === 'object' && part !== null);
  const isJests = (part) => !('getVmContext' in part || 'rootDir' in part || Array.isArray(part));
  return [...new Set(inside(runtime).filter(isJests).flatMap((part) => [part, ...inside(part)]))];
}

/** Resolving and transforming are Jest's own work. Only the bodies of modules are watched. */
function watchOnlyModules(runtime, parts) {
  const { unguarded } = require('../contacts.cjs');
  const { missing } = require('../inputs.cjs');
  const { asModuleBody } = require('./handover.cjs');
  const exempt = (owner, name) => {
    const original = owner[name];
    if (original) owner[name] = (...args) => unguarded(() => original.apply(owner, args));
  };
  const { requireModuleOrMock } = runtime;
  runtime.requireModuleOrMock = (from, name) => {
    try {
      return unguarded(() => requireModuleOrMock.call(runtime, from, name));
    } catch (error) {
      return require(missing(error.code === 'MODULE_NOT_FOUND' && error.moduleName === name ? name : '', from, error));
    }
  };
  exempt(runtime, 'unstable_shouldLoadAsEsm');
  for (const part of parts.filter((one) => one.transformJson || one.isCoreModule)) {
    for (const name of TRANSFORMS_AND_RESOLVES.filter((one) => part[one])) {
      exempt(part, name);
      part[`${name}Async`] &&= async (...args) => part[name](...args); // only synchronous work can be exempt
    }
  }
  const watched = (body) => asModuleBody(body, ([module]) => module?.filename ?? '');
  const { compileFunction } = vm;
  const { runInContext } = vm.Script.prototype;
  vm.compileFunction = (code, names, options) =>
    (names?.[0] === 'module' && names.includes('jest') ? watched : (body) => body)(compileFunction(code, names, options));
  vm.Script.prototype.runInContext = function (...args) {
    const result = runInContext.apply(this, args);
    if (typeof result?.['Object.<anonymous>'] === 'function') result['Object.<anonymous>'] = watched(result['Object.<anonymous>']);
    return result;
  };
}

function prepareToServe(runtime, environment, config) {
  const { beforeSetUp, serve } = require('./handover.cjs');
  const realm = environment.global;
  const from = path.join(config.rootDir, 'index.js');
  // Jest's copy of the process would not be watched. Node itself needs the real `nextTick`, whatever timers are faked.
  const { nextTick } = process;
  Object.defineProperty(process, 'nextTick', { get: () => nextTick, set() {} });
  realm.process = process;
  beforeSetUp(requireIn(environment.getVmContext()), realm);
  watchOnlyModules(runtime, partsOf(runtime));

  const isRecord = (entry) => typeof entry?.loaded === 'boolean' || entry?.then || entry instanceof vm.Module;
  let known;
  const maps = () => (known ??= partsOf(runtime).filter((part) => part instanceof Map)).filter((map) => isRecord(map.values().next().value));
  let hooks;
  onEvent(environment, (test) => (hooks = hooksOf(test)));
  process[Symbol.for('jstc.serve')] = () => {
    const top = realm.jasmine?.getEnv?.().topSuite(); // Jest 26 runs tests with Jasmine
    const jasmine = (fns) => fns.map(({ fn }) => awaitable(fn, {}));
    realm.Error.stackTraceLimit = Error.stackTraceLimit = 10;
    return serve({
      hooks: hooks ?? { before: jasmine(top.beforeFns), after: jasmine(top.afterFns) },
      moduleCost: MODULE_COST,
      async load(file) {
        if (!runtime.unstable_shouldLoadAsEsm(file)) return { exports: runtime.requireModuleOrMock(from, file) };
        const module = await runtime.unstable_importModule(from, file);
        if (module.status === 'errored') throw module.error;
        return { exports: module.namespace };
      },
      require: (name) => runtime.requireModuleOrMock(from, name),
      loaded: () => [...new Set(maps().flatMap((map) => [...map.keys()]))],
      unload: (files) => maps().forEach((map) => files.forEach((file) => map.delete(file))),
    });
  };
}

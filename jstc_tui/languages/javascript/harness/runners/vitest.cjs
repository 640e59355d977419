'use strict';
// Vitest. Its first process compiles, and has vitest-files.mjs as a reporter. Its children run the tests.
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { pathToFileURL } = require('node:url');
const vm = require('node:vm');
const { hooksAround } = require('./hooks.cjs');
const { filesToRun, plan } = require('./plan.cjs');

const MODULE_COST = 3000;
const REPORTS_SENT_MS = 120; // Vitest holds them back for 100, and minds if their answer is not read soon
const BUNDLED_SETTINGS = /\.timestamp-[\w-]+\.mjs$/;

/** Vite writes a bundle of each file of settings into the project, which is read-only here. */
function bundleElsewhere() {
  const folder = path.dirname(process.env.JSTC_PLAN);
  const { mkdir, writeFile } = fs.promises;
  fs.promises.mkdir = async (name, ...rest) => (String(name).replace(/\/$/, '').endsWith('/.vite-temp') ? undefined : mkdir(name, ...rest));
  fs.promises.writeFile = (file, ...rest) =>
    writeFile(BUNDLED_SETTINGS.test(file) ? path.join(folder, path.basename(file)) : file, ...rest);
  Module.syncBuiltinESMExports();
  const hooks = `
    import { readFileSync } from 'node:fs';
    const isBundle = (url) => ${BUNDLED_SETTINGS}.test(url);
    export const resolve = (url, context, next) => (isBundle(url) ? { url, shortCircuit: true } : next(url, context));
    export function load(url, context, next) {
      if (!isBundle(url)) return next(url, context);
      const source = readFileSync(new URL(url.split('/').pop(), ${JSON.stringify(`${pathToFileURL(folder)}/`)}));
      return { format: 'module', source, shortCircuit: true };
    }`;
  Module.register(`data:text/javascript,${encodeURIComponent(hooks)}`);
}

/** Makes each project run the files of the plan, in a child process. */
function choose(vitest) {
  const projects = vitest.projects.filter(({ config }) => !config.browser?.enabled);
  const searches = projects.map((project) => project.globTestFiles.bind(project));
  const listed = (found) => found.testFiles ?? found;
  async function search(filters) {
    const found = await Promise.all(searches.map((one) => one(filters)));
    const described = projects.map((project, number) => ({
      root: project.config.root,
      matches: (file) => project.matchesTestGlob?.(file, () => '') ?? false,
      tests: listed(found[number]),
    }));
    return { found, chosen: filesToRun(described) };
  }
  let searched;
  for (const project of vitest.projects) {
    const { config } = project;
    Object.assign(config, { pool: 'forks', poolOptions: {}, poolMatchGlobs: [], isolate: true, retry: 0, bail: 0 });
    Object.assign(config, { fileParallelism: false, maxWorkers: 1, minWorkers: 1, testNamePattern: undefined });
    Object.assign(config.sequence, { shuffle: false, concurrent: false });
    // For a page, Vite serves no file from outside the project unless it is allowed to.
    (project.vite ?? project.server).config.server.fs.allow.push(path.join(process.env.JSTC_PLAN, '../..'), path.dirname(__dirname));
    if (plan.timeout) config.testTimeout = plan.timeout;
    if (plan.mutants) config.setupFiles = [...config.setupFiles, plan.setUp];
    project.globTestFiles = async (filters) => {
      const { found, chosen } = await (searched ??= search(filters));
      const testFiles = chosen[projects.indexOf(project)] ?? [];
      return Array.isArray(found[0]) ? testFiles : { testFiles, typecheckTestFiles: [] };
    };
  }
}

/** Vitest runs a suite's `afterEach` hooks in reverse, and then what its `beforeEach` hooks returned. */
function hooksOf({ getHooks }, { task }) {
  const cleanUps = [];
  const call = (hook, suite, kind) => async () => {
    const result = await hook(task.context, suite);
    if (kind === 'beforeEach' && typeof result === 'function') cleanUps.push(result);
  };
  const own = (suite, kind) => {
    const hooks = getHooks(suite)[kind].map((hook) => call(hook, suite, kind));
    return kind === 'afterEach' ? hooks.reverse() : hooks;
  };
  const { before, after } = hooksAround(task.suite ?? task.file, own, (suite) => !('filepath' in suite) && (suite.suite ?? suite.file));
  const cleanUp = async () => {
    while (cleanUps.length > 0) await cleanUps.pop()();
  };
  return { before, after: before.length > 0 ? [...after, cleanUp] : after };
}

/** Called by a set-up file, before each test. */
function tryMutants(api, context) {
  const { withMutants } = require('./mutants.cjs');
  const { task } = context;
  if (!task.fails) api.setFn(task, withMutants(api.getFn(task), hooksOf(api, context)));
}

/** An `import()` in a source waits for the first process, and may look in vain for a file that another machine has. */
function watchImports() {
  const host = require('../host.cjs');
  const { missing } = require('../inputs.cjs');
  const watched = (importer, file) => async (name, ...rest) => {
    host.importing += 1;
    try {
      return await importer(name, ...rest);
    } catch (error) {
      const local = /^\/(?!@fs)/.test(name) ? path.join(process.cwd(), name) : name;
      const settings = require(missing(error.code === 'ERR_MODULE_NOT_FOUND' ? String(local) : '', file, error));
      return { ...settings, default: settings };
    } finally {
      host.importing -= 1;
    }
  };
  const { runInThisContext } = vm;
  vm.runInThisContext = (code, options) => {
    const body = runInThisContext(code, options);
    const at = /^'use strict';async \((.*?)\)/.exec(code)?.[1].split(',').indexOf('__vite_ssr_dynamic_import__') ?? -1;
    return at < 0 ? body : (...args) => body(...args.with(at, watched(args[at], options.filename)));
  };
}

/** Called by the one test, with Vitest's API and its own `import()`. */
async function serve(api, context, importer) {
  const native = require('./native.cjs');
  const state = globalThis.__vitest_worker__;
  const modules = state.evaluatedModules?.idToModuleMap ?? state.moduleCache;
  const evaluated = () => [...modules].filter(([, module]) => module.promise);
  await sleep(REPORTS_SENT_MS);
  // What a test logs goes to the first process, and not to this one's output.
  console._stdout = console._stderr = new (require('node:stream').Writable)({ write: (_chunk, _encoding, done) => done() });
  native.exemptCompilers();
  const namespaces = new Map();
  return require('./handover.cjs').serve({
    hooks: hooksOf(api, context),
    moduleCost: MODULE_COST,
    async load(file, isModule) {
      if (!isModule && /\.c?js$/.test(file)) return native.load(file, false);
      if (!namespaces.has(file)) namespaces.set(file, await importer(file));
      return { exports: namespaces.get(file) };
    },
    require: native.require,
    loaded: () => [...evaluated().map(([file]) => file), ...native.loaded()],
    unload(files) {
      const dropped = new Set(files);
      const kept = evaluated().filter(([file]) => !dropped.has(file));
      for (const [file] of kept) Map.prototype.delete.call(modules, file);
      api.vi.resetModules();
      for (const [file, module] of kept) Map.prototype.set.call(modules, file, module);
      namespaces.clear();
      native.unload(files);
    },
  });
}

process[Symbol.for('jstc.vitest')] = { choose, serve, tryMutants };

if (!process.send) bundleElsewhere();
else if (plan.serves) {
  require('./handover.cjs').beforeSetUp();
  require('./native.cjs');
  watchImports();
}

'use strict';
// Preload this to measure any test runner: at exit it writes the ids of the goals reached into $JSTC_HITS.
const { writeFileSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const vm = require('node:vm');
const { allocate, state } = require('./probes.cjs');
const { runner } = require('./runners/plan.cjs').plan;
const { manifest } = require('./sources.cjs');

require('./reading.cjs');
allocate(manifest.goals);

// Jest gives each file its own globals.
const { createContext } = vm;
vm.createContext = (...args) => {
  const context = createContext(...args);
  return '__j' in context ? context : Object.defineProperty(context, '__j', { value: globalThis.__j, configurable: true });
};

// Preloads also run in the thread of the module hooks, which only reads.
if (require('node:worker_threads').isMainThread) {
  const importsNatively = /mocha|node/.test(runner) && Object.values(manifest.files).some(({ module }) => module);
  if (importsNatively) Module.register('./hooks.mjs', pathToFileURL(__filename));
  const report = path.join(process.env.JSTC_HITS, `${process.pid}.json`);
  process.on('exit', () => writeFileSync(report, JSON.stringify(state.hits)));
  process.on('SIGTERM', () => process.exit()); // Vitest ends its workers so, which would lose their counts
}

'use strict';
// Preload this to measure any Node process: at exit it writes the ids of the goals reached into $JSTC_HITS.
const { writeFileSync } = require('node:fs');
const path = require('node:path');
const { isMainThread } = require('node:worker_threads');

// Preloads also run in the thread of the module hooks, which must not register them again.
if (isMainThread) {
  const { allocate, state } = require('./probes.cjs');
  allocate(require('./sources.cjs').manifest.goals);
  require('./loader.cjs');
  const report = path.join(process.env.JSTC_HITS, `${process.pid}.json`);
  process.on('exit', () => writeFileSync(report, JSON.stringify(state.hits)));
}

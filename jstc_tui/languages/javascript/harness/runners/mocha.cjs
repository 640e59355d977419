'use strict';
// Mocha, in its own process or in the child that it starts for Node's options.
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { unguarded } = require('../contacts.cjs');
const host = require('../host.cjs');
const { awaitable, hooksAround } = require('./hooks.cjs');
const { filesToRun, plan, whenLoaded } = require('./plan.cjs');

const COMMONJS_COST = 200;
const ES_MODULE_COST = 6000;

const hooksOf = (suite, context) =>
  hooksAround(suite, (one, kind) => one[`_${kind}`].map(({ fn, ctx }) => awaitable(fn, Object.assign(ctx, context))));

/** It becomes the only test, so the interface does not matter. */
function addServer(Mocha, root) {
  const { serve } = require('./handover.cjs');
  const { exemptCompilers, ...native } = require('./native.cjs');
  const test = new Mocha.Test('hosts jstc', () => {
    exemptCompilers();
    const { manifest } = process.env.JSTC_MANIFEST ? require('../sources.cjs') : { manifest: { files: {} } };
    const hasModules = Object.values(manifest.files).some(({ module }) => module);
    const moduleCost = hasModules ? ES_MODULE_COST : COMMONJS_COST;
    const forever = serve({ ...native, moduleCost, hooks: hooksOf(root, { currentTest: test }) });
    if (hasModules) unguarded(() => Module.register('../hooks.mjs', pathToFileURL(__filename), { data: [...host.kept] }));
    return forever;
  });
  Object.assign(root, { tests: [], suites: [] }).addTest(test);
  test.timeout(0);
}

function tryMutants(root) {
  const { withMutants } = require('./mutants.cjs');
  root.eachTest((test) => {
    if (!test.fn) return;
    test.fn = withMutants(awaitable(test.fn, test.ctx), hooksOf(test.parent, { currentTest: test }), test.timeout());
    test.timeout(0);
  });
}

whenLoaded(/mocha\/lib\/mocha\.c?js$/, ({ exports: Mocha }) => {
  let isChosen = false;
  for (const name of ['loadFiles', 'loadFilesAsync']) {
    const load = Mocha.prototype[name];
    Mocha.prototype[name] = function (...args) {
      const first = [this.options.file ?? []].flat().map((file) => path.resolve(file));
      const tests = this.files.filter((file) => !first.includes(file) && !Object.hasOwn(plan.files, file));
      if (!isChosen) this.files = [...first, ...filesToRun([{ tests }])[0]];
      isChosen = true;
      return load.apply(this, args);
    };
  }
  const { run } = Mocha.prototype;
  Mocha.prototype.run = function (...args) {
    if (!plan.own) Object.assign(this.options, { grep: undefined, invert: false });
    if (plan.serves) addServer(Mocha, this.suite);
    if (plan.mutants) tryMutants(this.suite);
    return run.apply(this, args);
  };
});

if (plan.serves) {
  require('./handover.cjs').beforeSetUp();
  require('./native.cjs');
}

'use strict';
// Hands the one test of a run over to worker.cjs or reflect.cjs, which never give it back.
const { writeSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { take, unguarded, watch } = require('../contacts.cjs');
const host = require('../host.cjs');
const { plan } = require('./plan.cjs');

const HARNESS = path.dirname(__dirname);
const { queueMicrotask } = globalThis;
let inRealm = require;
let endSetUp = () => {};
let isReady = false;

const say = (line) => writeSync(Number(process.env.JSTC_OUT), `${JSON.stringify(line)}\n`);

/** The inputs of a source that a set-up file loads are those of every test. Its first probe shows that it runs. */
function watchSourcesInSetUp(probes) {
  const { fileOfGoal, manifest } = require('../sources.cjs');
  for (const file of manifest.kept) host.kept.add(file);
  const { hit } = probes;
  probes.hit = (id) => {
    host.kept.add(fileOfGoal(id));
    if (watch.suspended) {
      Object.assign(watch, { suspended: 0, loading: 'project' });
      queueMicrotask(() => isReady || Object.assign(watch, { suspended: 1, loading: '' }));
    }
    hit(id);
  };
  endSetUp = () => Object.assign(probes, { hit });
  process.on('exit', () => isReady || unguarded(() => say({ contacts: take() })));
}

/** Call it before the set-up files run, so that what they keep of Node's functions is guarded. */
function beforeSetUp(requireInRealm = require, realm = globalThis) {
  inRealm = requireInRealm;
  Object.assign(watch, { suspended: 1, trusting: true });
  host.runner = plan.runner;
  require('../watching.cjs');
  if (!process.env.JSTC_MANIFEST) return;
  inRealm(path.join(HARNESS, 'probes.cjs')).allocate(require('../sources.cjs').manifest.goals);
  watchSourcesInSetUp(realm.__j);
}

/** `parts` are those that host.cjs lists. */
function serve(parts) {
  endSetUp();
  isReady = true;
  Object.assign(host, parts);
  for (const file of host.loaded()) host.kept.add(file);
  for (const event of ['uncaughtException', 'unhandledRejection']) process.removeAllListeners(event);
  Object.assign(watch, { suspended: 1, loading: '' });
  require('../inputs.cjs').watchVariables(); // a set-up file may have put a copy in their place
  say({ ready: true, contacts: take() });
  inRealm(path.join(HARNESS, plan.serves));
  Module.syncBuiltinESMExports();
  Object.assign(watch, { suspended: 0, trusting: false });
  return new Promise(() => {});
}

/** The function, as one that is watched even though the runner calls it in the midst of its own work. */
const asModuleBody = (body, fileOf) =>
  function (...args) {
    if (!isReady) return body.apply(this, args);
    const { suspended, loading } = watch;
    Object.assign(watch, { suspended: 0, loading: fileOf(args).includes('/node_modules/') ? 'dependency' : 'project' });
    try {
      return body.apply(this, args);
    } finally {
      Object.assign(watch, { suspended, loading });
    }
  };

module.exports = { asModuleBody, beforeSetUp, serve };

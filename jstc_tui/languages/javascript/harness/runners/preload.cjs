'use strict';
// Preloaded into each process of the project's runner. It keeps all the project's settings but the choice of files.
const { ChildProcess } = require('node:child_process');
const { isMainThread } = require('node:worker_threads');
const { plan } = require('./plan.cjs');

/** The runner may run tests in a child, which then needs the worker's line to jstc. */
function passLineOn() {
  const line = [process.env.JSTC_IN, process.env.JSTC_OUT].map(Number);
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    if (options.file !== process.execPath) return spawn.call(this, options);
    const own = Array.isArray(options.stdio) ? options.stdio : Array(3).fill(options.stdio ?? 'pipe');
    const stdio = Array.from({ length: Math.max(...line) + 1 }, (_, fd) => own[fd] ?? (line.includes(fd) ? fd : 'ignore'));
    return spawn.call(this, { ...options, stdio });
  };
}

if (plan.serves && process.env.JSTC_MANIFEST) require('../reading.cjs');
if (isMainThread) {
  if (plan.serves) passLineOn();
  require(`./${plan.runner}.cjs`);
}

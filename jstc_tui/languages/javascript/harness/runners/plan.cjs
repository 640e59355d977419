'use strict';
// What one run of the project's runner is for, as hosting.py wrote it into $JSTC_PLAN.
const { readFileSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');

/**
 * runner    its name
 * files     {file to run: the path in the project that it stands for}
 * own       whether the files that the project's settings choose run too, but for those to `skip`
 * serves    the script of the harness to host, in the runner's `project` of that number
 * sources   if there are any, it only writes into `answer` which project each belongs to
 * mutants   those to try the tests against
 */
const plan = JSON.parse(readFileSync(process.env.JSTC_PLAN, 'utf8'));

/** Calls `change(module)` whenever a file whose path matches has been loaded by Node. */
function whenLoaded(pattern, change) {
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    load.call(this, file);
    if (pattern.test(file)) change(this);
  };
}

/** How likely it is that the project runs the file, or the tests of that source. Compared from the left. */
function claimOn(file, { root, matches, tests }) {
  const { dir, name, ext } = path.parse(file);
  const folders = new Set(dir.split(path.sep));
  const shared = tests.map((test) => path.dirname(test).split(path.sep).filter((step) => folders.has(step)).length);
  const beside = ['test', 'spec'].some((kind) => matches(path.join(dir, `${name}.${kind}${ext}`)));
  return [matches(file), file.startsWith(root + path.sep), beside, Math.max(0, ...shared), root.length];
}

function projectFor(file, projects) {
  if (projects.length === 1) return 0;
  const claims = projects.map((project) => claimOn(file, project));
  const lead = (one, other) => one.map((part, at) => part - other[at]).find(Boolean) ?? 0;
  return claims.reduce((best, claim, number) => (lead(claim, claims[best]) > 0 ? number : best), 0);
}

/** For each of the runner's projects, given as `{ root, matches(file), tests }`, the files that it is to run. */
function filesToRun(projects) {
  if (plan.sources) {
    writeFileSync(plan.answer, JSON.stringify(plan.sources.map((source) => projectFor(source, projects))));
    process.exit(0);
  }
  const skipped = new Set(plan.skip);
  const chosen = projects.map(({ tests }) => (plan.own ? tests.filter((test) => !skipped.has(test)) : []));
  for (const [file, home] of Object.entries(plan.files)) chosen[plan.project ?? projectFor(home, projects)].push(file);
  return chosen;
}

module.exports = { filesToRun, plan, whenLoaded };

'use strict';
// The warm worker. It speaks the format in languages/wire.py.
const { existsSync, readSync, writeSync } = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const path = require('node:path');
const { inspect } = require('node:util');

const { manifest } = require('./sources.cjs'); // first, so that the guard does not see its reads
const host = require('./host.cjs');
const loader = require(host.runner ? './hosted-loader.cjs' : './loader.cjs');
const guard = require('./watching.cjs');
const { brokenChecks } = require('./checks.cjs');
const { isVerifier } = require('./clients.cjs');
const contacts = require('./contacts.cjs');
const { comparisons, endOf, sourceAt } = require('./ending.cjs');
const { blame, errorText } = require('./errors.cjs');
const { Execution, haltFor } = require('./execute.cjs');
const frameworks = require('./frameworks/index.cjs');
const inputs = require('./inputs.cjs');
const { machine } = require('./machine.cjs');
const { isObject } = require('./members.cjs');
const { supply } = require('./needs.cjs');
const { forgetRemovedFolders, hasStrayed, PROJECT } = require('./places.cjs');
const { addHint, allocate, begin, imported, state } = require('./probes.cjs');
const { allContacts, loadedSources, noteLoaded, noteUnloaded, whyNotAgain } = require('./reloading.cjs');
const { seamsOf } = require('./seams.cjs');
const { learnHooks, runHooks } = require('./set-up-hooks.cjs');
const { snapshot } = require('./snapshot.cjs');
const support = require('./support.cjs');
const { isAsyncFixture, Scope } = require('./values.cjs');
const {
  closeLeftovers,
  hasPendingWork,
  install,
  rehearseBackgroundTimers,
  rememberGlobals,
  reset,
  settle,
  spareOpen,
  vary,
  world,
} = require('./world.cjs');

const STEP_LIMIT = 300_000;
const MEMORY_LIMIT = 700 * 2 ** 20; // reloaded ES modules are never freed
// Costs are rough microseconds. Unlike time, they are the same on every run.
const RUN_COST = 250;
const FILES_COST = 1500;
const TURN_COST = 500;
const SEAMS_COST = 10_000;
const HOOK_COST = 50;

allocate(manifest.goals);
const USUAL_VARIATION = machine?.variation ?? 0;
install();
vary(USUAL_VARIATION);
syncBuiltinESMExports();
if (host.runner) spareOpen();
const unwrapGlobals = rememberGlobals();
const { stringify, parse } = JSON;
let globals = {};
let loadSteps = 0;
let spentSinceLoad = 0;
let runs = 0;
let bounds;
const leaked = new Set(); // global variables that calls have made since the modules were loaded

const reloadCost = () => loader.loadedCost() + loadSteps / 4;

function reload() {
  loader.unloadAll();
  noteUnloaded();
  supply({}, []);
  unwrapGlobals();
  for (const name of leaked) delete globalThis[name];
  leaked.clear();
  loadSteps = spentSinceLoad = 0;
}

const BUILT_INS = [Object, Array, Function, String, Promise, Error].flatMap((type) => [type, type.prototype]);
const fingerprint = () => [...BUILT_INS, inputs.environment].map((owner) => Object.keys(owner).length).join();

/** A library that loads late may keep objects there, and would miss them. */
const isPlainGlobal = (name) => !isObject(Object.getOwnPropertyDescriptor(globalThis, name).value ?? {});

function failureOf(halt, leftover) {
  if (state.exhausted) return ['timeout', 'it runs too long'];
  if (world.lateErrors.length > 0) return ['crashed', errorText(world.lateErrors[0])];
  if (halt) return [halt.status, halt.error];
  return leftover ? ['timeout', `it leaves ${leftover} open`] : ['ok', ''];
}

/** What a module has set going belongs to its loading. */
async function rehearseLoading() {
  await settle(() => false);
  await rehearseBackgroundTimers();
}

/** `import:` names a library as ES modules see it, which `require` may not give. It is known once they have loaded. */
function library(name) {
  if (name.startsWith('import:')) return imported.get(name.slice('import:'.length));
  return name === 'globalThis' ? globalThis : loader.require(name);
}

async function importAll(testCase) {
  const modules = new Map();
  const needs = testCase.imports.flatMap(({ module }) => manifest.needs[module] ?? []);
  supply(Object.assign({}, ...needs.map(({ settings }) => settings)), [...new Set(needs.flatMap(({ logs }) => logs))]);
  contacts.watch.loading = 'project';
  try {
    for (const { module } of testCase.imports.filter(({ external }) => !external))
      modules.set(module, (await loader.load(path.resolve(manifest.root, module))).exports);
    for (const { module } of testCase.imports.filter(({ external }) => external)) modules.set(module, library(module));
    if (machine) await rehearseLoading();
  } finally {
    contacts.watch.loading = '';
  }
  return modules;
}

function noteIfAbsent(file) {
  if (!existsSync(file)) addHint({ kind: 'absent', key: path.relative(support.tempPath(), file) });
}

async function run(testCase, { describe, observe, snaps, trace, mutant = -1, limit = STEP_LIMIT }) {
  const costBefore = reloadCost();
  reset();
  contacts.take();
  state.mutant = mutant;
  begin(mutant < 0 ? Infinity : 10 * STEP_LIMIT);
  let modules;
  try {
    modules = await importAll(testCase);
  } catch (error) {
    const failure = { status: 'accident', error: `cannot load: ${errorText(error)}`, unloadable: true };
    const again = mutant < 0 && whyNotAgain(error);
    if (again) Object.assign(failure, { again, spoiled: true });
    return { ...failure, contacts: allContacts(), cost: RUN_COST };
  }
  const atLoad = { hits: state.hits, infected: state.infected };
  noteLoaded(state.hits);
  loadSteps += state.steps;
  const loading = reloadCost() - costBefore;
  closeLeftovers();
  const unprepared = await runHooks(host.hooks.before);
  reset();
  if (globals.print !== fingerprint()) globals = { print: fingerprint(), restore: guard.unguarded(support.restoreGlobals) };
  begin(limit);
  if (trace) state.trace = { scalars: new Set(), texts: [], inputs: new WeakSet(), replies: new WeakMap(), hints: new Map(), comparisons: new Map(), count: 0 };

  const declared = Object.keys(globalThis);
  const scope = new Scope(modules, describe);
  contacts.watch.onOwn = (file) => state.trace && scope.usesFiles && guard.unguarded(() => noteIfAbsent(file));
  const execution = new Execution(scope, testCase, snaps && bounds);
  let halt = unprepared ?? (await execution.run());

  // One in a listener or a callback halts nothing, and has the same cure.
  const accident = halt?.status === 'accident' ? halt : world.lateErrors.map(haltFor).find(({ status }) => status === 'accident');
  if (trace && accident) blame(state.trace, accident.error, scope.doubles.hasReplies ? sourceAt(endOf([accident.cause])) : '');
  const { hits, infected, steps, exhausted } = state;
  const reply = { hits, infected, steps, hints: [...(state.trace?.hints.values() ?? [])], received: scope.received };
  if (process.exitCode !== undefined) world.uses.add('exit');
  for (const name of Object.keys(globalThis).slice(declared.length).filter(isPlainGlobal)) {
    leaked.add(name);
    world.uses.add(`global ${name}`);
  }
  reply.uses = [...world.uses];
  if (mutant < 0) reply.end = endOf([execution.steps.at(-1)?.error, halt?.cause, state.caught[0]]);
  reply.comparisons = comparisons();
  state.trace = null;
  begin(STEP_LIMIT); // what looking at the results runs is not coverage
  try {
    reply.results = execution.results();
    if (!halt) reply.broken = brokenChecks(testCase.checks, scope, bounds.tolerance);
    if (observe) {
      if (snaps && !halt) reply.snapshot = snapshot(execution, bounds);
      execution.steps.forEach((step, index) => {
        const shown = step.how === 'resolved' ? step.resolved : step.value;
        reply.results[index].text ||= inspect(shown, { depth: 2, breakLength: Infinity }).slice(0, 300).toWellFormed();
      });
      Object.assign(reply, { output: world.output.toWellFormed(), hits: [...atLoad.hits, ...hits] });
      reply.infected = [...atLoad.infected, ...infected];
      await rehearseBackgroundTimers();
    }
    frameworks.cleanUp();
  } catch (error) {
    world.lateErrors.push(error);
  }
  scope.doubles.restore();
  try {
    guard.unguarded(support.cleanUp);
  } catch {
    contacts.note('alters', 'the folder for temporary files');
    guard.unguarded(support.cleanUp);
  }
  if (hasStrayed()) {
    contacts.note('alters', 'the working folder');
    process.chdir(PROJECT);
  }
  forgetRemovedFolders();
  guard.forgetClosedDescriptors();
  if (globals.print !== fingerprint()) {
    reply.uses.push('globals');
    guard.unguarded(globals.restore);
  }
  const leftover = closeLeftovers();
  const { turns } = world;
  const unfinished = await runHooks(host.hooks.after);
  halt ??= unfinished;
  process.exitCode = undefined;
  state.exhausted = exhausted;
  reply.contacts = allContacts();
  [reply.status, reply.error] = failureOf(halt, leftover);
  // Work that a failed run left behind must not be blamed on the next one.
  begin(reply.status === 'ok' ? STEP_LIMIT : 0);
  if (hasPendingWork() && !(await settle(() => false))) reply.spoiled = true;
  if (reply.status === 'ok' && reply.broken.length > 0) reply.status = 'failed';
  const cost = RUN_COST + steps / 20 + turns * TURN_COST + scope.usesFiles * FILES_COST + host.hooks.before.length * HOOK_COST;
  spentSinceLoad += cost;
  reply.cost = Math.round(cost + loading);
  reply.loadMutants = new Set(atLoad.infected);
  return reply;
}

function answer(reply) {
  delete reply.steps;
  delete reply.loadMutants;
  if (++runs % 64 === 0 && process.memoryUsage.rss() > MEMORY_LIMIT) reply.spoiled = true;
  const bytes = Buffer.from(`${stringify(reply)}\n`);
  guard.unguarded(() => {
    for (let sent = 0; sent < bytes.length;) sent += writeSync(OUT, bytes, sent);
  });
  if (reply.spoiled) process.reallyExit(0);
}

async function addSeams(testCase, reply) {
  async function again() {
    const { spoiled, cost } = await run(testCase, {});
    Object.assign(reply, { spoiled, cost: reply.cost + cost + SEAMS_COST });
  }
  reply.seams = await seamsOf(testCase, reply, { files: loadedSources, loader, run: again });
  // With no contact to object to, it can only have been waiting.
  if (!reply.seams.every(isVerifier)) Object.assign(reply, { status: 'timeout', error: 'it waits for a database' });
}

const operations = {
  async probe({ cases, describe }) {
    for (const testCase of cases) {
      // Small projects start afresh every time, and large ones as often as they can afford.
      if (describe || spentSinceLoad + RUN_COST >= 2 * reloadCost()) reload();
      const reply = await run(testCase, { describe, trace: true });
      if (!reply.spoiled) await addSeams(testCase, reply);
      if (reply.status === 'crashed' || reply.status === 'timeout') spentSinceLoad += reloadCost();
      answer(reply);
    }
  },

  async observe({ case: testCase, variation, fresh }) {
    vary(variation);
    if (fresh) reload();
    answer(await run(testCase, { describe: true, observe: true, snaps: variation === 0 || testCase.checks.length === 0 }));
    vary(USUAL_VARIATION);
  },

  async glance({ cases }) {
    for (const testCase of cases) answer(await run(testCase, { describe: true, observe: true, snaps: true }));
  },

  async kills({ case: testCase, mutants }) {
    reload();
    const first = await run(testCase, {});
    if (first.again) answer(first);
    const { steps, loadMutants = new Set(), cost } = first;
    // Without a reload, a case that changes its modules would seem to kill every mutant.
    const repeatable = reloadCost() > 2 * RUN_COST && (await run(testCase, {})).status === 'ok';
    let clean = repeatable;
    for (const [index, mutant] of mutants.entries()) {
      if (!clean || loadMutants.has(mutant)) reload();
      const reply = await run(testCase, { mutant, limit: 20 * steps + 2000 });
      clean = repeatable && !loadMutants.has(mutant) && ['ok', 'failed'].includes(reply.status);
      const { status, broken, spoiled } = reply;
      answer({ status, broken, spoiled, contacts: reply.contacts, cost: reply.cost + (index === 0 ? cost : 0) });
    }
    reload();
  },
};

const [IN, OUT] = [process.env.JSTC_IN, process.env.JSTC_OUT].map(Number);
const buffer = Buffer.alloc(1 << 16);

/** Blocks, so that nothing of the project runs between requests. Requests are ASCII, and come one at a time. */
function nextRequest() {
  let line = '';
  while (!line.endsWith('\n')) {
    const size = guard.unguarded(() => readSync(IN, buffer));
    if (size === 0) process.reallyExit(0);
    line += buffer.latin1Slice(0, size);
  }
  return parse(line);
}

/** Notes what a case needs before its statements can run. */
function survey(testCase) {
  Object.assign(testCase, { imports: [], awaitsFixtures: false });
  const visit = (node) => {
    if (node?._ === 'Export') testCase.imports.push(node);
    else if (node !== null && typeof node === 'object') Object.values(node).forEach(visit);
    testCase.awaitsFixtures ||= isAsyncFixture(node);
  };
  visit([testCase.statements, testCase.checks]);
}

(async () => {
  await null; // until the runner has handed over
  await learnHooks();
  for (;;) {
    const request = nextRequest();
    ({ bounds } = request);
    (request.cases ?? [request.case]).forEach(survey);
    await operations[request.op](request);
  }
})().catch((error) => {
  guard.unguarded(() => writeSync(2, `${error?.stack}\n`));
  process.reallyExit(1);
});

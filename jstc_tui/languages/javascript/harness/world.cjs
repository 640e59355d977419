'use strict';
// The world that a case runs in: a clock, a random source and timers that repeat, and traps for what must not escape.
const crypto = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const timersModule = require('node:timers');
const promisedTimers = require('node:timers/promises');
const { promisify } = require('node:util');
const { callerOf, isRunner, note, unguarded, watch } = require('./contacts.cjs');
const host = require('./host.cjs');
const { machine, pretends } = require('./machine.cjs');
const { own } = require('./probes.cjs');

const { setImmediate, setTimeout, setInterval, clearInterval, clearTimeout } = timersModule;
const NEVER = 2 ** 31 - 1;
const LONGEST_WAIT_MS = 120; // timers fire at once here, but a saved test really waits for them
const MAX_TURNS = 3000;
const SOCKET_TURNS = 40;
// With a `tick`, the clock jumps at each reading, as on a busy machine.
const VARIATIONS = [
  { time: '2024-03-15T12:00:00Z', zone: 'UTC', random: 0.25, pid: 4100 },
  { time: '2031-11-02T23:41:17.345Z', zone: 'Pacific/Kiritimati', random: 0.93, pid: 52, columns: 57 },
  { time: '2027-07-28T03:08:49.871Z', zone: 'America/St_Johns', random: 0.04, pid: 73519, tick: 2740 },
];
const TEMP = process.env.TMPDIR;

const world = { uses: new Set(), output: '', lateErrors: [], turns: 0, elapsed: 0 };
let variation;
let draws = 0;
let readings = 0;
let timers = [];
let hashing = 0; // jobs of `crypto` in the thread pool
const sparedHandles = new WeakSet();

function vary(number) {
  const next = VARIATIONS[number % VARIATIONS.length];
  if (next === variation) return;
  variation = next;
  watch.folderBytes = 4096 * VARIATIONS.indexOf(next);
  process.env.TZ = next.zone;
  process.env.TMPDIR = path.join(TEMP, String(next.pid));
  unguarded(() => fs.mkdirSync(process.env.TMPDIR, { recursive: true }));
}

function reset() {
  for (const { timer } of timers) clearTimeout(timer);
  timers = [];
  draws = readings = 0;
  Object.assign(world, { uses: new Set(), output: '', lateErrors: [], turns: 0, elapsed: 0 });
}

const isProjects = (file) => !file.startsWith(__dirname) && !file.startsWith('node:');

/** Notes a reading of the clock or of chance, unless it is the runner's own. */
function asks(subject, use) {
  if (host.runner && (watch.suspended || ((watch.loading || host.importing) && isRunner(callerOf(asks, 8, isProjects))))) return;
  if (watch.loading) note('asks for', subject);
  world.uses.add(use);
}

/** Milliseconds since the run began. */
function elapsed() {
  asks('the time', 'clock');
  return world.elapsed + (variation.tick ?? 0) * readings++;
}

const now = () => Date.parse(variation.time) + elapsed();
const uptime = () => variation.pid + elapsed();

function installClocks() {
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (Real) => new Real(now()).toString(),
    construct: (real, args, target) => Reflect.construct(real, args.length > 0 ? args : [now()], target),
    get: (real, key) => (key === 'now' ? now : real[key]),
  });
  if (globalThis.performance) performance.now = uptime;
  process.uptime = () => uptime() / 1000;
  process.hrtime = ([seconds, nanoseconds] = [0, 0]) => {
    const passed = uptime() * 1e6 - seconds * 1e9 - nanoseconds;
    return [Math.floor(passed / 1e9), passed % 1e9];
  };
  process.hrtime.bigint = () => BigInt(Math.round(uptime() * 1e6));
}

/** The screen has a size in one variation, and on one of the other machines. */
function installTerminal() {
  const columns = () => (machine ? pretends('the terminal') && machine.columns : variation.columns) || undefined;
  const facts = { columns, rows: columns, isTTY: () => columns() && true };
  for (const stream of [process.stdout, process.stderr]) {
    for (const [name, value] of Object.entries(facts)) {
      const get = () => (watch.loading && note('asks for', 'the terminal'), value());
      Object.defineProperty(stream, name, { get, set() {}, configurable: true });
    }
  }
}

function virtual(real, repeats) {
  const schedule = (callback, delay, ...args) => {
    const timer = real(callback, NEVER);
    const period = Math.max(1, Number(delay) || 1);
    timers.push({ timer, period, repeats, due: world.elapsed + period, fire: () => callback.apply(timer, args) });
    return timer;
  };
  schedule[promisify.custom] = (delay, value) => new Promise((resolve) => schedule(resolve, delay, value));
  return schedule;
}

/** Node does not list these jobs among its active resources, and a login waits for one. */
function countHashing() {
  function apply(real, receiver, args) {
    const done = args.at(-1);
    if (typeof done !== 'function') return Reflect.apply(real, receiver, args);
    const result = Reflect.apply(real, receiver, [...args.slice(0, -1), (...given) => (hashing--, done(...given))]);
    hashing++;
    return result;
  }
  for (const name of ['hkdf', 'pbkdf2', 'randomBytes', 'scrypt']) crypto[name] = new Proxy(crypto[name], { apply });
}

function install() {
  countHashing();
  installClocks();
  installTerminal();
  Math.random = () => {
    asks('chance', 'random');
    return (variation.random + 0.618033988749895 * draws++) % 1;
  };
  globalThis.setTimeout = timersModule.setTimeout = virtual(setTimeout, false);
  globalThis.setInterval = timersModule.setInterval = virtual(setInterval, true);
  Object.assign(globalThis, { clearInterval, clearTimeout }); // a page has its own, which know only its own timers
  promisedTimers.setTimeout = globalThis.setTimeout[promisify.custom];
  Object.defineProperty(process, 'pid', { get: () => variation.pid });
  process.exit = (code = 0) => {
    world.uses.add('exit');
    throw own(new Error(`process.exit(${code})`));
  };
  let argv = ['node', 'cli.js'];
  process.execArgv = [];
  Object.defineProperty(process, 'argv', {
    get: () => (world.uses.add('arguments'), argv),
    set(value) {
      argv = value;
    },
  });
  const { stdin } = process;
  Object.defineProperty(process, 'stdin', {
    get() {
      if (!watch.loading) note('uses', 'standard input');
      return stdin;
    },
  });
  process.stdout.write = process.stderr.write = (chunk) => {
    world.uses.add('output');
    if (world.output.length < 4000) world.output += String(chunk).slice(0, 4000);
    return true;
  };
  process.removeAllListeners('warning');
  process.on('uncaughtException', (error) => world.lateErrors.push(error));
  process.on('unhandledRejection', (error) => world.lateErrors.push(error));
}

function fireNextTimer() {
  timers = timers.filter(({ timer }) => !timer._destroyed);
  const next = timers.reduce((first, entry) => (entry.due < first.due ? entry : first), timers[0]);
  if (!next || next.due > LONGEST_WAIT_MS) return false;
  world.elapsed = next.due;
  if (next.repeats) next.due += next.period;
  else clearTimeout(next.timer);
  try {
    next.fire();
  } catch (error) {
    world.lateErrors.push(error);
  }
  return true;
}

const nap = new Int32Array(new SharedArrayBuffer(4));

const hasPendingWork = () => process.getActiveResourcesInfo().some((kind) => /Req|Immediate|Timeout|TCP/.test(kind));

/** Lets pending work finish, until `givenUp()`. False if it goes on and on. */
async function settle(givenUp) {
  for (let turn = 0, quiet = 0; turn < MAX_TURNS && !givenUp(); turn++) {
    await new Promise((resolve) => setImmediate(resolve));
    const resources = process.getActiveResourcesInfo();
    const waitsForDisk = host.importing + hashing > 0 || resources.some((kind) => kind.includes('Req'));
    if (waitsForDisk || resources.includes('Immediate')) {
      if (turn === 0) world.turns += 1; // how many more it takes depends on the disk
      if (waitsForDisk) Atomics.wait(nap, 0, 0, turn < 200 ? 0.02 : 0.2); // the thread pool may need this core
      quiet = 0;
    } else if (!resources.includes('TCPSocketWrap') || ++quiet > SOCKET_TURNS) {
      if (!fireNextTimer()) return true;
    }
  }
  return false;
}

/** A timer that keeps nothing alive still fires during a long test run, so the guard must see what it does. */
async function rehearseBackgroundTimers() {
  const background = timers.filter(({ timer }) => !timer._destroyed && !timer.hasRef());
  for (const { timer, fire } of background) {
    clearTimeout(timer);
    try {
      fire();
    } catch {
      // The guard has recorded what it refused.
    }
  }
  if (background.length > 0) await settle(() => false);
}

const openHandles = () =>
  process._getActiveHandles().filter((handle) => ![1, 2].includes(handle.fd) && handle.hasRef?.() !== false && !sparedHandles.has(handle));

/** What is open or scheduled now belongs to the runner, or to the project's set-up. */
function spareOpen() {
  for (const handle of openHandles()) sparedHandles.add(handle);
  for (const { timer } of timers) timer.unref();
}

/** Closes what would keep a test run alive, and names the first such thing. */
function closeLeftovers() {
  let found = timers.some(({ timer }) => !timer._destroyed && timer.hasRef()) ? 'a timer' : '';
  for (const { timer } of timers.splice(0)) clearTimeout(timer);
  for (const handle of openHandles()) {
    if (handle.listening || /Watcher|FSEvent/.test(handle.constructor.name)) found ||= `a ${handle.constructor.name}`;
    (handle.destroy ?? handle.stop ?? handle.close)?.call(handle);
  }
  return found;
}

/** Returns a function that puts back the globals' functions and listeners, which each load may wrap once more. */
function rememberGlobals() {
  const saved = [process, fs, console, globalThis, Error].flatMap((owner) =>
    Object.entries(Object.getOwnPropertyDescriptors(owner))
      .filter(([, { value, writable }]) => writable && typeof value === 'function')
      .map(([name, { value }]) => [owner, name, value]),
  );
  const listeners = new Set(process.eventNames().flatMap((event) => process.listeners(event)));
  return () => {
    for (const [owner, name, value] of saved) if (owner[name] !== value) Reflect.set(owner, name, value);
    for (const event of process.eventNames()) {
      for (const listener of process.listeners(event)) if (!listeners.has(listener)) process.off(event, listener);
    }
  };
}

module.exports = {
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
};

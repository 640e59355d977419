'use strict';
// Saved tests run with no sandbox, so what a candidate *tried* matters even where the sandbox made it harmless.
// This records and refuses such calls. It is there to catch accidents; the sandbox is what confines.

const childProcess = require('node:child_process');
const dgram = require('node:dgram');
const dns = require('node:dns');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');
const os = require('node:os');
const { dirname, normalize } = require('node:path');
const { promisify } = require('node:util');
const { callerOf, isInput, isRunner, note, refuse, take, unguarded, watch } = require('./contacts.cjs');
const { decoyFor } = require('./machine.cjs');
const { foundAt, locate, ownFolders, pathOf, placeOf, PROJECT, TEMPORARY, within } = require('./places.cjs');

// Taken now, before this file patches them or a candidate stubs them.
const realpath = fs.realpathSync.native;
const { nextTick } = process;
const { apply, construct } = Reflect;

const MAX_FOLDERS = 200;
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND } = fs.constants;
const WRITE_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND;
const LOOPBACK = /^(localhost|(::ffff:)?127\.0\.0\.1|0\.0\.0\.0|\[?::1?\]?)$/i;
// The module loader, and Node's own steps within a call that has been checked already.
const NODE_AT_WORK = /^node:(fs$|internal\/(modules|source_map|fs\/cp)\/)/;

const descriptors = new Map(); // those that the candidate opened, to their real paths
const passed = new Set(); // the folders above a test's own that code has tried to make, and may then look at
const listeners = new Set();
const realFolders = new Map();
let writable = null;

function writableFolders() {
  if (realFolders.size > MAX_FOLDERS) realFolders.clear();
  return (writable() ?? []).map((folder) => {
    if (!realFolders.has(folder)) realFolders.set(folder, locate(pathOf(folder)));
    return realFolders.get(folder);
  });
}

const isWritable = (real) => placeOf(real) === 'own' || writableFolders().some((folder) => within(real, folder));
// Code that makes a folder level by level passes through those above it, which exist on any machine.
const leadsToOwn = (real) => [TEMPORARY, ...ownFolders, ...writableFolders()].some((folder) => within(folder, real));

/**
 * `check(args, receiver, wrapper)` runs first and may `refuse`, which reaches the caller in the function's own
 * `style`. `proceed(call, args)` makes the real call, where its result is of interest.
 */
function guarded(original, check, style, proceed) {
  function wrapper(...args) {
    const call = (actual) => (new.target ? construct(original, actual, new.target) : apply(original, this, actual));
    if (watch.suspended || writable() === null) return call(args);
    try {
      check(args, this, wrapper);
    } catch (error) {
      if (style === 'promise') return Promise.reject(error);
      if (style === 'callback' && typeof args.at(-1) === 'function') return nextTick(args.at(-1), error);
      throw error;
    }
    return proceed ? proceed(call, args) : call(args);
  }
  const properties = Object.getOwnPropertyDescriptors(original);
  const variants = { native: style, [promisify.custom]: 'promise' };
  for (const key of Reflect.ownKeys(variants)) {
    const variant = properties[key]?.value;
    if (variant && variant !== original) properties[key].value = guarded(variant, check, variants[key], proceed);
  }
  return Object.defineProperties(wrapper, properties);
}

function patch(owner, names, check, style = 'sync', proceed = undefined) {
  for (const name of names.split(' ')) {
    if (typeof owner[name] !== 'function') continue; // not in this version of Node
    const value = guarded(owner[name], check, style, proceed);
    const enumerable = Object.getOwnPropertyDescriptor(owner, name)?.enumerable;
    Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
  }
}

/** Patches all three forms of each fs function. `done(result, args)` sees each success. */
function patchFs(names, check, done) {
  const seen = (args, result) => {
    done(result, args);
    return result;
  };
  const sync = (call, args) => seen(args, call(args));
  const promise = (call, args) => call(args).then((result) => seen(args, result));
  const callback = (call, args) => {
    const last = args.at(-1);
    if (typeof last !== 'function') return call(args);
    return call([...args.slice(0, -1), (error, result) => (error ? last(error) : last(error, seen(args, result)))]);
  };
  patch(fs, names.replace(/\w+/g, '$&Sync'), check, 'sync', done && sync);
  patch(fs, names, check, 'callback', done && callback);
  patch(fs.promises, names, check, 'promise', done && promise);
}

const isDescriptor = (value) => Number.isInteger(value) && value >= 0;

/** After a fixture has closed one unguarded. Its number may become the worker's. */
function forgetClosedDescriptors() {
  for (const fd of descriptors.keys()) {
    try {
      unguarded(() => fs.fstatSync(fd));
    } catch {
      descriptors.delete(fd);
    }
  }
}

function usesDescriptor(fd) {
  if (isDescriptor(fd) && !descriptors.has(fd)) refuse('uses', `descriptor ${fd}`);
}

function changes(value, act = 'changes', follow = true) {
  usesDescriptor(value);
  const path = descriptors.get(value) ?? pathOf(value);
  if (path === null) return;
  // Some functions drop `..` before the kernel sees it, which differs after a symlink.
  for (const spelling of new Set([path, normalize(path)])) {
    const real = locate(spelling, follow);
    if (!isWritable(real)) refuse(act, real, placeOf(real));
  }
}

function writesTo(value) {
  const harmless = value === 1 || value === 2 || (descriptors.get(value) ?? value) === os.devNull;
  if (!harmless) changes(value, 'writes');
}

/** Notes a look at the path in `args[0]`, for which it may put a decoy. */
function probes(args, wrapper, { act = 'probes', follow = true, wantsContent = false, asksToWrite = false } = {}) {
  usesDescriptor(args[0]);
  const path = pathOf(args[0]);
  if (path === null) return;
  const caller = callerOf(wrapper);
  if (NODE_AT_WORK.test(caller) || isRunner(caller)) return;
  const real = locate(path, follow);
  if (isWritable(real)) return watch.onOwn?.(real);
  if (real === os.devNull || (act === 'probes' && !asksToWrite && passed.has(real))) return;
  const place = placeOf(real);
  const found = asksToWrite ? null : unguarded(() => foundAt(real)); // only the sandbox keeps it from being written
  note(act, real, place, found);
  args[0] = decoyFor(real, place, found, wantsContent) ?? args[0];
}

function opens(args, flags, wrapper) {
  if (typeof flags === 'number' ? flags & WRITE_FLAGS : typeof flags === 'string' && /[wa+]/.test(flags)) {
    writesTo(args[0]);
  } else {
    probes(args, wrapper, { wantsContent: true });
  }
}

function opened(result, [path]) {
  const fd = result.fd ?? result;
  const real = locate(pathOf(path));
  descriptors.set(fd, real);
  if (result === fd) return;
  result.once('close', () => descriptors.delete(fd));
  patch(result, 'chmod chown utimes', () => changes(real), 'promise');
}

/** Each file system has its own idea of a folder's size, and so has each variation. */
function resize(stats) {
  if (typeof stats?.size === 'number' && stats.isDirectory()) stats.size += watch.folderBytes;
}

function makesFolder([value]) {
  const path = pathOf(value);
  if (path === null) return;
  if (leadsToOwn(locate(path))) return void passed.add(locate(path));
  for (const { index } of path.matchAll(/\/\.\.(?=\/|$)/g)) {
    const passed = path.slice(0, index + 1);
    if (!unguarded(() => fs.existsSync(passed))) changes(passed, 'writes');
  }
  changes(path, 'writes');
}

function makesTemporaryFolder([prefix]) {
  const path = pathOf(`${prefix?.href ? pathOf(prefix) : prefix}XXXXXX`);
  if (!within(locate(dirname(path)), TEMPORARY)) changes(path, 'writes');
}

function guardFiles() {
  patchFs('open', (args, _, wrapper) => opens(args, args[1], wrapper), opened);
  patchFs('readFile', (args, _, wrapper) => opens(args, args[1]?.flag, wrapper));
  patchFs('writeFile appendFile write writev', ([target]) => writesTo(target));
  patchFs('truncate ftruncate chmod fchmod chown fchown utimes futimes', ([target]) => changes(target));
  patchFs('lchmod lchown lutimes', ([path]) => changes(path, 'changes', false));
  patchFs('rm rmdir unlink', ([path]) => changes(path, 'deletes', false));
  patchFs('rename', (paths) => paths.slice(0, 2).forEach((path) => changes(path, 'changes', false)));
  patchFs('link', (paths) => paths.slice(0, 2).forEach((path) => changes(path)));
  patchFs('symlink', ([, path]) => changes(path, 'writes', false));
  patchFs('mkdir', makesFolder);
  patchFs('mkdtemp mkdtempDisposable', makesTemporaryFolder, (made) => ownFolders.add(realpath(made.path ?? made)));
  patchFs('copyFile cp', (args, _, wrapper) => {
    probes(args, wrapper, { wantsContent: true });
    writesTo(args[1]);
  });
  patchFs('lstat readlink', (args, _, wrapper) => probes(args, wrapper, { follow: false }), resize);
  patchFs('access', (args, _, wrapper) => probes(args, wrapper, { asksToWrite: Boolean(args[1] & fs.constants.W_OK) }));
  patchFs('stat', (args, _, wrapper) => probes(args, wrapper), resize);
  patchFs('exists realpath openAsBlob read readv', (args, _, wrapper) => probes(args, wrapper));
  patchFs('readdir opendir glob statfs watch watchFile', (args, _, wrapper) => probes(args, wrapper, { act: 'lists' }));
  patchFs('fstat fsync fdatasync', ([fd]) => fd > 2 && usesDescriptor(fd));
  patchFs('close', ([fd]) => {
    usesDescriptor(fd);
    descriptors.delete(fd);
  });
  // A stream opens its file a tick later, when the candidate may be over.
  patch(fs, 'createWriteStream', ([path, options]) => writesTo(options?.fd ?? path));
  patch(fs, 'createReadStream', ([path, options], _, wrapper) => opens([options?.fd ?? path], options?.flags, wrapper));
  patch(process.report, 'writeReport', () => refuse('writes', 'a diagnostic report'));
  patch(require('node:v8'), 'writeHeapSnapshot', () => refuse('writes', 'a heap snapshot'));
}

/** A test may work in a folder of its own. The worker sees to it that it comes back. */
function enters(real) {
  if (real !== PROJECT && !isWritable(real)) refuse('alters', 'the working folder');
}

function guardProcesses() {
  const starts = (command) => refuse('starts', `the process ${String(command).slice(0, 80)}`);
  patch(childProcess, 'exec execFile fork spawn execSync execFileSync spawnSync', ([command]) => starts(command));
  patch(childProcess.ChildProcess.prototype, 'spawn', ([options]) => starts(options?.file));
  patch(process, 'execve', ([command]) => starts(command));
  patch(require('node:cluster'), 'fork', () => refuse('starts', 'a cluster worker'));
  patch(require('node:worker_threads'), 'Worker', () => refuse('starts', 'a worker thread'));
  patch(process, 'kill _kill _debugProcess', ([pid]) => refuse('signals', `process ${String(pid)}`));
  patch(process, 'chdir', ([folder]) => enters(locate(pathOf(folder) ?? '/')));
  patch(process, 'setuid seteuid setgid setegid setgroups initgroups', () => refuse('alters', 'the user or group'));
  patch(os, 'setPriority', () => refuse('alters', 'the priority of a process'));
}

/** `{ port, host }`, `{ path }` or `{ fd }`, from any form of the arguments of `connect`, `listen` and `bind`. */
function endpointOf(args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  if (first !== null && typeof first === 'object') return first;
  if (typeof first === 'string' && !(Number(first) >= 0)) return { path: first };
  return { port: typeof first === 'function' ? 0 : first, host: typeof second === 'string' ? second : undefined };
}

function portOf(listener) {
  try {
    return listener.address()?.port;
  } catch {
    return undefined; // a datagram socket that is not bound
  }
}

function connects({ port, host, path }, kind) {
  if (path) return changes(path, 'contacts');
  const listening = [...listeners].some((listener) => listener instanceof kind && portOf(listener) === Number(port));
  if (!listening || (host && !LOOPBACK.test(host))) {
    refuse('contacts', `${host || 'localhost'}:${port}`);
  }
}

function listens(args, listener) {
  const { port, path, fd } = endpointOf(args);
  usesDescriptor(fd);
  if (path) changes(path, 'listens on');
  if (Number(port)) refuse('listens on', `the fixed port ${port}`);
  if (!listeners.has(listener)) listener.once('close', () => listeners.delete(listener));
  listeners.add(listener);
}

function sendsDatagram(args) {
  const [port, host] = args.slice(typeof args[2] === 'number' ? 3 : 1);
  // With no port the socket is connected, which was checked.
  if (Number(port)) connects(endpointOf([port, host]), dgram.Socket);
}

function fetches([resource]) {
  const { protocol, hostname, port } = new URL(resource?.url ?? resource, 'invalid:/');
  const usualPort = { 'http:': 80, 'https:': 443 }[protocol];
  if (usualPort) connects({ host: hostname, port: port || usualPort }, net.Server);
}

function guardNetwork() {
  patch(net.Socket.prototype, 'connect', (args) => connects(endpointOf(args), net.Server)); // also tls and http
  patch(net.Server.prototype, 'listen', listens);
  patch(dgram.Socket.prototype, 'bind', listens);
  patch(dgram.Socket.prototype, 'connect', (args) => connects(endpointOf(args), dgram.Socket));
  patch(dgram.Socket.prototype, 'send', sendsDatagram);
  patch(dgram.Socket.prototype, 'addMembership addSourceSpecificMembership', () => refuse('listens on', 'a multicast group'));
  patch(globalThis, 'fetch', fetches, 'promise');
  const queries = Object.keys(dns).filter((name) => /^(resolve|reverse|lookupService)/.test(name)).join(' ');
  const looksUp = ([name]) => refuse('contacts', `DNS for ${String(name)}`);
  for (const [api, style] of [[dns, 'callback'], [dns.promises, 'promise']]) {
    patch(api, 'lookup', ([name]) => !name || name === 'localhost' || net.isIP(name) || looksUp([name]), style);
    patch(api, queries, looksUp, style);
    patch(api.Resolver.prototype, queries, looksUp, style);
  }
}

/**
 * `options.writable()` gives the folders that may be changed now, or null to switch the guard off for the time
 * being. A folder that the candidate makes with mkdtemp under os.tmpdir() is writable too; os.tmpdir() is not.
 * `drain` says what was refused since the last time.
 */
function install(options) {
  const first = writable === null;
  writable = options.writable;
  if (first) {
    unguarded(() => [guardFiles, guardProcesses, guardNetwork, syncBuiltinESMExports].forEach((step) => step()));
  }
  const refusals = () => take().filter(([act]) => !isInput(act));
  return { drain: () => refusals().map(([act, subject]) => `${act} ${subject}`), forgetClosedDescriptors, unguarded };
}

module.exports = { install, unguarded };

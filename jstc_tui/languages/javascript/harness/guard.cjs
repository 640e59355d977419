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
const { basename, dirname, isAbsolute, join, normalize } = require('node:path');
const { fileURLToPath } = require('node:url');
const { promisify } = require('node:util');

// Taken now, before this file patches them or a candidate stubs them.
const { lstatSync, readlinkSync } = fs;
const realpath = fs.realpathSync.native;
const { cwd, nextTick } = process;
const { apply, construct } = Reflect;

const MAX_RECORDS = 200;
const MAX_LINKS = 40;
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND } = fs.constants;
const WRITE_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND;
const LOOPBACK = /^(localhost|(::ffff:)?127\.0\.0\.1|0\.0\.0\.0|\[?::1?\]?)$/i;
// The module loader, and Node's own steps within a call that has been checked already.
const NODE_AT_WORK = /^node:(fs$|internal\/(modules|source_map|fs\/cp)\/)/;

const violations = new Set();
const pathsRead = new Set();
const descriptors = new Map(); // those that the candidate opened, to their real paths
const ownFolders = new Set(); // made with mkdtemp, so that nobody else has files in them
const listeners = new Set();
const realFolders = new Map();
let writable = null;
let temporaryRoot;
let suspended = 0;

/** Runs `action` with no checks. Only its synchronous part is exempt. */
function unguarded(action) {
  suspended += 1;
  try {
    return action();
  } finally {
    suspended -= 1;
  }
}

function record(records, text) {
  if (records.size < MAX_RECORDS) records.add(text);
}

function take(records) {
  const taken = [...records];
  records.clear();
  return taken;
}

function refuse(sentence) {
  record(violations, sentence);
  throw Object.assign(new Error(`Refused: the test ${sentence}`), { code: 'ERR_JSTC_REFUSED' });
}

/** The absolute path, with `..` left in. Null for what Node will reject by itself. */
function pathOf(value) {
  let path = value;
  if (value instanceof Uint8Array) path = Buffer.from(value).toString();
  else if (value?.href && value.protocol === 'file:') path = fileURLToPath(value.href);
  if (typeof path !== 'string' || path === '') return null;
  return isAbsolute(path) ? path : `${cwd()}/${path}`;
}

/** Where the kernel would end up, even if the last parts do not exist yet. */
function locate(path, follow = true, hops = 0) {
  if (dirname(path) === path) return path;
  const here = join(locate(dirname(path), true, hops), basename(path));
  if (hops > MAX_LINKS || !(follow || path.endsWith('/')) || !isLink(here)) return here;
  const target = readlinkSync(here);
  return locate(isAbsolute(target) ? target : `${dirname(here)}/${target}`, true, hops + 1);
}

function isLink(path) {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  } catch {
    return false;
  }
}

const within = (path, folder) => path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);

function writableFolders() {
  if (realFolders.size > MAX_RECORDS) realFolders.clear();
  return (writable() ?? []).map((folder) => {
    if (!realFolders.has(folder)) realFolders.set(folder, locate(pathOf(folder)));
    return realFolders.get(folder);
  });
}

function isWritable(real) {
  for (let folder = real; folder !== '/'; folder = dirname(folder)) if (ownFolders.has(folder)) return true;
  return writableFolders().some((folder) => within(real, folder));
}

function callerOf(wrapper) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames[0]?.getFileName(), stackTraceLimit: 1 });
  Error.captureStackTrace(holder, wrapper);
  const file = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return file ?? '';
}

/**
 * `check(args, receiver, wrapper)` runs first and may `refuse`, which reaches the caller in the function's own
 * `style`. `proceed(call, args)` makes the real call, where its result is of interest.
 */
function guarded(original, check, style, proceed) {
  function wrapper(...args) {
    const call = (actual) => (new.target ? construct(original, actual, new.target) : apply(original, this, actual));
    if (suspended || writable() === null) return call(args);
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

function usesDescriptor(fd, verb) {
  if (isDescriptor(fd) && !descriptors.has(fd)) refuse(`${verb} descriptor ${fd}, which it did not open`);
}

function changes(value, verb, follow = true) {
  usesDescriptor(value, verb);
  const path = descriptors.get(value) ?? pathOf(value);
  if (path === null) return;
  // Some functions drop `..` before the kernel sees it, which differs after a symlink.
  for (const spelling of new Set([path, normalize(path)])) {
    const real = locate(spelling, follow);
    if (!isWritable(real)) refuse(`${verb} ${real}, outside its temporary folder`);
  }
}

function writesTo(value) {
  const harmless = value === 1 || value === 2 || (descriptors.get(value) ?? value) === os.devNull;
  if (!harmless) changes(value, 'writes');
}

function reads(value, wrapper, follow = true) {
  if (value === 0) return record(pathsRead, '/dev/stdin');
  usesDescriptor(value, 'reads');
  const path = pathOf(value);
  if (path === null || NODE_AT_WORK.test(callerOf(wrapper))) return;
  const real = locate(path, follow);
  if (!isWritable(real) && real !== os.devNull) record(pathsRead, real);
}

function opens(value, flags, wrapper) {
  if (typeof flags === 'number' ? flags & WRITE_FLAGS : typeof flags === 'string' && /[wa+]/.test(flags)) {
    writesTo(value);
  } else {
    reads(value, wrapper);
  }
}

function opened(result, [path]) {
  const fd = result.fd ?? result;
  const real = locate(pathOf(path));
  descriptors.set(fd, real);
  if (result === fd) return;
  result.once('close', () => descriptors.delete(fd));
  patch(result, 'chmod chown utimes', () => changes(real, 'changes'), 'promise');
}

function makesFolder([value]) {
  const path = pathOf(value);
  // Code that makes a folder level by level passes through those above it, which exist.
  if (path === null || writableFolders().some((folder) => within(folder, locate(path)))) return;
  for (const { index } of path.matchAll(/\/\.\.(?=\/|$)/g)) {
    const passed = path.slice(0, index + 1);
    if (!unguarded(() => fs.existsSync(passed))) changes(passed, 'creates');
  }
  changes(path, 'creates');
}

function makesTemporaryFolder([prefix]) {
  const path = pathOf(`${prefix?.href ? pathOf(prefix) : prefix}XXXXXX`);
  if (!within(locate(dirname(path)), temporaryRoot)) changes(path, 'creates');
}

function guardFiles() {
  patchFs('open', ([path, flags], _, wrapper) => opens(path, flags, wrapper), opened);
  patchFs('readFile', ([path, options], _, wrapper) => opens(path, options?.flag, wrapper));
  patchFs('writeFile appendFile write writev', ([target]) => writesTo(target));
  patchFs('truncate ftruncate chmod fchmod chown fchown utimes futimes', ([target]) => changes(target, 'changes'));
  patchFs('lchmod lchown lutimes', ([path]) => changes(path, 'changes', false));
  patchFs('rm rmdir unlink', ([path]) => changes(path, 'deletes', false));
  patchFs('rename', (paths) => paths.slice(0, 2).forEach((path) => changes(path, 'moves', false)));
  patchFs('link', (paths) => paths.slice(0, 2).forEach((path) => changes(path, 'links')));
  patchFs('symlink', ([, path]) => changes(path, 'creates', false));
  patchFs('mkdir', makesFolder);
  patchFs('mkdtemp mkdtempDisposable', makesTemporaryFolder, (made) => ownFolders.add(realpath(made.path ?? made)));
  patchFs('copyFile cp', ([source, target], _, wrapper) => {
    reads(source, wrapper);
    writesTo(target);
  });
  patchFs('lstat readlink', ([path], _, wrapper) => reads(path, wrapper, false));
  patchFs('access exists stat statfs realpath readdir opendir glob openAsBlob watch watchFile read readv',
    ([target], _, wrapper) => reads(target, wrapper));
  patchFs('fstat fsync fdatasync', ([fd]) => fd > 2 && usesDescriptor(fd, 'uses'));
  patchFs('close', ([fd]) => {
    usesDescriptor(fd, 'closes');
    descriptors.delete(fd);
  });
  // A stream opens its file a tick later, when the candidate may be over.
  patch(fs, 'createWriteStream', ([path, options]) => writesTo(options?.fd ?? path));
  patch(fs, 'createReadStream', ([path, options], _, wrapper) => opens(options?.fd ?? path, options?.flags, wrapper));
  patch(process.report, 'writeReport', () => refuse('writes a diagnostic report'));
  patch(require('node:v8'), 'writeHeapSnapshot', () => refuse('writes a heap snapshot'));
}

function guardProcesses() {
  const starts = (command) => refuse(`starts the process ${String(command).slice(0, 80)}`);
  patch(childProcess, 'exec execFile fork spawn execSync execFileSync spawnSync', ([command]) => starts(command));
  patch(childProcess.ChildProcess.prototype, 'spawn', ([options]) => starts(options?.file));
  patch(process, 'execve', ([command]) => starts(command));
  patch(require('node:cluster'), 'fork', () => refuse('starts a cluster worker'));
  patch(require('node:worker_threads'), 'Worker', () => refuse('starts a worker thread'));
  patch(process, 'kill _kill _debugProcess', ([pid]) => refuse(`signals process ${String(pid)}`));
  patch(process, 'chdir', () => refuse('changes the working directory'));
  patch(process, 'setuid seteuid setgid setegid setgroups initgroups', () => refuse('changes its user or group'));
  patch(os, 'setPriority', () => refuse('changes the priority of a process'));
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
  if (path) return changes(path, 'connects to');
  const listening = [...listeners].some((listener) => listener instanceof kind && portOf(listener) === Number(port));
  if (!listening || (host && !LOOPBACK.test(host))) {
    refuse(`connects to ${host || 'localhost'}:${port}, a server that it did not start`);
  }
}

function listens(args, listener) {
  const { port, path, fd } = endpointOf(args);
  usesDescriptor(fd, 'listens on');
  if (path) changes(path, 'listens on');
  if (Number(port)) refuse(`listens on the fixed port ${port}`);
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
  patch(dgram.Socket.prototype, 'addMembership addSourceSpecificMembership', () => refuse('joins a multicast group'));
  patch(globalThis, 'fetch', fetches, 'promise');
  const queries = Object.keys(dns).filter((name) => /^(resolve|reverse|lookupService)/.test(name)).join(' ');
  const looksUp = ([name]) => refuse(`looks up ${String(name)} in DNS`);
  for (const [api, style] of [[dns, 'callback'], [dns.promises, 'promise']]) {
    patch(api, 'lookup', ([name]) => !name || name === 'localhost' || net.isIP(name) || looksUp([name]), style);
    patch(api, queries, looksUp, style);
    patch(api.Resolver.prototype, queries, looksUp, style);
  }
}

/**
 * `options.writable()` gives the folders that may be changed now, or null to switch the guard off for the time
 * being. A folder that the candidate makes with mkdtemp under os.tmpdir() is writable too; os.tmpdir() is not.
 */
function install(options) {
  const first = writable === null;
  writable = options.writable;
  temporaryRoot = locate(pathOf(os.tmpdir()));
  if (first) {
    unguarded(() => [guardFiles, guardProcesses, guardNetwork, syncBuiltinESMExports].forEach((step) => step()));
  }
  return { drain: () => take(violations), reads: () => take(pathsRead), unguarded };
}

module.exports = { install, unguarded };

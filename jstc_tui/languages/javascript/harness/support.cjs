'use strict';
// Fixtures shared by the generated tests in this folder. `cleanUp` undoes them after each test.
// Jest 26 cannot load a built-in by its `node:` name.
const { EventEmitter } = require('events');
const fs = require('fs');
const http = require('http');
const os = require('os');
const path = require('path');
const { Duplex, Readable, Writable } = require('stream');
const vm = require('vm');

// Taken now, because the code under test may replace them.
const { closeSync, fstatSync, mkdirSync, mkdtempSync, openSync, readFileSync, readdirSync, realpathSync, rmSync, writeFileSync } = fs;
const { setImmediate } = globalThis;
const realFetch = globalThis.fetch;

const undoings = [];
const relays = new Map();
let tempRoot;
let capture;

function cleanUp() {
  while (undoings.length > 0) undoings.pop()();
}

/** Replaces a member until the test ends, and returns a function that restores it sooner. */
function replace(owner, name, value) {
  const original = owner[name];
  const restore = () => {
    owner[name] = original;
  };
  owner[name] = value;
  undoings.push(restore);
  return restore;
}

/** A path in this test's own temporary folder. */
function tempPath(name = '') {
  if (!tempRoot) {
    const root = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'test-')));
    tempRoot = root;
    undoings.push(() => {
      tempRoot = undefined;
      rmSync(root, { recursive: true, force: true });
    });
  }
  return path.join(tempRoot, name);
}

function tempFile(name, content = '') {
  const file = tempPath(name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

function tempFolder(name, files = {}) {
  const folder = tempPath(name);
  mkdirSync(folder, { recursive: true });
  for (const [file, content] of Object.entries(files)) tempFile(path.join(name, file), content);
  return folder;
}

/** A descriptor, which is closed after the test unless the code has closed it. */
function openFile(file) {
  const fd = openSync(file, 'r+');
  const { ino } = fstatSync(fd);
  undoings.push(() => {
    try {
      if (fstatSync(fd).ino === ino) closeSync(fd);
    } catch (error) {
      if (error.code !== 'EBADF') throw error;
    }
  });
  return fd;
}

function readFile(name) {
  return readFileSync(tempPath(name), 'utf8');
}

function listFiles(folder = '') {
  return readdirSync(tempPath(folder), { withFileTypes: true })
    .flatMap((entry) => {
      const name = folder + entry.name;
      return entry.isDirectory() ? [`${name}/`, ...listFiles(`${name}/`)] : [name];
    })
    .sort();
}

/** Records each call's arguments in `calls`. `called(n)` resolves after the nth call. */
function spy(implementation = () => {}) {
  let waiting = [];
  function recorder(...args) {
    recorder.calls.push(args);
    for (const check of waiting) check();
    return implementation.apply(this, args);
  }
  const called = (count = 1) =>
    new Promise((resolve) => {
      const check = () => {
        if (recorder.calls.length < count) return;
        waiting = waiting.filter((other) => other !== check);
        resolve();
      };
      waiting.push(check);
      check();
    });
  return Object.defineProperties(recorder, {
    length: { value: implementation.length },
    calls: { value: [] },
    called: { value: called },
  });
}

/** Resolves once no file operation or immediate callback is pending. */
async function idle() {
  const pending = () => process.getActiveResourcesInfo().some((kind) => /Req|Immediate/.test(kind));
  for (let quietTurns = 0; quietTurns < 3; ) {
    await new Promise((resolve) => setImmediate(resolve));
    quietTurns = pending() ? 0 : quietTurns + 1;
  }
}

function readable(chunks) {
  return Readable.from(chunks);
}

function writable() {
  const chunks = [];
  const write = (chunk, _encoding, done) => {
    chunks.push(Buffer.isBuffer(chunk) ? chunk.toString() : chunk);
    done();
  };
  return Object.assign(new Writable({ objectMode: true, write }), { chunks });
}

/** A list that grows by [name, ...arguments] with each event. */
function watchEvents(emitter) {
  const events = [];
  const emit = emitter.emit;
  emitter.on('error', () => {});
  Object.defineProperty(emitter, 'emit', {
    configurable: true,
    writable: true,
    value(...event) {
      events.push(event);
      return emit.apply(this, event);
    },
  });
  return events;
}

/** A list that grows with each chunk, or error, of a stream. */
function watchStream(stream) {
  const chunks = [];
  stream.on('data', (chunk) => chunks.push(Buffer.isBuffer(chunk) ? chunk.toString() : chunk));
  stream.on('error', (error) => chunks.push(error));
  stream.resume();
  return chunks;
}

/** An object with the methods of `prototype` and the given members. */
function inherit(prototype, members = {}) {
  return Object.create(prototype, Object.getOwnPropertyDescriptors(members));
}

/** The URL of a file on a loopback server that gives every request the same answer. */
async function server(status, body = '') {
  const respond = (_request, response) => response.writeHead(status, { connection: 'close' }).end(body);
  const listener = http.createServer(respond);
  await new Promise((resolve) => listener.listen(0, '127.0.0.1', resolve));
  undoings.push(() => {
    listener.closeAllConnections();
    listener.close();
  });
  return `http://127.0.0.1:${listener.address().port}/file.txt`;
}

/** Passes a request to an HTTP handler, in memory. The response stays open if the handler leaves it so. */
function request(handler, method, url, headers = {}) {
  let sent = '';
  const write = (chunk, _encoding, done) => {
    sent += chunk;
    done();
  };
  const socket = Object.assign(new Duplex({ read() {}, write }), { remoteAddress: '127.0.0.1' });
  const req = Object.assign(new http.IncomingMessage(socket), { method, url, headers, complete: true });
  req.push(null);
  const res = Object.assign(new http.ServerResponse(req), { sendDate: false });
  res.assignSocket(socket);
  handler(req, res, () => {});
  return {
    req,
    res,
    get reply() {
      return { status: res.statusCode, headers: { ...res.getHeaders() }, body: sent.split('\r\n\r\n')[1] };
    },
  };
}

/** Sends a request to an application, which listens on the loopback for that long. */
async function sendRequest(app, method, url, { headers, form, body } = {}) {
  const listener = http.createServer(app);
  await new Promise((resolve) => listener.listen(0, '127.0.0.1', resolve));
  try {
    const response = await realFetch(`http://127.0.0.1:${listener.address().port}${url}`, {
      method,
      headers: { ...(body && { 'content-type': 'application/json' }), ...headers },
      body: form ? new URLSearchParams(form) : JSON.stringify(body),
      redirect: 'manual',
    });
    const text = await response.text();
    const isJson = text && /json/.test(response.headers.get('content-type'));
    return { status: response.status, headers: Object.fromEntries(response.headers), text, body: isJson ? JSON.parse(text) : {} };
  } finally {
    listener.closeAllConnections();
    listener.close();
  }
}

/** A function that does what each of these does in turn, and then goes on as the last. */
function inTurn(...implementations) {
  let turn = 0;
  return (...args) => implementations[Math.min(turn++, implementations.length - 1)](...args);
}

/** A child process that prints `output` and ends with `code`. */
function fakeProcess(code = 0, output = '') {
  const [stdout, stderr] = [code === 0, code !== 0].map((isUsed) => Readable.from(isUsed && output ? [Buffer.from(output)] : []));
  const child = Object.assign(new EventEmitter(), { stdin: writable(), stdout, stderr, kill() {}, unref() {} });
  setImmediate(() => {
    child.emit('exit', code, null);
    child.emit('close', code, null);
  });
  return child;
}

/** Stands in for `get` or `request` of node:http, and gives every request this answer. */
function httpReply(statusCode, body = '') {
  return (...args) => {
    const response = new Readable({ read() {} });
    Object.assign(response, { statusCode, headers: {} });
    const outgoing = Object.assign(writable(), { setHeader() {}, setTimeout() {} });
    if (typeof args.at(-1) === 'function') outgoing.on('response', args.at(-1));
    setImmediate(() => {
      outgoing.emit('response', response);
      response.push(typeof body === 'string' ? body : JSON.stringify(body));
      response.push(null);
    });
    return outgoing;
  };
}

/** Replaces a function of a dependency until the test ends. */
function stub(dependency, name, implementation) {
  if (!(name in dependency)) throw new TypeError(`${name} is not a function`);
  replace(dependency, name, implementation);
  return implementation;
}

/** Call it before the code loads: its copy of the function will then lead to whatever a test puts in that place. */
function relay(dependency, name) {
  const original = dependency[name];
  const forward = (...args) => (dependency[name] === forward ? original : dependency[name])(...args);
  undoings.push(require('module').syncBuiltinESMExports);
  replace(dependency, name, forward);
  require('module').syncBuiltinESMExports();
}

/** The same for a package that is itself a function. A test replaces `exports` in the result. */
function relayPackage(original) {
  if (!relays.has(original)) {
    const standIn = { exports: original };
    const forward = new Proxy(original, { apply: (_, receiver, args) => Reflect.apply(standIn.exports, receiver, args) });
    for (const loaded of Object.values(require.cache)) if (loaded.exports === original) replace(loaded, 'exports', forward);
    relays.set(original, standIn);
    undoings.push(() => relays.delete(original));
  }
  return relays.get(original);
}

/** Stops every clock at `time`. Call it again to let time pass. */
function fixClock(time) {
  const now = Date.parse(time);
  const clock = new Proxy(Date, {
    construct: (real, args, target) => Reflect.construct(real, args.length > 0 ? args : [now], target),
    get: (real, key) => (key === 'now' ? () => now : real[key]),
  });
  replace(globalThis, 'Date', clock);
  const hrtime = ([seconds, nanoseconds] = [0, 0]) => {
    const passed = now - seconds * 1e3 - nanoseconds / 1e6;
    return [Math.floor(passed / 1e3), Math.round((passed % 1e3) * 1e6)];
  };
  hrtime.bigint = () => BigInt(now) * 1000000n;
  replace(process, 'hrtime', hrtime);
  replace(process, 'uptime', () => now / 1e3);
  if (globalThis.performance) replace(performance, 'now', () => now);
}

/** Sets an environment variable until the test ends. Null unsets it. */
function setVariable(name, value) {
  if (value !== null && typeof value !== 'string') throw new TypeError('a variable holds text');
  // Jest gives tests a copy of the environment, which Node itself does not read.
  for (const env of new Set([process.env, vm.runInThisContext('process').env])) {
    const assign = (text) => (typeof text === 'string' ? Reflect.set(env, name, text) : delete env[name]);
    const original = env[name];
    undoings.push(() => assign(original));
    assign(value);
  }
  if (name === 'HOME' && value && os.homedir() !== value) throw new Error('the home folder cannot be moved here');
}

/** Unsets every variable until the test ends, but for those that place temporary files and set the time zone. */
function clearVariables() {
  for (const name of Object.keys(process.env)) if (!/^(TMPDIR|TZ)$/.test(name)) setVariable(name, null);
}

/** Makes it the working folder until the test ends. */
function enterFolder(folder) {
  const original = realpathSync.native('.');
  process.chdir(folder);
  undoings.push(() => process.chdir(original));
}

/** Math.random gives `first`, then a fixed, evenly spread sequence. */
function fixRandom(first) {
  let count = 0;
  replace(Math, 'random', () => (first + 0.618033988749895 * count++) % 1);
}

/** Undoes changes to built-in types and to the environment when the test ends, or when the result is called. */
function restoreGlobals() {
  const builtIns = [Object, Array, Function, String, Promise, Error].flatMap((type) => [type, type.prototype]);
  const saved = [...builtIns, process.env].map((owner) => [owner, new Map(Object.entries(owner))]);
  const restore = () => {
    for (const [owner, before] of saved) {
      for (const key of Object.keys(owner)) if (!before.has(key)) delete owner[key];
      for (const [key, value] of before) if (owner[key] !== value) owner[key] = value;
    }
  };
  undoings.push(restore);
  return restore;
}

/** The command line would otherwise be the test runner's own. */
function fixArguments(args = []) {
  replace(process, 'argv', ['node', 'cli.js', ...args]);
  replace(process, 'execArgv', []);
}

function trapExit() {
  replace(process, 'exitCode', process.exitCode);
  replace(process, 'exit', (code = 0) => {
    throw new Error(`process.exit(${code})`);
  });
}

function captureOutput() {
  const output = { text: '' };
  output.restores = [process.stdout, process.stderr].map((stream) => {
    const write = stream.write;
    return replace(stream, 'write', (chunk, ...rest) => {
      // node:test sends its own reports through here, as buffers.
      if (typeof chunk !== 'string') return write.call(stream, chunk, ...rest);
      output.text += chunk;
      return true;
    });
  });
  capture = output;
}

/** Ends the capture, so that the test runner can print again. */
function printed() {
  for (const restore of capture.restores) restore();
  return capture.text;
}

/** Folders at or below these paths are not made, and what is appended there is lost, until the result is called. */
function divertLogs(...names) {
  // A folder above the project may have such a name too.
  const below = (file) => [process.cwd(), __dirname].map((start) => `/${path.relative(start, file)}/`);
  const isLog = (file) =>
    typeof file === 'string' &&
    !file.startsWith(tempRoot) &&
    names.some((name) => below(file).every((way) => way.includes(`/${name}/`)));
  const appends = (options) => /^a/.test(typeof options === 'string' ? options : options?.flags);
  const nowhere = (file, ...rest) => [isLog(file) ? os.devNull : file, ...rest];
  const existing = (file, ...rest) => {
    const callbacks = rest.filter((one) => typeof one === 'function');
    return isLog(file) ? [path.dirname(os.tmpdir()), { recursive: true }, ...callbacks] : [file, ...rest];
  };
  const opening = (...args) => (appends(args[1]) ? nowhere(...args) : args);
  const changes = { mkdir: existing, appendFile: nowhere, open: opening, createWriteStream: opening };
  const restores = Object.entries(changes).flatMap(([name, change]) =>
    [[fs, name], [fs, `${name}Sync`], [fs.promises, name]].map(([owner, key]) => {
      const original = owner[key];
      if (original) owner[key] = (...args) => original(...change(...args));
      return () => original && Object.assign(owner, { [key]: original });
    }),
  );
  require('module').syncBuiltinESMExports();
  return () => {
    for (const restore of restores) restore();
    require('module').syncBuiltinESMExports();
  };
}

/** The same for a whole file of tests. Jest's files share `fs`, and it runs no hook in one whose tests are filtered out. */
function discardLogs(...names) {
  let restore = divertLogs(...names);
  if (globalThis.beforeAll && process.env.JEST_WORKER_ID) {
    const loaded = new Promise((resolve) => require('timers').setImmediate(resolve)).then(restore);
    globalThis.beforeAll(async () => {
      await loaded;
      restore = divertLogs(...names);
    });
  }
  return () => restore();
}

function discardLogsInTest(...names) {
  undoings.push(divertLogs(...names));
}

/** Until the test ends, `require` loads the project's files afresh. `folder` is relative to this file. */
function forgetModules(folder) {
  const root = path.resolve(__dirname, folder) + path.sep;
  const isOwn = (file) => file.startsWith(root) && !file.includes('node_modules', root.length) && file !== __filename;
  const forget = () => {
    const entries = Object.entries(require.cache).filter(([file]) => isOwn(file));
    for (const [file] of entries) delete require.cache[file];
    return Object.fromEntries(entries);
  };
  const forgotten = forget();
  undoings.push(() => {
    forget();
    Object.assign(require.cache, forgotten);
  });
}

let importRound;

/** Imports an ES module, and the files that it imports, afresh for this test. `file` is a URL, or relative to this file. */
function importFresh(file) {
  if (importRound === undefined) {
    const hook = `export function resolve(specifier, context, next) {
      const query = /[?]round=[0-9]+$/.exec(context.parentURL);
      return next(query && specifier.startsWith('.') ? specifier + query[0] : specifier, context);
    }`;
    require('module').register?.(`data:text/javascript,${encodeURIComponent(hook)}`);
    importRound = 0;
  }
  undoings.push(() => importRound++);
  return import(`${file}?round=${importRound}`);
}

module.exports = {
  captureOutput,
  cleanUp,
  clearVariables,
  discardLogs,
  discardLogsInTest,
  divertLogs,
  enterFolder,
  fakeProcess,
  fixArguments,
  fixClock,
  fixRandom,
  forgetModules,
  httpReply,
  idle,
  importFresh,
  inherit,
  inTurn,
  listFiles,
  openFile,
  printed,
  readable,
  readFile,
  relay,
  relayPackage,
  request,
  restoreGlobals,
  sendRequest,
  server,
  setVariable,
  spy,
  stub,
  tempFile,
  tempFolder,
  tempPath,
  trapExit,
  watchEvents,
  watchStream,
  writable,
};

'use strict';
// A worker that loads one module for each request and says what it exports, or why it does not load.

const fs = require('node:fs');
const { createRequire } = require('node:module');
const { sep } = require('node:path');
const { setImmediate: nextTurn, setTimeout: sleep } = require('node:timers/promises');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { awaitTopLevels, compiledCode, isCompiled, serveCompiled, sourcePlace } = require('./compiled.cjs');
const { isInput, take, unguarded, watch } = require('./contacts.cjs');
const { listRoutes, watchMounts } = require('./frameworks/express-routes.cjs');
const host = require('./host.cjs');
const { attempt, describe, scriptsThatCalled } = require('./reflect-values.cjs');

// Taken now, because the modules may replace them.
const { readSync, writeSync } = fs;
const { parse, stringify } = JSON;
const { exit, getActiveResourcesInfo } = process;

const PROJECT = process.cwd() + sep;
// A runner has short timers of its own: Jest's reporter sets one of 100 ms every second.
const [LOOKS_FOR_HANDLES, LOOK_MS] = [10, 25];
let interrupt = () => {};
let unread = Buffer.alloc(0);

const isOwn = (file) => file.startsWith(PROJECT) && !file.slice(PROJECT.length - 1).includes(`${sep}node_modules${sep}`);
const openHandles = () => getActiveResourcesInfo().filter((kind) => /Timeout|TCP|UDP|FSEvent|Watcher/.test(kind)).length;

/** Blocks, so that nothing but a module's own work keeps the event loop alive. */
function receive() {
  const chunk = Buffer.alloc(4096);
  while (!unread.includes('\n')) {
    const size = unguarded(() => readSync(Number(process.env.JSTC_IN), chunk));
    if (size === 0) exit(0);
    unread = Buffer.concat([unread, chunk.subarray(0, size)]);
  }
  const line = unread.subarray(0, unread.indexOf('\n'));
  unread = unread.subarray(line.length + 1);
  return parse(line.toString());
}

function send(reply) {
  const line = Buffer.from(`${stringify(reply)}\n`);
  for (let sent = 0; sent < line.length; ) sent += unguarded(() => writeSync(Number(process.env.JSTC_OUT), line, sent));
}

class Unloadable extends Error {}

if (!host.runner) {
  serveCompiled((module, file) => module._compile(compiledCode(file), file, 'commonjs'));
  host.loaded = () => Object.keys(require.cache);
  host.unload = (files) => files.forEach((file) => delete require.cache[file]);
  host.load = async (file, isModule) => {
    if (isCompiled(file)) await awaitTopLevels(file, require);
    return { exports: isModule && !isCompiled(file) ? await import(pathToFileURL(file)) : require(file) };
  };
}
require('./watching.cjs');
const { supply } = require('./needs.cjs');

/** The innermost place in the project that the error's stack names. */
function placeOf(error) {
  if (error?.unloadable?.file) return error.unloadable;
  for (const [, name, line] of String(error?.stack).matchAll(/(?:^|\(|at (?:async )?)((?:file:\/\/)?\/.+?):(\d+)/gm)) {
    const file = name.startsWith('file:') ? fileURLToPath(name) : name;
    if (isOwn(file)) return { file, line: sourcePlace({ file, line }).line ?? Number(line) };
  }
  return {};
}

function causeOf(error) {
  if (error instanceof Unloadable || error?.unloadable) return error.message;
  const message = String(error?.message ?? stringify(error)).split('\n')[0].slice(0, 240).replaceAll(PROJECT, '');
  const missing = /^Cannot find (?:package|module(?= '[^./])) '(.+?)'/.exec(message);
  if (missing) return `needs '${missing[1]}', which is not installed`;
  const page = /^(window|document|navigator|localStorage|HTMLElement|customElements) is not defined/.exec(message);
  if (page && (host.runner || isCompiled(placeOf(error).file))) return `needs a browser: it uses ${page[1]} while loading`;
  // JSON.parse throws a SyntaxError too, but only the compiler's stack starts with the source line or in the loader.
  const compiled = !/^SyntaxError.*\n\s+at (?!.*node:internal)/.test(error?.stack) && !/JSON|export/.test(message);
  if (error?.name === 'SyntaxError' && compiled) return `does not parse: ${message}`;
  return `throws while loading: ${error instanceof Error ? `${error.name}: ` : ''}${message}`;
}

async function load({ file, module: isModule, fresh, settings, logs, express }) {
  const loaded = host.loaded();
  if (fresh || (!host.runner && loaded.includes(file))) host.unload(loaded.filter((one) => isOwn(one) && !host.kept.has(one)));
  supply(settings, logs);
  const before = openHandles();
  watch.loading = 'project';
  if (express) attempt(() => watchMounts((host.require ?? createRequire(file))('express')));
  // In a box, since an export named `then` would make a promise wait for it.
  const box = await host.load(file, isModule);
  await nextTurn();
  for (let look = 0; look < LOOKS_FOR_HANDLES && openHandles() > before; look += 1) await sleep(LOOK_MS);
  return { ...box, open: openHandles() > before };
}

async function reflect(request) {
  let loaded;
  let failure;
  try {
    const interrupted = new Promise((_, reject) => {
      interrupt = reject;
    });
    loaded = await Promise.race([interrupted, load(request)]);
  } catch (error) {
    failure = unguarded(() => ({ problem: causeOf(error), said: String(error?.message).slice(0, 4000).toWellFormed(), ...placeOf(error) }));
  }
  watch.loading = '';
  const contacts = take();
  const variables = contacts.filter(([act]) => act === 'reads');
  const [read, unset] = [variables, variables.filter((one) => one[3] === null)].map((some) => some.map((one) => one[1]));
  const refused = contacts.find(([act]) => !isInput(act));
  const written = refused?.[0] === 'writes' && isOwn(refused[1]) ? refused[1].slice(PROJECT.length) : '';
  if (refused) return { ...failure, problem: `is unsafe to load: it ${refused[0]} ${refused[1]}`, written };
  if (failure) return { ...failure, unset };
  const description = describe(loaded.exports, request.home ? (file) => file.startsWith(request.home) : isOwn);
  const routes = request.express ? listRoutes(loaded.exports, request.express === 'imported') : [];
  take();
  const found = description.found.map((item) => ({ ...item, ...sourcePlace(item) }));
  const wasModule = (isCompiled(request.file) || request.module) && loaded.exports?.__esModule;
  const exports = description.exports.filter(([name]) => name || !wasModule);
  return { found, routes, exports, read, stays_open: loaded.open, has_page: Boolean(host.runner && globalThis.document) };
}

async function serve() {
  await null; // until the runner has handed over
  Error.stackTraceLimit = 50;
  process.exit = (code) => {
    const error = new Unloadable(`exits the process while loading, with status ${code ?? 0}`);
    interrupt(error);
    throw error;
  };
  process.on('uncaughtException', (error) => interrupt(error));
  if (host.runner) process.on('unhandledRejection', (error) => interrupt(error));
  process.on('beforeExit', () => {
    interrupt(new Unloadable('never finishes loading: it awaits something that never settles'));
    nextTurn();
  });
  for (;;) {
    const request = receive();
    const globals = new Set(Object.getOwnPropertyNames(globalThis));
    send(request.file ? await reflect(request) : scriptsThatCalled().filter(isOwn));
    // The next module must load without this one's globals.
    for (const name of host.runner ? [] : Object.getOwnPropertyNames(globalThis)) {
      if (!globals.has(name)) Reflect.deleteProperty(globalThis, name);
    }
  }
}

// It fails only if a module has broken the built-ins that it relies on.
serve().catch(() => exit(1));

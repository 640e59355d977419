'use strict';
// Finds the calls by which a case leaves the process. It runs once more with a wrapper around each function that a test
// could replace, and the wrappers that are under way at the moment of contact are the seams.
const { AsyncLocalStorage } = require('node:async_hooks');
const { EventEmitter } = require('node:events');
const { isBuiltin } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { types } = require('node:util');
const vm = require('node:vm');
const { hasVerifier, isAxios, isModel, isQuery, isVerifier, repliesFor } = require('./clients.cjs');
const { callerOf, take, unguarded, watch } = require('./contacts.cjs');
const { install, isReplaceable } = require('./doubles.cjs');
const host = require('./host.cjs');
const { entryGoal, isHidden, isObject, isPublic } = require('./members.cjs');
const { imported, redirects } = require('./probes.cjs');
const { fileOfGoal, instrumentedCode, manifest } = require('./sources.cjs');

const OUTWARD_BUILT_INS = /^(node:)?(child_process|https?|dns|readline)\b/;
const MAX_DEPTH = 3; // from a module to the object that holds a function, as in `db.prisma.user`
const PLATFORM = [Object.prototype, Function.prototype, Array.prototype, EventEmitter.prototype, EventEmitter];

const sources = new Map();
const known = new Map();
const usesMongoose = manifest.libraries.includes('mongoose');
const usesVerifier = manifest.libraries.some(hasVerifier);

const leavesProcess = ([act, subject, , , loading]) =>
  !loading && (act === 'contacts' || act === 'starts' || subject === 'standard input');
const usesFiles = ([act, , place, found, loading], places) =>
  !loading && places.includes(place) && (/^(writes|deletes|lists)$/.test(act) || (act === 'probes' && found === null));

/** Where a run's own files are. A test can move the home folder, unless a module took note of it as it loaded. */
const fixedPlaces = (contacts) =>
  contacts.some(([act, subject, , , loading]) => act === 'reads' && subject === 'HOME' && !loading) ? ['project'] : ['project', 'home'];

/** The words of a source, and the libraries that it requires. */
function scanned(file) {
  if (!sources.has(file)) {
    const code = unguarded(() => instrumentedCode(file));
    const required = [...code.matchAll(/\brequire\(['"]([^.'"][^'"]*)['"]\)/g)].map((found) => found[1]);
    sources.set(file, { words: code.match(/[\w$]+/g) ?? [], required });
  }
  return sources.get(file);
}

function attempt(action) {
  try {
    return unguarded(action);
  } catch {
    return undefined; // a getter or a module that works only in its own time
  }
}

const mayLeadOut = (library) => !isBuiltin(library) || OUTWARD_BUILT_INS.test(library);
const exported = (module, steps, external) => ({ _: 'Export', module, path: steps, external });

/** [export, value] for the project's loaded modules, for the libraries that they use, and for the platform. */
async function rootsOf(files, loader) {
  const roots = [];
  for (const name of new Set(files.flatMap((file) => scanned(file).required))) {
    if (mayLeadOut(name)) roots.push([exported(name, [], true), attempt(() => loader.require(name))]);
  }
  for (const [name, members] of [...imported].filter(([one]) => mayLeadOut(one))) {
    // Without a runner that mocks modules, a test changes the built-in itself.
    if (isBuiltin(name) && !/jest|vitest/.test(host.runner)) roots.push([exported(name.replace(/^(node:)?/, 'node:'), [], true), loader.require(name)]);
    else roots.push([exported(`import:${name}`, [], true), members]);
  }
  for (const file of files) {
    const { exports } = await loader.load(file).catch(() => ({}));
    roots.push([exported(path.relative(manifest.root, file), [], false), exports]);
  }
  return roots;
}

function namesOf(holder, words) {
  const names = new Set();
  for (let owner = holder; owner && !PLATFORM.includes(owner); owner = Object.getPrototypeOf(owner)) {
    for (const name of Object.getOwnPropertyNames(owner)) if (words.has(name) && isPublic(name) && !isHidden(holder, name)) names.add(name);
  }
  return names;
}

/** {owner, member, holder, original} for each function that the sources may name, under its shortest path. */
function candidatesIn(roots, words) {
  const found = [{ owner: exported('globalThis', [], true), member: 'fetch', holder: globalThis, original: globalThis.fetch }];
  const queue = [...roots];
  const seen = new Set([globalThis, process, process.env, console]);
  for (const [owner, holder] of queue) {
    if (!isObject(holder) || seen.has(holder) || Array.isArray(holder) || PLATFORM.includes(holder)) continue;
    seen.add(holder);
    const reach = (value, ...steps) => queue.push([{ ...owner, path: [...owner.path, ...steps] }, value]);
    const isPrototype = owner.path.at(-1) === 'prototype';
    if (typeof holder === 'function') reach(holder.prototype, 'prototype');
    if (typeof holder === 'function' && owner.external && owner.path.length === 0) found.push({ owner, member: '', holder, original: holder });
    // A client that a library exports ready made shares its methods with those that the project derives from it.
    if (typeof holder === 'object' && owner.external && owner.path.length === 0) reach(holder.constructor?.prototype, 'constructor', 'prototype');
    if (isAxios(holder) && owner.external) reach(holder.Axios?.prototype, 'Axios', 'prototype');
    const mayHoldMore = owner.path.length < MAX_DEPTH && !isPrototype && !isModel(holder);
    for (const member of namesOf(holder, words)) {
      const original = attempt(() => holder[member]);
      const isClass = /^[A-Z]/.test(member) || isModel(original);
      if (typeof original === 'function' && !isClass) found.push({ owner, member, holder, original });
      if (mayHoldMore && (typeof original === 'object' || isClass || member === 'default' || isAxios(original))) reach(original, member);
    }
  }
  return found.filter(({ original }) => typeof original === 'function');
}

/** The source whose code made the running call of `wrapper`, if it is one of the project's. */
function callingSource(wrapper) {
  const caller = callerOf(wrapper, 6, (file) => !file.startsWith(__dirname));
  const file = caller.startsWith('file:') ? fileURLToPath(caller) : caller;
  return Object.hasOwn(manifest.files, file) ? file : undefined;
}

/** Whether the project's runner can mock the module from which `importer` took a function. */
function canMock({ owner, member }, importer) {
  const hasImports = manifest.files[importer].module;
  const isTop = owner.path.length === 0;
  if (host.runner === 'jest') return isTop && !(hasImports && vm.SourceTextModule);
  if (host.runner === 'vitest') return isTop && hasImports && owner.external;
  if (member === '') return isTop && !hasImports && owner.module !== 'axios';
  return isTop && (!hasImports || owner.module.startsWith('node:'));
}

/** One run under watch. */
class Watch {
  constructor(places) {
    this.places = places;
    this.underWay = new AsyncLocalStorage();
    this.undoings = [() => this.underWay.disable()];
    this.chain = undefined; // the calls that were under way at the first contact
    this.lazy = []; // those up to the last that gave something which works only once it is awaited
    this.query = undefined; // those up to the first on a model. It would wait, and never get as far as a contact
    this.check = undefined; // the first call of a verifier
  }

  /** `describe(importer)` gives the seam, unless this call is none. */
  wrapped(holder, original, describe) {
    const watcher = this;
    function wrapper(...args) {
      const proceed = () => (new.target ? Reflect.construct(original, args) : Reflect.apply(original, this, args));
      const seam = new.target ? undefined : describe(callingSource(wrapper));
      if (!seam) return proceed();
      const call = { seam, holder, args };
      const chain = [...(watcher.underWay.getStore() ?? []), call];
      if (isVerifier(seam)) watcher.check ??= [call];
      call.result = watcher.underWay.run(chain, proceed);
      const isLazy = typeof call.result?.then === 'function' && !types.isPromise(call.result);
      if (isQuery(holder, seam, call.result)) watcher.query ??= chain;
      else if (isLazy) watcher.lazy = chain;
      return call.result;
    }
    return new Proxy(original, { apply: (_, receiver, args) => Reflect.apply(wrapper, receiver, args) });
  }

  add({ owner, member, holder, original }) {
    const level = owner.external && entryGoal(original) === undefined ? 'library' : 'project';
    const seam = { _: 'Seam', level, owner, member };
    const isOnlyImported = member === '' || (owner.module.startsWith('import:') && owner.path.length === 0);
    if (!isOnlyImported && isReplaceable(holder, member))
      this.undoings.push(install(holder, member, this.wrapped(holder, original, (importer) => importer && seam)));
    if (redirects.has(original) || holder === globalThis) return;
    const copied = (importer) => importer && canMock(seam, importer) && { ...seam, kind: 'replace_import' };
    redirects.set(original, this.wrapped(holder, original, copied));
    this.undoings.push(() => redirects.delete(original));
  }

  /** The ways into Axios that it has itself, for an instance or a call that a test cannot get at. */
  addAxios([owner, axios]) {
    const inner = (member, ...steps) => ({ _: 'Seam', level: 'library', owner: { ...owner, path: [...owner.path, ...steps] }, member });
    const { prototype } = axios.Axios;
    const request = this.wrapped(axios, prototype.request, () => inner('request', 'Axios', 'prototype'));
    this.undoings.push(install(prototype, 'request', request));
    const adapter = attempt(() => axios.getAdapter(axios.defaults.adapter)) ?? axios.defaults.adapter;
    if (typeof adapter === 'function')
      this.undoings.push(install(axios.defaults, 'adapter', this.wrapped(axios, adapter, () => inner('adapter', 'defaults'))));
  }

  onContact(contact) {
    const chain = this.underWay.getStore() ?? [];
    if (leavesProcess(contact)) this.chain ??= chain.some(({ seam }) => seam.level === 'library') || this.lazy.length === 0 ? chain : this.lazy;
    else if (usesFiles(contact, this.places)) this.chain ??= chain.filter(isAboutOwnFiles).slice(0, 1);
  }

  end() {
    while (this.undoings.length > 0) this.undoings.pop()();
  }

  get seams() {
    return (this.query ?? this.chain ?? this.check ?? []).map((call) => ({ ...call.seam, replies: repliesFor(call.seam, call) }));
  }
}

/** A function that is given no path finds its own, which a test cannot move to a temporary folder. */
const isAboutOwnFiles = ({ seam, args }) =>
  seam.level === 'project' && args.every((arg) => typeof arg === 'string' && /^[\w-][\w.-]*$/.test(arg));

const isDoubled = ({ owner, member }, { statements }) =>
  statements.some(({ value }) => value?.kind === 'replace_import' && value.args[0].module === owner.module && value.args[1].value === member);

/** Whether the run may have come to a seam at which it makes no contact. */
function mayBeSilent({ hits }) {
  if (usesMongoose || !usesVerifier) return usesMongoose;
  return [...new Set(hits.map(fileOfGoal))].some((file) => scanned(file).words.some((word) => /^(verify|compare(Sync)?)$/.test(word)));
}

/** The seams of a case whose run gave `reply`. `files()` lists the loaded sources, and `run()` runs it again. */
async function seamsOf(testCase, reply, { files, loader, run }) {
  const places = fixedPlaces(reply.contacts);
  const strays = reply.contacts.some((contact) => leavesProcess(contact) || usesFiles(contact, places));
  if (reply.unloadable || !(strays || mayBeSilent(reply))) return [];
  const called = testCase.statements.map(({ callee, value }) => callee?.path ?? value?.args?.[1]?.value);
  const key = JSON.stringify([called, reply.hits.at(-1)]);
  if (known.has(key)) return known.get(key);
  const roots = await rootsOf(files(), loader);
  const watcher = new Watch(places);
  try {
    const candidates = candidatesIn(roots, new Set(files().flatMap((file) => scanned(file).words)));
    for (const candidate of candidates.filter((one) => !isDoubled(one, testCase))) attempt(() => watcher.add(candidate));
    const clients = roots.flatMap(([owner, value]) => [[owner, value], [{ ...owner, path: ['default'] }, value?.default]]);
    const axios = clients.find(([owner, value]) => owner.external && isAxios(value) && value.Axios);
    if (axios) watcher.addAxios(axios);
    watch.onContact = (contact) => watcher.onContact(contact);
    await run();
  } finally {
    watch.onContact = undefined;
    watcher.end();
    take();
  }
  known.set(key, watcher.seams);
  return watcher.seams;
}

module.exports = { seamsOf };

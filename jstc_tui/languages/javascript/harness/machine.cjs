'use strict';
// Notes what code learns of the machine. Given $JSTC_MACHINE (see languages/rehearsal.py), it answers as another one.
const { existsSync, readFileSync } = require('node:fs');
const os = require('node:os');
const { extname } = require('node:path');
const tty = require('node:tty');
const { callerOf, isRunner, note, watch } = require('./contacts.cjs');
const { PROJECT } = require('./places.cjs');

const machine = process.env.JSTC_MACHINE ? JSON.parse(readFileSync(process.env.JSTC_MACHINE, 'utf8')) : null;
// Node itself, and the harness but for the parts that act for the code under test.
const isBystander = (file) =>
  file.startsWith('node:') || (file.startsWith(__dirname) && !/\/(probes|execute)\.cjs$/.test(file));

const pretends = (subject) => machine !== null && !machine.spared.includes(subject);

/** What a module that is loading finds in a variable that is not set. */
function temptingValue(name) {
  if (!watch.loading || !pretends(name)) return undefined;
  const otherwise = watch.loading === 'project' ? machine.otherwise : null;
  return (Object.hasOwn(machine.variables, name) ? machine.variables[name] : otherwise) ?? undefined;
}

/** The path that a loading module is shown in place of one that differs between machines, if any. */
function decoyFor(real, place, found, wantsContent) {
  const isMisled = watch.loading === 'project' || (watch.loading !== '' && place === 'project');
  if (!isMisled || !pretends(real) || place === 'installed') return undefined;
  if (found) return found === 'file' && place === 'elsewhere' ? `${machine.folder}/absent` : undefined;
  if (machine.sets_all && !wantsContent) return `${machine.folder}/folder`;
  return [`${machine.folder}/file${extname(real)}`, `${machine.folder}/file`].find(existsSync);
}

const newer = (version) => version.replace(/\d+\.\d+/, (old) => `${parseInt(old, 10) + 2 * machine.newer}.1`);
const memory = () => machine.cores * 2 ** 31;
const uid = () => 500 + machine.cores;

const FUNCTIONS = new Map([
  [os, {
    arch: () => machine.architecture,
    availableParallelism: () => machine.cores,
    cpus: () => Array(machine.cores).fill({ model: machine.host, speed: machine.cores, times: { user: 1, idle: 1 } }),
    freemem: () => memory() / 2,
    hostname: () => machine.host,
    loadavg: () => Array(3).fill(machine.cores),
    machine: () => machine.architecture,
    networkInterfaces: () => ({ [machine.user]: [{ address: `192.0.2.${machine.cores}`, family: 'IPv4', internal: false }] }),
    platform: () => machine.platform,
    release: newer,
    totalmem: memory,
    type: () => machine.platform.replace(/./, (first) => first.toUpperCase()),
    uptime: () => machine.cores * 1000,
    userInfo: (real) => ({ ...real, username: machine.user, uid: uid(), gid: uid(), homedir: `/home/${machine.user}`, shell: '/bin/zsh' }),
    version: () => machine.host,
  }],
  [process, { cwd: (real) => (real === PROJECT ? `${machine.folder}/checkout` : real), getegid: uid, geteuid: uid, getgid: uid, getuid: uid }],
  [tty, { isatty: () => machine.columns > 0 }],
]);
// Dependencies choose their native code by these as they load.
const CONSTANTS = {
  arch: () => machine.architecture,
  platform: () => machine.platform,
  ppid: uid,
  version: newer,
  versions: (real) => ({ ...real, node: newer(real.node), v8: newer(real.v8) }),
};

// The parts of Node that resolve relative paths, and that copy values for `import { platform } from 'node:process'`.
const ASKS_FOR_OTHERS = /^node:(path|internal\/bootstrap\/(realm|loaders))$/;

/** Code that reads the subject depends on the machine. `pretend` turns the real answer into the other machine's. */
function watched(subject, real, pretend) {
  const choosesCode = Object.hasOwn(CONSTANTS, subject);
  return function ask(...args) {
    const answer = real(...args);
    if (watch.suspended || (choosesCode && watch.loading === 'dependency')) return answer;
    const caller = callerOf(ask);
    if (isRunner(caller) || (isBystander(caller) && !ASKS_FOR_OTHERS.test(caller))) return answer;
    note('asks for', subject);
    return pretends(subject) ? pretend(answer) : answer;
  };
}

/** Call it before inputs.cjs is installed, which brings ES modules' imports up to date. */
function install() {
  for (const [owner, functions] of FUNCTIONS) {
    for (const [name, pretend] of Object.entries(functions)) owner[name] &&= watched(name, owner[name], pretend);
  }
  for (const [name, pretend] of Object.entries(CONSTANTS)) {
    let real = process[name];
    const set = (value) => (real = value);
    Object.defineProperty(process, name, { get: watched(name, () => real, pretend), set, configurable: true });
  }
}

module.exports = { decoyFor, install, isBystander, machine, pretends, temptingValue };

'use strict';
// Where a path really leads, whose it is, and what is there.
const fs = require('node:fs');
const os = require('node:os');
const { basename, dirname, isAbsolute, join } = require('node:path');
const { fileURLToPath } = require('node:url');

// Taken now, before the guard patches them or a candidate stubs them.
const { closeSync, existsSync, lstatSync, openSync, readdirSync, readlinkSync, statSync } = fs;
const { cwd } = process;

const MAX_LINKS = 40;
const PROJECT = cwd();
const HOME = locate(os.homedir());
const TEMPORARY = locate(os.tmpdir());

const ownFolders = new Set(); // made with mkdtemp, so that nobody else has files in them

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

function placeOf(real) {
  for (let folder = real; folder !== '/'; folder = dirname(folder)) if (ownFolders.has(folder)) return 'own';
  if (/\/node_modules\/(?!\.cache)/.test(real)) return 'installed';
  if (within(real, __dirname)) return 'installed'; // a runner reads the files of a stack, to look for source maps
  if (within(real, TEMPORARY)) return 'temporary';
  if (within(real, HOME)) return 'home';
  return within(real, PROJECT) ? 'project' : 'elsewhere';
}

/** A file that the sandbox masks is not found. */
function foundAt(real) {
  try {
    const stats = statSync(real, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return readdirSync(real).some((name) => name[0] !== '.') ? 'folder' : 'empty folder';
    if (!stats?.isFile()) return null;
    closeSync(openSync(real));
    return 'file';
  } catch {
    return null;
  }
}

/** A path that code remembers from an earlier test is not the next one's own. */
function forgetRemovedFolders() {
  for (const folder of ownFolders) if (!existsSync(folder)) ownFolders.delete(folder);
}

function hasStrayed() {
  try {
    return cwd() !== PROJECT;
  } catch {
    return true; // it has been removed
  }
}

module.exports = { forgetRemovedFolders, foundAt, hasStrayed, locate, ownFolders, pathOf, placeOf, PROJECT, TEMPORARY, within };

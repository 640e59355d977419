'use strict';
// What loader.cjs does for the bare worker, where the project's runner loads the modules.
const { unguarded } = require('./contacts.cjs');
const host = require('./host.cjs');
const { manifest } = require('./sources.cjs');

let sources = []; // those that were loaded when it last looked
let imported = new Set();

const look = () => (sources = host.loaded().filter((file) => Object.hasOwn(manifest.files, file) && !host.kept.has(file)));

async function load(file) {
  try {
    return await host.load(file, manifest.files[file]?.module ?? file.endsWith('.mjs'));
  } finally {
    if (!imported.has(file)) look();
    imported.add(file);
  }
}

function unloadAll() {
  unguarded(() => host.unload(look()));
  sources = [];
  imported = new Set();
}

module.exports = { load, loadedCost: () => sources.length * host.moduleCost, require: host.require, unloadAll };

'use strict';
// A library may refuse to register something twice, as Mongoose does a model. The worker then ends, and its successor
// loads the modules concerned only once: they are `kept` in the manifest.
const { pathToFileURL } = require('node:url');
const { isInput, take } = require('./contacts.cjs');
const host = require('./host.cjs');
const { fileOfGoal, manifest } = require('./sources.cjs');

const reached = new Set(); // the goals that loading has passed
const lasting = new Map();
let latest = []; // those of them since the modules were last forgotten

function noteLoaded(hits) {
  for (const id of hits) reached.add(id);
  if (hits.length > 0) latest.push(hits);
}

function noteUnloaded() {
  latest = [];
}

function loadedSources() {
  const kept = manifest.kept.length > 0 ? [...reached].map(fileOfGoal).filter((file) => manifest.kept.includes(file)) : [];
  return [...new Set([...latest.flat().map(fileOfGoal), ...kept, ...host.kept])].filter((file) => Object.hasOwn(manifest.files, file));
}

/** If the error comes from a module that has loaded before: that file, and then the stack above it. */
function whyNotAgain(error) {
  const lines = String(error?.stack).split('\n');
  const fileIn = (line) => Object.keys(manifest.files).find((file) => line.includes(file) || line.includes(pathToFileURL(file)));
  const at = lines.findIndex((line) => /^\s+at /.test(line) && fileIn(line));
  const file = at < 0 ? undefined : fileIn(lines[at]);
  const hasLoaded = file && !manifest.kept.includes(file) && [...reached].some((id) => fileOfGoal(id) === file);
  return hasLoaded ? [file, ...lines.slice(0, at)].join('\n').toWellFormed() : '';
}

/** The contacts so far. What is forbidden stays among them if it was done by a module that may not load again. */
function allContacts() {
  const made = take();
  if (manifest.kept.length === 0) return made;
  for (const contact of made) {
    const [act, , place, , loading] = contact;
    if (loading && (!isInput(act) || act === 'lists' || place === 'own')) lasting.set(String(contact), contact);
  }
  return [...made, ...lasting.values()];
}

module.exports = { allContacts, loadedSources, noteLoaded, noteUnloaded, whyNotAgain };

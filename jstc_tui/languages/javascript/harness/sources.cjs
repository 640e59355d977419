'use strict';
// The instrumented sources named in the manifest: {root, goals, hidden, kept, libraries, needs, files: {absolute path: {code: file, base, module}}}.
const { readFileSync } = require('node:fs');

const manifest = JSON.parse(readFileSync(process.env.JSTC_MANIFEST, 'utf8'));

/** The instrumented code of a source file, with its goals numbered for this project. */
function instrumentedCode(file, code = readFileSync(manifest.files[file].code, 'utf8')) {
  return code.replace(/__jid(\d+)/g, (_, local) => manifest.files[file].base + Number(local));
}

const lastFirst = Object.entries(manifest.files).reverse();
const fileOfGoal = (id) => lastFirst.find(([, { base }]) => base <= id)[0];

module.exports = { fileOfGoal, instrumentedCode, manifest };

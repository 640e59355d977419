'use strict';
// The instrumented sources named in the manifest: {goals, files: {absolute path: {code: file, base, module}}}.
const { readFileSync } = require('node:fs');

const manifest = JSON.parse(readFileSync(process.env.JSTC_MANIFEST, 'utf8'));

/** The instrumented code of a source file, with its goals numbered for this project. */
function instrumentedCode(file) {
  const { code, base } = manifest.files[file];
  return readFileSync(code, 'utf8').replace(/__jid(\d+)/g, (_, local) => base + Number(local));
}

module.exports = { instrumentedCode, manifest };

'use strict';
// Preloaded into Mocha or `node --test`, which cannot list files: notes those that are about to be loaded, and exits.
const { appendFileSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const { JSTC_LISTED, JSTC_MOCHA, NODE_TEST_CONTEXT } = process.env;

function note(listing) {
  appendFileSync(JSTC_LISTED, `${JSON.stringify(listing)}\n`);
  process.exit(0);
}

function noteMocha() {
  const context = {};
  this.suite.emit('pre-require', context, '', this); // on which its interface defines its functions
  note({ files: this.files, globals: Object.keys(context), exits: Boolean(this.options.exit) });
}

if (JSTC_MOCHA && isMainThread) {
  const exported = require(JSTC_MOCHA);
  Object.assign((exported.default ?? exported).prototype, { loadFiles: noteMocha, loadFilesAsync: noteMocha, run: noteMocha });
} else if (NODE_TEST_CONTEXT) {
  note({ files: [process.argv[1]] });
}

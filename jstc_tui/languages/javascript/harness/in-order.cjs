'use strict';
// Runs files of node:test tests in one process, in the order given, and exits even if they leave timers behind.
const { describe, it } = require('node:test');
const { pathToFileURL } = require('node:url');

async function main(files) {
  let allLoaded;
  const loading = new Promise((resolve) => (allLoaded = resolve));
  it('waits for the files', () => loading);
  for (const file of files) await import(pathToFileURL(file));
  describe('the end', () => it('exits', () => void setTimeout(() => process.exit(), 10)));
  allLoaded();
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});

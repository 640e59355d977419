// `node istanbul.cjs COUNTS FILE...` instruments the files in place, and writes their counters, all zero, to COUNTS.
// Required by Mocha, it updates the file that the variable COUNTS names when the process ends.
const { readFileSync, writeFileSync } = require('node:fs');

function instrument(countsFile, ...files) {
  const { createInstrumenter } = require('istanbul-lib-instrument');
  const counts = {};
  for (const file of files) {
    const source = readFileSync(file, 'utf8');
    const instrumenter = createInstrumenter({ esModules: /^(import|export)\s/m.test(source), autoWrap: true });
    writeFileSync(file, instrumenter.instrumentSync(source, file));
    counts[file] = instrumenter.lastFileCoverage();
  }
  writeFileSync(countsFile, JSON.stringify(counts));
}

function collect(countsFile) {
  const zeros = JSON.parse(readFileSync(countsFile, 'utf8'));
  process.on('exit', () => writeFileSync(countsFile, JSON.stringify({ ...zeros, ...globalThis.__coverage__ })));
}

if (require.main === module) instrument(...process.argv.slice(2));
else collect(process.env.COUNTS);

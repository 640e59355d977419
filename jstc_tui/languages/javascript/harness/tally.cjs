'use strict';
// A reporter for any version of Mocha. It writes the counts to $JSTC_REPORT, under the names that Jest gives them.
const { writeFileSync } = require('node:fs');

module.exports = function Tally(runner) {
  const counts = { numPassedTests: 0, numFailedTests: 0 };
  runner.on('pass', () => counts.numPassedTests++);
  runner.on('fail', () => counts.numFailedTests++);
  runner.on('end', () => writeFileSync(process.env.JSTC_REPORT, JSON.stringify(counts)));
};

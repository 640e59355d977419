'use strict';
// Reads a JSON object of code from the file named, and prints the syntax error of each entry that has one.
const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const errors = {};
for (const [key, code] of Object.entries(JSON.parse(readFileSync(process.argv[2], 'utf8')))) {
  try {
    new Script(code);
  } catch (error) {
    errors[key] = String(error);
  }
}
console.log(JSON.stringify(errors));

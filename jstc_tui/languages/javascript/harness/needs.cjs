'use strict';
// Supplies what a module needs in order to load, as a saved test does, in place of what the module before needed.
const { unguarded } = require('./contacts.cjs');
const { environment } = require('./inputs.cjs');

let replaced = {};
let discarded = '';
let keepLogs = () => {};

function supply(settings, logs) {
  for (const [name, value] of Object.entries(replaced)) {
    if (value === undefined) delete environment[name];
    else environment[name] = value;
  }
  replaced = Object.fromEntries(Object.keys(settings).map((name) => [name, environment[name]]));
  Object.assign(environment, settings);
  if (String(logs) === discarded) return;
  discarded = String(logs);
  unguarded(() => {
    keepLogs();
    keepLogs = logs.length > 0 ? require('./support.cjs').divertLogs(...logs) : () => {};
  });
}

module.exports = { supply };

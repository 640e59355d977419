'use strict';
// From now on, all that code touches is a contact, unless the watch is suspended.
const guard = require('./guard.cjs').install({ writable: () => [] });

require('./machine.cjs').install();
require('./inputs.cjs').install();

module.exports = guard;

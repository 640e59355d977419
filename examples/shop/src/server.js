'use strict';

/** Turns a setting into a port number, the name of a pipe, or false. */
function normalizePort(value) {
  const port = parseInt(value, 10);
  if (Number.isNaN(port)) return value;
  if (port >= 0) return port;
  return false;
}

module.exports = { normalizePort };

'use strict';
// What loads the project's modules for worker.cjs and reflect.cjs. A runner that hosts them fills this in: see runners/.

module.exports = {
  /** The runner's name. Empty in the bare worker. */
  runner: '',
  /** `load(file, isModule)` resolves with `{ exports }`, and `require(name)` gives a dependency. */
  load: undefined,
  require: undefined,
  /** `loaded()` lists the files that have been evaluated, and `unload(files)` forgets some. */
  loaded: undefined,
  unload: undefined,
  /** Rough microseconds to evaluate a module once more. */
  moduleCost: 0,
  /** The files that set-up files have loaded. Their hooks hold on to these, so they are never loaded again. */
  kept: new Set(),
  /** Functions to await before and after each case. */
  hooks: { before: [], after: [] },
  /** How many imports wait for another process. */
  importing: 0,
};

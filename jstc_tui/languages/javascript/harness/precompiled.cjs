'use strict';
// Loading TypeScript or Babel takes longer than most of their jobs, so they come from V8's code cache where there is one.
//   node precompiled.cjs FOLDER   writes what is to become the folder `precompiled-VERSION` in JSTC_TOOLS
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createRequire, wrap } = require('node:module');
const path = require('node:path');
const { Script } = require('node:vm');

const tools = createRequire(path.join(process.env.JSTC_TOOLS, 'package.json'));
const INSTRUMENTERS = "module.exports = { babel: require('@babel/core'), istanbul: require('istanbul-lib-instrument') };";
const sourceOf = (name, folder) => (name === 'typescript' ? tools.resolve(name) : path.join(folder, `${name}.cjs`));

function evaluated(filename, cachedData) {
  const script = new Script(wrap(readFileSync(filename, 'utf8')), { filename, cachedData });
  const loaded = { exports: {} };
  script.runInThisContext()(loaded.exports, createRequire(filename), loaded, filename, path.dirname(filename));
  return { script, tool: loaded.exports };
}

function load(name) {
  const folder = path.join(process.env.JSTC_TOOLS, `precompiled-${process.versions.node}`);
  const cache = path.join(folder, `${name}.v8`);
  return existsSync(cache) ? evaluated(sourceOf(name, folder), readFileSync(cache)).tool : undefined;
}

/** Only the functions that have run are in a cache. */
function write(folder) {
  const stdin = { contents: INSTRUMENTERS, resolveDir: process.env.JSTC_TOOLS };
  const outfile = sourceOf('instrumenters', folder);
  tools('esbuild').buildSync({ stdin, outfile, bundle: true, platform: 'node', external: ['@babel/preset-typescript'], logLevel: 'error' });
  const uses = {
    instrumenters: ({ istanbul }) => istanbul.createInstrumenter().instrumentSync(readFileSync(__filename, 'utf8'), __filename),
    typescript: (ts) => ts.createProgram([__filename], { allowJs: true, lib: ['lib.es5.d.ts'], types: [] }).getTypeChecker(),
  };
  for (const [name, use] of Object.entries(uses)) {
    const { script, tool } = evaluated(sourceOf(name, folder));
    use(tool);
    writeFileSync(path.join(folder, `${name}.v8`), script.createCachedData());
  }
}

if (require.main === module) write(process.argv[2]);

exports.typescript = () => load('typescript') ?? tools('typescript');
exports.instrumenters = () => load('instrumenters') ?? { babel: tools('@babel/core'), istanbul: tools('istanbul-lib-instrument') };

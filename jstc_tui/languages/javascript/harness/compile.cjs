'use strict';
// Compiles TypeScript and JSX to CommonJS with esbuild, as tsx does for the saved tests.
// The file named holds a list of {path, text, options}. It is rewritten with {code, map} or {problem, line} for each.
const { readFileSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');

const esbuild = createRequire(path.join(process.env.JSTC_TOOLS, 'package.json'))('esbuild');

const IMPORT_META =
  "const __meta = { url: require('node:url').pathToFileURL(__filename).href, filename: __filename, dirname: __dirname };";

async function compile({ path: file, text, options }) {
  try {
    const { code, map } = await esbuild.transform(text, {
      loader: path.extname(file).replace(/^\.[cm]?/, ''),
      format: 'cjs',
      target: `node${process.versions.node}`,
      tsconfigRaw: { compilerOptions: { ...options, alwaysStrict: true } },
      keepNames: true,
      sourcemap: true,
      sourcesContent: false,
      supported: { 'dynamic-import': false },
      ...(text.includes('import.meta') && { define: { 'import.meta': '__meta' }, banner: `'use strict';${IMPORT_META}` }),
    });
    return { code, map };
  } catch (error) {
    if (!error.errors?.length) throw error;
    const [{ text: cause, location }] = error.errors;
    const awaits = cause.startsWith('Top-level await');
    const problem = awaits ? 'awaits at its top level, which jstc supports only in JavaScript' : `does not parse: ${cause}`;
    return { problem, line: location?.line ?? 0 };
  }
}

const request = process.argv[2];
Promise.all(JSON.parse(readFileSync(request, 'utf8')).map(compile)).then((results) => {
  writeFileSync(request, JSON.stringify(results));
});

// Module hooks: serve instrumented ES modules, and pass `?fresh=N` on so that a whole import graph loads anew.
import { fileURLToPath } from 'node:url';
import sources from './sources.cjs';

const entryOf = (url) => (url.startsWith('file:') ? sources.manifest.files[fileURLToPath(url)] : undefined);

let misses = 0;
let kept;

/** `files` load only once. */
export function initialize(files = []) {
  kept = files;
}

/** A module that tells inputs.cjs of a file that the project looked for in vain, and then fails as the import would. */
function missing(error, specifier, { parentURL }) {
  if (error.code !== 'ERR_MODULE_NOT_FOUND' || !specifier.startsWith('.') || !entryOf(parentURL)) throw error;
  const facts = JSON.stringify([fileURLToPath(new URL(specifier, parentURL)), error.message, misses++]);
  const source = `export default globalThis[Symbol.for('jstc.missing')](...${facts});`;
  return { url: `data:text/javascript,${encodeURIComponent(source)}`, format: 'module', shortCircuit: true };
}

export async function resolve(specifier, context, nextResolve) {
  const resolved = await nextResolve(specifier, context).catch((error) => missing(error, specifier, context));
  const generation = /\?fresh=\d+$/.exec(context.parentURL ?? '');
  const inherits = generation && !resolved.url.includes('?') && entryOf(resolved.url) && !kept.includes(fileURLToPath(resolved.url));
  return inherits ? { ...resolved, url: resolved.url + generation[0] } : resolved;
}

export function load(url, context, nextLoad) {
  // TypeScript and JSX are for a compiler, which reads them through reading.cjs.
  if (!entryOf(url)?.module || !/\.m?js(\?|$)/.test(url)) return nextLoad(url, context);
  return { format: 'module', source: sources.instrumentedCode(fileURLToPath(url)), shortCircuit: true };
}

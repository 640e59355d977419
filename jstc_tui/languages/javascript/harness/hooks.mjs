// Module hooks: serve instrumented ES modules, and pass `?fresh=N` on so that a whole import graph loads anew.
import { fileURLToPath } from 'node:url';
import sources from './sources.cjs';

const entryOf = (url) => (url.startsWith('file:') ? sources.manifest.files[fileURLToPath(url)] : undefined);

export async function resolve(specifier, context, nextResolve) {
  const resolved = await nextResolve(specifier, context);
  const generation = /\?fresh=\d+$/.exec(context.parentURL ?? '');
  const inherits = generation && !resolved.url.includes('?') && entryOf(resolved.url);
  return inherits ? { ...resolved, url: resolved.url + generation[0] } : resolved;
}

export function load(url, context, nextLoad) {
  if (!entryOf(url)?.module) return nextLoad(url, context);
  return { format: 'module', source: sources.instrumentedCode(fileURLToPath(url)), shortCircuit: true };
}

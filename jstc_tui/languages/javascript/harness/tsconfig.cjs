'use strict';
// Reads tsconfig.json with the compiler. As a script, it answers {files: [path]} with the settings of each.
const path = require('node:path');

// No inputs, which were not looked for, and the options and values of a newer compiler.
const HARMLESS = new Set([18002, 18003, 5023, 5025, 6046]);

/** One that only lists other configurations stands for the first, its `delegate`. */
function parsedConfig(ts, file, system) {
  const parse = (name) => ts.parseJsonSourceFileConfigFileContent(ts.readJsonConfigFile(name, system.readFile), system, path.dirname(name), undefined, name);
  const own = parse(file);
  const [first] = (own.raw?.files?.length === 0 && !own.raw.include?.length && own.projectReferences) || [];
  const delegate = first && ts.resolveProjectReferencePath(first);
  if (!delegate || !system.fileExists(delegate)) return own;
  const real = parse(delegate);
  return { ...real, delegate, options: { ...own.options, ...real.options }, errors: [...own.errors, ...ts.getConfigFileParsingDiagnostics(real)] };
}

function settings(ts, file, system) {
  const unseen = [];
  const seeking = (look) => (name) => {
    if (!system.fileExists(name)) unseen.push(name);
    return look(name);
  };
  const config = parsedConfig(ts, file, { ...system, fileExists: seeking(system.fileExists), readFile: seeking(system.readFile), readDirectory: () => [] });
  const { options, raw = {}, delegate } = config;
  const [error] = ts.getConfigFileParsingDiagnostics(config).filter(({ code }) => !HARMLESS.has(code));
  const place = error?.file ? ` (${path.basename(error.file.fileName)}, line ${error.file.getLineAndCharacterOfPosition(error.start ?? 0).line + 1})` : '';
  const absolute = (target) => path.resolve(options.baseUrl ?? options.pathsBasePath, String(target));
  const paths = Object.entries(options.paths ?? {}).map(([pattern, targets]) => [pattern, [targets].flat().map(absolute)]);
  return {
    options: { ...Object.fromEntries(ts.serializeCompilerOptions(options)), ...(options.paths && { paths: Object.fromEntries(paths) }) },
    problem: error ? `is not a valid ${path.basename(file)}: ${ts.flattenDiagnosticMessageText(error.messageText, ' ')}${place}` : '',
    chooses_files: Boolean(raw.files || raw.include || /test|spec/.test(raw.exclude)),
    delegate,
    unseen,
  };
}

if (require.main === module) {
  const { answer, request, system, ts } = require('./compiler.cjs');
  answer(request.files.map((file) => settings(ts, file, system)));
}

module.exports = { parsedConfig };

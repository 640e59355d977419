'use strict';
// Type-checks files of tests that are not saved yet, under the project's tsconfig.json, and repairs what it can.
// The file named holds {folder, files: {path: text}, declarations: {path: text}, types: [package]}.
// It is rewritten with {path: {text, errors: [{titles, message}]}}.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { repairer } = require('./type-repairs.cjs');

const MAX_ROUNDS = 12; // the compiler reports one wrong argument of a call at a time
const RUNNER_GLOBAL = /^Cannot find name '(describe|it|beforeEach|afterEach|expect|jest)'/;

const project = createRequire(path.resolve('package.json'));
const tools = createRequire(path.join(process.env.JSTC_TOOLS, 'package.json'));
const request = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const texts = new Map(Object.entries({ ...request.files, ...request.declarations }));

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined; // it is not installed
  }
}

const own = attempt(() => project('typescript'));
const ts = own?.createLanguageService ? own : tools('typescript');

function settings() {
  const file = ts.findConfigFile(request.folder, existsSync) ?? ts.findConfigFile(process.cwd(), existsSync);
  const fallback = { compilerOptions: { strict: true, target: 'es2022', module: 'esnext', moduleResolution: 'node', esModuleInterop: true } };
  const config = file ? ts.readConfigFile(file, ts.sys.readFile).config : { ...fallback, files: [] };
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, path.dirname(file ?? path.resolve('any')));
  return { options: { ...options, noEmit: true, composite: false, rootDir: undefined }, ambient: fileNames.filter((name) => /\.d\.[cm]?ts$/.test(name)) };
}

const { options, ambient } = settings();
const installed = request.types.filter((name) => attempt(() => project.resolve(`@types/${name}/package.json`)));
if (!installed.includes('node')) ambient.push(path.join(path.dirname(tools.resolve('@types/node/package.json')), 'index.d.ts'));

// A `types` list hides the packages that it leaves out, unless a file asks for them.
const directives = installed.filter((name) => options.types?.includes(name) === false).map((name) => `/// <reference types="${name}" />\n`);
for (const file of Object.keys(request.files)) texts.set(file, texts.get(file).replace(/^(\/\/.*\n)*/, `$&${directives.join('')}`));

const read = (file) => texts.get(file) ?? ts.sys.readFile(file);
const service = ts.createLanguageService({
  getCompilationSettings: () => options,
  getScriptFileNames: () => [...texts.keys(), ...ambient],
  getScriptVersion: (file) => texts.get(file) ?? '',
  getScriptSnapshot: (file) => attempt(() => ts.ScriptSnapshot.fromString(read(file).toString())),
  getCurrentDirectory: () => process.cwd(),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
  fileExists: (file) => texts.has(file) || ts.sys.fileExists(file),
  readFile: read,
  realpath: ts.sys.realpath,
  getDirectories: ts.sys.getDirectories,
  directoryExists: (folder) => `${request.folder}/`.startsWith(`${folder}/`) || ts.sys.directoryExists(folder),
});

/** The innermost node that holds the whole of an error. */
function nodeAt(node, { start, length }) {
  const inner = ts.forEachChild(node, (child) => (child.getStart() <= start && start + length <= child.end ? child : undefined));
  return inner ? nodeAt(inner, { start, length }) : node;
}

function errorsIn(file) {
  const all = [...service.getSyntacticDiagnostics(file), ...service.getSemanticDiagnostics(file)];
  return all
    .map((error) => ({ code: error.code, node: nodeAt(error.file, error), message: ts.flattenDiagnosticMessageText(error.messageText, ' ') }))
    .filter(({ message }) => !RUNNER_GLOBAL.test(message));
}

/** The file's text with each error answered once. */
function repaired(file, errors) {
  const program = service.getProgram();
  const repair = repairer(ts, program.getSourceFile(file), program.getTypeChecker());
  const repairs = errors.map(({ code, node }) => (node.parent ? repair(code, node) : []));
  const edits = [...new Map(repairs.map((one) => [String(one), one])).values()].flat().sort((a, b) => b[0] - a[0]);
  return edits.reduce((text, [start, end, added]) => text.slice(0, start) + added + text.slice(end), texts.get(file));
}

/** The titles of the `describe` and `it` calls around a node, outermost first. */
function titlesAround(node) {
  if (!node) return [];
  const titled = ts.isCallExpression(node) && /^(describe|it)$/.test(node.expression.getText());
  return [...titlesAround(node.parent), ...(titled ? [node.arguments[0]?.text ?? ''] : [])];
}

const results = {};
let pending = Object.keys(request.files);
for (let round = 1; pending.length > 0; round += 1) {
  const changed = pending.flatMap((file) => {
    const errors = errorsIn(file);
    results[file] = { text: texts.get(file), errors: errors.map(({ node, message }) => ({ titles: titlesAround(node), message })) };
    const text = round < MAX_ROUNDS ? repaired(file, errors) : texts.get(file);
    return text === texts.get(file) ? [] : [[file, text]];
  });
  for (const [file, text] of changed) texts.set(file, text);
  pending = changed.map(([file]) => file);
}
writeFileSync(process.argv[2], JSON.stringify(results));

'use strict';
// A worker that type-checks files of tests that are not saved yet, under the project's tsconfig.json, and repairs what
// it can. Its argument is a file with {folder, sources: [path], types: [package]}. It reads the sources at once.
// Each line {path: text} of tests and their declarations is answered with {path: {text, errors: [{titles, message}]}}.
const { createReadStream, existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { parsedConfig } = require('./tsconfig.cjs');
const { repairer } = require('./type-repairs.cjs');

const MAX_ROUNDS = 12; // the compiler reports one wrong argument of a call at a time
const DECLARATIONS = /\.d\.[cm]?ts$/;
const RUNNER_GLOBAL = /^Cannot find name '(describe|it|suite|test|beforeEach|afterEach|setup|teardown|expect|jest|vi)'/;
const USES_NODE = /node:|\b(assert|require|process|Buffer|URL|set(Immediate|Timeout)|__dirname|import\.meta)\b/;
const USUAL_OPTIONS = { strict: true, target: 'es2022', module: 'esnext', moduleResolution: 'node', esModuleInterop: true };

const project = createRequire(path.resolve('package.json'));
const tools = createRequire(path.join(process.env.JSTC_TOOLS, 'package.json'));
const request = JSON.parse(readFileSync(process.argv[2], 'utf8'));
let texts = new Map();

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
  const nearest = [request.folder, process.cwd(), ...request.sources.slice(0, 1).map(path.dirname)];
  const file = nearest.map((folder) => ts.findConfigFile(folder, existsSync)).find(Boolean);
  const { options, fileNames = [] } = file ? parsedConfig(ts, file, ts.sys) : ts.convertCompilerOptionsFromJson(USUAL_OPTIONS, '.');
  return { options: { ...options, noEmit: true, composite: false, rootDir: undefined }, ambient: fileNames.filter((name) => DECLARATIONS.test(name)) };
}

const { options, ambient } = settings();
const installed = request.types.filter((name) => attempt(() => project.resolve(`@types/${name}/package.json`)));
if (!installed.includes('node')) ambient.push(path.join(path.dirname(tools.resolve('@types/node/package.json')), 'index.d.ts'));

// A `types` list hides the packages that it leaves out, unless a file asks for them.
const hidden = installed.filter((name) => options.types?.includes(name) === false);
function withDirectives(text) {
  const wanted = hidden.filter((name) => name !== 'node' || USES_NODE.test(text)).map((name) => `/// <reference types="${name}" />\n`);
  return text.replace(/^(\/\/.*\n)*/, `$&${wanted.filter((line) => !text.includes(line)).join('')}`);
}

const read = (file) => texts.get(file) ?? ts.sys.readFile(file);
const service = ts.createLanguageService({
  jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
  getCompilationSettings: () => options,
  getScriptFileNames: () => [...texts.keys(), ...request.sources, ...ambient],
  getScriptVersion: (file) => texts.get(file) ?? '',
  getScriptSnapshot: (file) => attempt(() => ts.ScriptSnapshot.fromString(read(file).toString())),
  getCurrentDirectory: () => process.cwd(),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
  fileExists: (file) => texts.has(file) || ts.sys.fileExists(file),
  readFile: read,
  realpath: ts.sys.realpath,
  getDirectories: ts.sys.getDirectories,
  directoryExists: (folder) => [...texts.keys()].some((file) => file.startsWith(`${folder}/`)) || ts.sys.directoryExists(folder),
});

/** The innermost node that holds the whole of an error. */
function nodeAt(node, { start, length }) {
  const inner = ts.forEachChild(node, (child) => (child.getStart() <= start && start + length <= child.end ? child : undefined));
  return inner ? nodeAt(inner, { start, length }) : node;
}

/** Its own, and those of the errors that explain it. */
const codesOf = ({ code, messageText, next = [messageText] }) => (code ? [code, ...next.flatMap(codesOf)] : []);

function errorsIn(file) {
  const all = [...service.getSyntacticDiagnostics(file), ...service.getSemanticDiagnostics(file)];
  return all
    .map((error) => ({ codes: codesOf(error), node: nodeAt(error.file, error), message: ts.flattenDiagnosticMessageText(error.messageText, ' ') }))
    .filter(({ message }) => !RUNNER_GLOBAL.test(message));
}

/** The file's text with each error answered once. */
function repaired(file, errors) {
  const program = service.getProgram();
  const repair = repairer(ts, program.getSourceFile(file), program.getTypeChecker());
  const repairs = errors.map(({ codes, node }) => (node.parent ? repair(codes, node) : []));
  const edits = [...new Map(repairs.map((one) => [String(one), one])).values()].flat().sort((a, b) => b[0] - a[0]);
  return edits.reduce((text, [start, end, added]) => text.slice(0, start) + added + text.slice(end), texts.get(file));
}

/** The titles of the `describe` and `it` calls around a node, outermost first. */
function titlesAround(node) {
  if (!node) return [];
  const titled = ts.isCallExpression(node) && /^(describe|it|suite|test)(\.each\(.*\))?$/s.test(node.expression.getText());
  return [...titlesAround(node.parent), ...(titled ? [node.arguments[0]?.text ?? ''] : [])];
}

function check(files) {
  let pending = Object.keys(files).filter((file) => !DECLARATIONS.test(file));
  texts = new Map([...Object.entries(files), ...pending.map((file) => [file, withDirectives(files[file])])]);
  const results = {};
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
  return results;
}

service.getProgram().getTypeChecker();
createInterface({ input: createReadStream('', { fd: Number(process.env.JSTC_IN) }) }).on('line', (line) => {
  writeFileSync(Number(process.env.JSTC_OUT), `${JSON.stringify(check(JSON.parse(line)))}\n`);
});

'use strict';
// A worker that runs the project's formatter and linters on files that are not saved yet. Its argument is a file with
// {prettier, eslint, biome}: each the {folder, words} of a tool that is installed, with its arguments in the scripts.
// Each line {path: {text, fixes}} is answered with {path: {text, complaints: [{tool, rule, line, message}], failures}}.
// Without `fixes`, only a file's layout may change.
const { spawnSync } = require('node:child_process');
const { createReadStream, readFileSync, realpathSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { Mirror } = require('./mirror.cjs');

const UNCONFIGURED = /Could not find config file|No ESLint configuration found/;
const tools = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const mirror = new Mirror();

const from = (folder) => createRequire(path.join(realpathSync(folder), 'package.json'));

async function prettier(filepath, text) {
  const api = require(tools.prettier.folder);
  const options = await api.resolveConfig(filepath, { editorconfig: true });
  return { text: await api.format(text, { ...options, filepath }) };
}

async function loadESLint() {
  const load = from(tools.eslint.folder);
  const api = load(load('./package.json').main.replace(/^(\.\/)?/, './'));
  const ESLint = (await api.loadESLint?.({ useFlatConfig: tools.eslint.useFlatConfig })) ?? api.ESLint;
  const parser = load('./lib/options.js');
  const given = (parser.parse ? parser : parser(ESLint.configType === 'flat')).parse(['node', 'eslint', ...tools.eslint.words]);
  const settings = { overrideConfigFile: given.config, ...(given.ignorePath && { ignorePath: given.ignorePath }) };
  const minimatch = load('minimatch');
  /** Whether the project's lint command gets to a file. */
  const reaches = (file) =>
    (given._.length > 0 ? given._ : ['.']).some((word) => {
      const target = path.resolve(word);
      if (!file.startsWith(target + path.sep)) return (minimatch.minimatch ?? minimatch)(file, target, { dot: true });
      return ESLint.configType === 'flat' || !given.ext || given.ext.some((suffix) => file.endsWith(suffix.replace(/^\.?/, '.')));
    });
  return {
    fixing: new ESLint({ ...settings, fix: true }),
    layingOut: new ESLint({ ...settings, fix: true, fixTypes: ['layout'] }),
    objects: (file, { severity }) => (severity === 2 || given.maxWarnings >= 0) && reaches(file),
  };
}

let loadedESLint;

async function eslint(filePath, text, fixes) {
  const { fixing, layingOut, objects } = await (loadedESLint ??= loadESLint());
  const [result] = await (fixes ? fixing : layingOut).lintText(text, { filePath, warnIgnored: false });
  const messages = (result?.messages ?? []).filter((message) => objects(filePath, message));
  return {
    text: result?.output ?? text,
    complaints: messages.map(({ ruleId, line, message }) => ({ tool: 'ESLint', rule: ruleId ?? '', line: line ?? 1, message })),
  };
}

function biome(file, text, fixes) {
  const run = (...words) => {
    const command = [path.join(tools.biome.folder, 'bin/biome'), ...words, '--vcs-enabled=false', '--no-errors-on-unmatched', file];
    return spawnSync(process.execPath, command, { encoding: 'utf8' });
  };
  run(fixes ? 'check' : 'format', '--write');
  const strictness = tools.biome.words.filter((word) => word === '--error-on-warnings');
  const { status, stdout, stderr } = run('lint', '--reporter=github', '--max-diagnostics=1000', ...strictness);
  const reported = [...stdout.matchAll(/^::(error|warning) title=(.*?),file=.*?,line=(\d+).*?::(.*)/gm)];
  if (status !== 0 && reported.length === 0) throw new Error(stderr);
  const objections = reported.filter(([, level]) => level === 'error' || strictness.length > 0);
  return {
    text: readFileSync(file, 'utf8'),
    complaints: objections.map(([, , rule, line, message]) => ({ tool: 'Biome', rule, line: Number(line), message })),
  };
}

/** A fix may spoil the layout, and the layout may offend a linter, so they take turns until the text stands. */
async function styled(file, { text, fixes }) {
  for (let turn = 1; ; turn += 1) {
    const answer = { text, complaints: [], failures: [] };
    for (const [name, tool] of Object.entries({ prettier, biome, eslint }).filter(([name]) => tools[name])) {
      try {
        const result = await tool(mirror.write(file, answer.text), answer.text, fixes);
        answer.text = result.text;
        answer.complaints.push(...(result.complaints ?? []));
      } catch (error) {
        if (!UNCONFIGURED.test(error.message)) answer.failures.push([name, error.message.replaceAll(mirror.top, '')]);
      }
    }
    if (answer.text === text || turn === 2) return answer;
    text = answer.text;
  }
}

async function main() {
  for await (const line of createInterface({ input: createReadStream('', { fd: Number(process.env.JSTC_IN) }) })) {
    const files = Object.entries(JSON.parse(line));
    const answers = {};
    for (const [file, { text }] of files) mirror.write(file, text);
    for (const [file, wanted] of files) answers[file] = await styled(file, wanted);
    writeFileSync(Number(process.env.JSTC_OUT), `${JSON.stringify(answers).replaceAll(mirror.top, '')}\n`);
  }
}

main();

'use strict';
// Asks the project's runner which files it would run if some more existed. The file named holds
// {runner, program, folder, words, env, files}, and is rewritten with {files, globals, exits, problem}.
// `words` are the runner's arguments in the test script, as the shell gets them.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { Mirror } = require('./mirror.cjs');

const PATIENCE_MS = 180_000;
const request = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const mirror = new Mirror();
const log = path.join(mirror.top, 'listed.jsonl');
Object.assign(process.env, request.env);

function expanded() {
  const { stdout } = spawnSync('/bin/sh', ['-c', `printf '%s\\0' '' ${request.words}`], { encoding: 'utf8' });
  return stdout.split('\0').filter((word) => word && !/^--(watch\w*)?$/.test(word));
}

function run(words, env) {
  const options = { encoding: 'utf8', env: { ...process.env, ...env }, timeout: PATIENCE_MS, maxBuffer: Infinity };
  return spawnSync(process.execPath, words, options);
}

/** What list-hook.cjs has noted. */
function intercepted(words) {
  const hook = JSON.stringify(path.join(__dirname, 'list-hook.cjs'));
  const { stderr } = run(words, { NODE_OPTIONS: `--require ${hook}`, JSTC_LISTED: log, JSTC_MOCHA: request.folder });
  if (!existsSync(log)) throw new Error(stderr);
  const notes = readFileSync(log, 'utf8').trim().split('\n').map((line) => JSON.parse(line));
  return { ...notes[0], files: notes.flatMap((note) => note.files) };
}

const RUNNERS = {
  jest(words) {
    const { stdout, stderr } = run([request.program, ...words, '--listTests', '--json', '--watchman=false', '--no-cache']);
    const listed = /^\[.*\]$/m.exec(stdout);
    if (!listed) throw new Error(stderr);
    return { files: JSON.parse(listed[0]) };
  },
  async vitest(words) {
    const api = path.join(request.folder, 'dist/node.js');
    const { createVitest, parseCLI } = await import(pathToFileURL(existsSync(api) ? api : createRequire(api).resolve('vitest/node')));
    const { filter = [], options = {} } = parseCLI?.(['vitest', ...words]) ?? {};
    const { exclude, ...others } = options;
    process.env.VITEST = 'true';
    const vitest = await createVitest('test', { ...others, cliExclude: exclude, watch: false, run: true, coverage: { enabled: false } });
    const found = await (vitest.globTestSpecifications ?? vitest.globTestFiles).call(vitest, filter);
    return { files: found.map((one) => one.moduleId ?? one[1]) };
  },
  mocha: (words) => intercepted([request.program, ...words]),
  node: (words) => intercepted(words),
};

async function main() {
  const before = expanded();
  for (const file of request.files) if (!existsSync(mirror.inside(file))) mirror.write(file, '');
  // The shell passes on a `**` that matches nothing. Our files must not pass for matches that hide the project's own.
  const words = request.runner === 'mocha' && before.some((word) => word.includes('**')) ? before : expanded();
  const answer = await RUNNERS[request.runner](words);
  return { ...answer, files: answer.files.map((file) => mirror.outside(file)) };
}

main()
  .catch((error) => ({ problem: String(error?.message || error).replaceAll(mirror.top, '') }))
  .then((answer) => {
    writeFileSync(process.argv[2], JSON.stringify(answer));
    process.exit(0);
  });

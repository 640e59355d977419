'use strict';
// Rewrites sources so that they report to probes.cjs: Istanbul's counters, comparisons, and switchable mutants.
//   node instrument.cjs JOBS.json   replaces each {source, module} in it with {code, goals} or {error}
// Goal numbers are local to a file and appear as __jidN, so that the result can be cached by content alone.
const fs = require('node:fs');
const { collectRewrites } = require('./rewrites.cjs');
const { hiddenMembers, syntaxOf } = require('./types.cjs');
const { babel, istanbul: { programVisitor } } = require('./precompiled.cjs').instrumenters();

const CONSTRUCTS = { if: 'if', 'cond-expr': 'ternary', switch: 'switch', 'binary-expr': 'logical' };
const brief = (text) => text.replace(/\s+/g, ' ').slice(0, 100).toWellFormed();
const position = ({ start }) => `${start.line}:${start.column}`;

/** The source text that explains each branching node and each notable statement, by position. */
function labelsOf(program, source) {
  const labels = new Map();
  const text = (node) => brief(source.slice(node.start, node.end));
  const label = (kind, node, value) => labels.set(`${kind}@${position(node.loc)}`, value);
  babel.types.traverseFast(program, (node) => {
    if (node.type === 'IfStatement') label('if', node, text(node.test));
    else if (node.type === 'ConditionalExpression') label('ternary', node, text(node.test));
    else if (node.type === 'SwitchStatement') label('switch', node, text(node.discriminant));
    else if (node.type === 'SwitchCase') label('case', node, node.test ? text(node.test) : 'default');
    else if (node.type === 'AssignmentPattern') label('default', node, text(node));
    else if (node.type === 'ThrowStatement') label('statement', node, ['throw', text(node)]);
    else if (node.type === 'CatchClause' && node.body.body[0]) label('statement', node.body.body[0], ['catch', '']);
  });
  return labels;
}

function coverageGoals(coverage, labels, lines, addGoal) {
  const spanned = ({ start, end }) =>
    brief(lines[start.line - 1].slice(start.column, start.line === end.line ? end.column : undefined));
  const ids = new Map();
  for (const [n, loc] of Object.entries(coverage.statementMap)) {
    ids.set(`s[${n}]`, addGoal('statement', loc.start.line, ...(labels.get(`statement@${position(loc)}`) ?? [])));
  }
  for (const [n, { decl, name }] of Object.entries(coverage.fnMap)) ids.set(`f[${n}]`, addGoal('function', decl.start.line, '', name));
  for (const [n, { type, loc, locations }] of Object.entries(coverage.branchMap)) {
    const construct = CONSTRUCTS[type] ?? 'default';
    const text = labels.get(`${construct}@${position(loc)}`) ?? spanned(loc);
    locations.forEach((at, index) => {
      let arm = String(index === 0);
      if (construct === 'switch') arm = labels.get(`case@${position(at)}`);
      else if (construct === 'logical' || construct === 'default') arm = spanned(at);
      const line = (construct === 'if' ? loc : at).start.line;
      ids.set(`b[${n}][${index}]`, addGoal('branch', line, construct, text, arm));
    });
  }
  return ids;
}

function instrument(source, isModule, syntax) {
  const typed = syntax.includes('typescript');
  let hidden = [];
  const goals = [];
  const addGoal = (kind, line, construct = '', text = '', arm = '') =>
    `__jid${goals.push([kind, line, construct, brief(text), arm]) - 1}`;
  let ids;
  const plugin = ({ types }) => ({
    visitor: {
      Program(program) {
        // Istanbul must count the user's own tree, so rewrites are found before it runs and made after.
        const labels = labelsOf(program.node, source);
        const rewrite = collectRewrites(types, program.node, source, addGoal, typed);
        if (typed) hidden = hiddenMembers(types, program.node);
        const istanbul = programVisitor(types, 'source.js');
        istanbul.enter(program);
        const body = [...program.node.body];
        const coverage = istanbul.exit(program)?.fileCoverage ?? { statementMap: {}, fnMap: {}, branchMap: {} };
        program.node.body = body;
        ids = coverageGoals(coverage, labels, source.split(/\r\n|[\n\r\u2028\u2029]/), addGoal);
        rewrite();
        program.stop();
      },
    },
  });
  const { code } = babel.transformSync(source, {
    configFile: false,
    babelrc: false,
    browserslistConfigFile: false,
    sourceType: isModule || typed ? 'module' : 'script',
    parserOpts: { allowReturnOutsideFunction: !isModule, plugins: syntax },
    plugins: [plugin],
    compact: true,
    shouldPrintComment: (comment) => /@jsx/.test(comment), // these tell the project's compiler what JSX means
    retainLines: !typed,
  });
  // ts-jest and ts-node would refuse the counters, which nothing declares.
  const header = typed ? '// @ts-nocheck\n' : '';
  const counter = /cov_\w+\(\)\s*\.(([sfb])(?:\[\d+\])+)\+\+/g;
  const probe = (_, key, kind) => `__j.${kind === 'f' ? 'enter' : 'hit'}(${ids.get(key)})`;
  return { goals, hidden, code: header + code.replace(counter, probe) };
}

function answer(job) {
  try {
    const source = fs.readFileSync(job.source, 'utf8');
    return instrument(source.replace(/^\uFEFF/, '').replace(/^#!/, '//'), job.module, syntaxOf(job.source));
  } catch (error) {
    return { error: error.message.split('\n')[0] };
  }
}

fs.writeFileSync(process.argv[2], JSON.stringify(JSON.parse(fs.readFileSync(process.argv[2], 'utf8')).map(answer)));

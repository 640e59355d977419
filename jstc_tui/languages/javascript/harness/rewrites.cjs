'use strict';
// The rewrites beside coverage: mutants that are switched on at run time, and traces of what inputs are compared with.
const { Imports } = require('./imports.cjs');
const { isTypeLevel } = require('./types.cjs');

const COMPARISONS = {
  '===': ['!=='],
  '!==': ['==='],
  '==': ['!='],
  '!=': ['=='],
  '<': ['>=', '<='],
  '<=': ['>', '<'],
  '>': ['<=', '>='],
  '>=': ['<', '>'],
};
const ARITHMETIC = { '+': '-', '-': '+', '*': '/', '/': '*', '%': '*' };
const LOOKUPS = /^(test|exec|match|replace|split|includes|indexOf|startsWith|endsWith|has|get|hasOwn(Property)?)$/;
const DROPPABLE = /^(trim|slice|substr|substring|filter|sort|reverse|toLowerCase|toUpperCase)$/;
const MOST_CHOICES = 6; // of one regular expression
// Where a string is syntax, or names a module.
const FIXED_STRING = /^(Import|Export)|^TaggedTemplate|^JSXAttribute|^TSModule/;

/** One invalid literal would be a syntax error for its whole file. */
function isValidRegExp(pattern, flags) {
  try {
    return Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

/** With one alternative that cannot match, or one optional part that cannot be there. Groups keep their numbers. */
function withoutEachChoice(pattern) {
  const marks = [...pattern.matchAll(/\\.|\[(?:\\.|[^\]])*\]|\(\?|[*+}]\?|[|?]/g)];
  const swapped = ({ index }, text) => pattern.slice(0, index) + text + pattern.slice(index + 1);
  const choices = marks.filter(([mark]) => mark === '|' || mark === '?');
  return choices.slice(0, MOST_CHOICES).map((mark) => swapped(mark, mark[0] === '|' ? '|(?!)' : '{0}'));
}

/** Finds what to rewrite, and returns a function that does it. */
function collectRewrites(t, program, source, addGoal, typed) {
  const edits = [];
  const imports = new Imports(t, program);
  const text = (node) => source.slice(node.start, node.end);
  const probe = (name, ...args) => t.callExpression(t.memberExpression(t.identifier('__j'), t.identifier(name)), args);
  const mutant = (node, replacement, original = text(node)) =>
    t.identifier(addGoal('mutant', node.loc.start.line, '', original, replacement));

  /** Changes the node in place, because Istanbul will have moved it to another parent by then. */
  function wrap(node, build) {
    edits.push(() => {
      const inner = { ...node };
      for (const key of Object.keys(node)) delete node[key];
      Object.assign(node, build(inner));
    });
  }

  function swapFor(node, label, replacement) {
    const id = mutant(node, label);
    wrap(node, (inner) => t.conditionalExpression(probe('on', id), replacement, inner));
  }

  function force(node, ...values) {
    for (const value of values) {
      const id = mutant(node, String(value));
      wrap(node, (inner) => probe('force', id, t.booleanLiteral(value), inner));
    }
  }

  const isBoolean = (node) => node.operator in COMPARISONS || node.operator === '&&' || node.operator === '||';
  const isText = (node) =>
    t.isStringLiteral(node) || t.isTemplateLiteral(node) || (node.operator === '+' && isText(node.left));

  function binary(node) {
    const { operator } = node;
    const operands = (inner) => [t.stringLiteral(operator), inner.left, inner.right];
    const withOperator = (other) =>
      mutant(node, `${text(node.left)} ${other} ${text(node.right)}`.slice(0, 100).toWellFormed());
    if (operator in COMPARISONS) {
      const [first] = COMPARISONS[operator].map(withOperator);
      wrap(node, (inner) => probe('compare', first, ...operands(inner)));
    } else if (operator in ARITHMETIC && !isText(node.left) && !isText(node.right)) {
      const id = withOperator(ARITHMETIC[operator]);
      wrap(node, (inner) => probe('arithmetic', id, ...operands(inner)));
    } else if (operator === 'in' && !t.isPrivateName(node.left)) {
      wrap(node, (inner) => probe('within', inner.left, inner.right));
    }
  }

  function logical(node) {
    const { operator } = node;
    if (operator === '??') return;
    const id = mutant(node, operator === '&&' ? '|| in place of &&' : '&& in place of ||');
    const held = t.memberExpression(t.identifier('__j'), t.identifier('held'));
    wrap(node, ({ left, right }) =>
      t.conditionalExpression(probe('shortCircuits', id, t.booleanLiteral(operator === '||'), left), held, right),
    );
  }

  function call(node) {
    const { callee } = node;
    if (/Error$/.test(callee.name ?? '')) return wrap(node, (inner) => probe('own', inner));
    if (imports.wrapsCopy(node)) return wrap(node, (inner) => probe('promised', inner, t.cloneNode(inner.arguments[0])));
    if (imports.isCopy(node)) return wrap(node, (inner) => ({ ...inner, callee: probe('via', inner.callee) }));
    if (node.type !== 'CallExpression' || !t.isMemberExpression(callee, { computed: false })) return;
    const name = callee.property.name ?? '';
    if (t.isSuper(callee.object)) return;
    const handler = node.arguments[['catch', 'then'].indexOf(name)];
    if (t.isFunction(handler)) edits.push(() => watchRejection(handler));
    const parts = (inner) => [inner.callee.object, t.stringLiteral(name), ...inner.arguments];
    if (LOOKUPS.test(name)) wrap(node, (inner) => probe('lookUp', ...parts(inner)));
    else if (DROPPABLE.test(name)) {
      const id = mutant(node, `without .${name}()`);
      wrap(node, (inner) => probe('droppable', id, ...parts(inner)));
    }
  }

  function block(node, parent) {
    if (node.body.length === 0 || parent.kind === 'constructor') return;
    const id = mutant(node, '{}', '{ ... }');
    edits.push(() => {
      const skipped = probe('on', id);
      if (t.isFunction(parent)) node.body.splice(1, 0, t.ifStatement(skipped, t.returnStatement()));
      else node.body = [t.ifStatement(t.unaryExpression('!', skipped), t.blockStatement(node.body))];
    });
  }

  function watchCatch(clause) {
    clause.param ??= t.identifier('__jError');
    if (t.isIdentifier(clause.param)) clause.body.body.unshift(t.expressionStatement(probe('caught', t.identifier(clause.param.name))));
  }

  /** The same for a promise. Its first statement is the counter of the function. */
  function watchRejection({ params, body }) {
    params[0] ??= t.identifier('__jError');
    if (t.isIdentifier(params[0]) && t.isBlockStatement(body))
      body.body.splice(1, 0, t.expressionStatement(probe('caught', t.identifier(params[0].name))));
  }

  function regex(node) {
    const { pattern, flags } = node;
    const variants = [
      pattern.replace(/^\^/, ''),
      pattern.replace(/(?<!\\)\$$/, ''),
      pattern.replace(/(?<!\\)\[(?!\^)/, '[^'),
      ...withoutEachChoice(pattern),
    ];
    for (const variant of variants) {
      if (!variant || variant === pattern || !isValidRegExp(variant, flags)) continue;
      swapFor(node, `/${variant}/${flags}`, t.regExpLiteral(variant, flags));
    }
  }

  function isRead(node, parent, key) {
    const written = key === 'left' && !t.isBinary(parent);
    const needsReference =
      key === 'callee' || key === 'tag' || t.isUpdateExpression(parent) || parent.operator === 'delete';
    const destructured = t.isPattern(parent) || t.isRestElement(parent) || t.isObjectProperty(parent);
    if (parent.type.startsWith('TS')) return false; // as in `list[i]! += 1`
    return !(written || needsReference || destructured || t.isSuper(node.object));
  }

  function visit(node, parent, key) {
    const isName =
      key === 'key' || FIXED_STRING.test(parent.type) || parent.callee?.name === 'require' || t.isImport(parent.callee);
    if (t.isBinaryExpression(node)) binary(node);
    else if (t.isLogicalExpression(node)) logical(node);
    else if (t.isCallExpression(node) || t.isNewExpression(node)) call(node);
    else if (t.isBlockStatement(node)) block(node, parent);
    else if (t.isCatchClause(node)) edits.push(() => watchCatch(node));
    else if (t.isRegExpLiteral(node)) regex(node);
    else if (t.isBooleanLiteral(node)) swapFor(node, String(!node.value), t.booleanLiteral(!node.value));
    else if (t.isArrayExpression(node) && node.elements.length > 0) swapFor(node, '[]', t.arrayExpression());
    else if (t.isObjectExpression(node) && node.properties.length > 0) swapFor(node, '{}', t.objectExpression([]));
    else if ((t.isStringLiteral(node) || t.isTemplateLiteral(node)) && !isName) {
      const other = node.value === '' ? 'mutant' : '';
      swapFor(node, `'${other}'`, t.stringLiteral(other));
    } else if (
      t.isMemberExpression(node, { computed: true }) &&
      !t.isLiteral(node.property) &&
      isRead(node, parent, key)
    ) {
      wrap(node, (inner) => probe('member', inner.object, inner.property));
    } else if (t.isSwitchStatement(node)) {
      const cases = node.cases
        .map(({ test }) => test)
        .filter((test) => t.isStringLiteral(test) || t.isNumericLiteral(test));
      const values = t.valueToNode(cases.map((test) => test.value));
      edits.push(() => (node.discriminant = probe('among', node.discriminant, values)));
    }

    if (key === 'test' && t.isLoop(parent)) force(node, false);
    else if (isBoolean(node) && t.isLogicalExpression(parent)) force(node, parent.operator === '&&');
    else if (isBoolean(node) || (key === 'test' && t.isConditional(parent))) force(node, true, false);
  }

  t.traverse(program, {
    exit(node, ancestors) {
      const above = ancestors.at(-1);
      if (above && !(typed && ancestors.some((one) => isTypeLevel(one.node)))) visit(node, above.node, above.key);
    },
  });
  edits.push(() => program.body.push(...imports.libraries.map((args) => t.expressionStatement(probe('imports', ...args)))));
  return () => edits.forEach((edit) => edit());
}

module.exports = { collectRewrites };

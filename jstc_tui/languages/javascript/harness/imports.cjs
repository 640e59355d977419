'use strict';
// The rewrites that let a double stand in for what a source imports. See `via` and `imports` in probes.cjs.

const rootOf = (t, node) => (t.isMemberExpression(node) || t.isTSNonNullExpression(node) ? rootOf(t, node.object ?? node.expression) : node);
const isRequire = (t, node) => t.isCallExpression(node) && node.callee.name === 'require';

/** Whether it is `promisify(fn)` or `util.promisify(fn)`, which keeps its own copy of the function. */
const isPromisifying = (t, node) =>
  t.isCallExpression(node) && (node.callee.property ?? node.callee).name === 'promisify' && node.arguments.length === 1 &&
  (t.isIdentifier(node.arguments[0]) || t.isMemberExpression(node.arguments[0]));

class Imports {
  constructor(t, program) {
    this.t = t;
    this.bindings = new Map(); // local name -> {source, member}, both empty for what `require` gave
    this.used = new Set();
    for (const statement of program.body) {
      for (const specifier of t.isImportDeclaration(statement) ? statement.specifiers : []) {
        const member = t.isImportNamespaceSpecifier(specifier) ? '*' : (specifier.imported?.name ?? 'default');
        this.bindings.set(specifier.local.name, { source: statement.source.value, member });
      }
      for (const { id, init } of t.isVariableDeclaration(statement) ? statement.declarations : []) {
        if (init && isRequire(t, rootOf(t, init))) for (const name of Object.keys(t.getBindingIdentifiers(id))) this.bindings.set(name, {});
      }
    }
  }

  /** Notes the import that a call starts from. True if the callee is the source's own copy of an imported function. */
  isCopy({ type, callee }) {
    const { name } = rootOf(this.t, callee);
    const binding = this.bindings.get(name);
    if (binding?.source) this.used.add(name);
    const isTaken = binding?.member === '*' ? callee.object?.name === name : callee.name === name;
    return Boolean(binding) && isTaken && type === 'CallExpression';
  }

  /** The same for a call that wraps an imported function to give promises. */
  wrapsCopy(node) {
    if (!isPromisifying(this.t, node)) return false;
    const { name } = rootOf(this.t, node.arguments[0]);
    if (this.bindings.get(name)?.source) this.used.add(name);
    return this.bindings.has(name);
  }

  /** For each library's binding that a call starts from, the arguments of the probe that tells of it. */
  get libraries() {
    const { t } = this;
    return [...this.used]
      .map((name) => ({ name, ...this.bindings.get(name) }))
      .filter(({ source }) => !source.startsWith('.'))
      .map(({ name, source, member }) => [t.stringLiteral(source), t.stringLiteral(member), t.identifier(name)]);
  }
}

module.exports = { Imports };

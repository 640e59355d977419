'use strict';
// How a file of tests can write a type: by its own name, imported if need be, or through the function that takes it.

const KEYWORD = /^(string|number|boolean|bigint|unknown|object|null|undefined)$/;

/** For one state of a file. */
function typeNames(ts, file, checker) {
  const imports = file.statements.filter(ts.isImportDeclaration);
  const inScope = new Set(checker.getSymbolsInScope(file, ts.SymbolFlags.Type | ts.SymbolFlags.Alias).map((one) => one.name));
  const begun = new Set();

  /** The file's import of a module that exports a type of this name. */
  const importOffering = (name) =>
    imports.find(({ moduleSpecifier }) => {
      const loaded = checker.getSymbolAtLocation(moduleSpecifier);
      return loaded && checker.getExportsOfModule(loaded).some((one) => one.name === name);
    });

  /** Undefined unless it is short, and made of names that the file has or can import. */
  function written(type) {
    const text = type && checker.typeToString(checker.getNonNullableType(type));
    const isKnown = (word) => KEYWORD.test(word) || inScope.has(word) || importOffering(word);
    return /^[\w<>[\], ]{1,60}$/.test(text ?? '') && text.match(/\w+/g)?.every(isKnown) ? text : undefined;
  }

  /** The type that is wanted where an expression stands. */
  function wanted(node) {
    const call = node.parent;
    const name = written(checker.getContextualType(node));
    if (name || !call.arguments?.includes(node) || !/^[\w$.]+$/.test(call.expression.getText())) return name;
    const list = `${ts.isNewExpression(call) ? 'Constructor' : ''}Parameters<typeof ${call.expression.getText()}>`;
    return `${list}[${call.arguments.indexOf(node)}]`;
  }

  /** The edits that import a type. Of two from one module, the second waits for the statement that the first begins. */
  function importing(name) {
    const load = importOffering(name);
    if (!load) return [];
    const specifier = load.moduleSpecifier.getText();
    const twin = imports.find((one) => one.importClause?.isTypeOnly && one.moduleSpecifier.getText() === specifier);
    const last = twin?.importClause.namedBindings?.elements?.at(-1);
    if (begun.has(specifier)) return [];
    begun.add(specifier);
    if (last) return [[last.end, last.end, `, ${name}`]];
    return [[load.end, load.end, `\nimport type { ${name} } from ${specifier}${load.getText().endsWith(';') ? ';' : ''}`]];
  }

  return { importing, wanted, written };
}

module.exports = { typeNames };

'use strict';
// Answers a type error in a test with a cast or an annotation, neither of which changes what runs.

const MAY_BE_ABSENT = new Set([2531, 2532, 2533, 2721, 2722, 2723, 18047, 18048, 18049]);
const NO_SUCH_MEMBER = new Set([2339, 2551, 2576, 7015, 7052, 7053, 2493]);
const UNUSABLE = new Set([2571, 18046, 2358, 2362, 2363, 2695]);
const WRONG_CALL = new Set([2348, 2349, 2350, 2351, 2511, 2554, 2555, 2575, 2684, 7009]);
const WRONG_ARGUMENT = new Set([2322, 2345, 2353, 2559, 2560, 2561, 2739, 2740, 2741, 2769, 2820, 2379, 2375]);
const UNTYPED_VARIABLE = new Set([7034, 7006]);
const NO_DEFAULT_EXPORT = new Set([1192, 1259]);

/** For one state of a file: a function from an error's code and node to [start, end, text] edits. */
function repairer(ts, file, checker) {
  const insert = (at, text) => [at, at, text];
  const isCall = (node) => ts.isCallExpression(node) || ts.isNewExpression(node);
  const isAccess = (node) => ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);
  const isArgument = (node) => isCall(node.parent) && node.parent.arguments?.includes(node);
  const inStatement = (node, test) => ts.findAncestor(node, (one) => (ts.isSourceFile(one) || ts.isBlock(one) ? 'quit' : test(one)));

  function cast(node) {
    if (!node || /\bas any\)?$/.test(node.getText())) return [];
    const [start, end] = [node.getStart(), node.end];
    if (isArgument(node)) {
      const loose = ts.isArrowFunction(node) || ts.isBinaryExpression(node) || ts.isConditionalExpression(node);
      return loose ? [insert(start, '('), insert(end, ') as any')] : [insert(end, ' as any')];
    }
    // Without semicolons, a parenthesis would continue the line before.
    const opensLine = inStatement(node, ts.isExpressionStatement)?.getStart() === start;
    const joins = opensLine && !/[;{]\s*$/.test(file.text.slice(0, start));
    return [insert(start, joins ? ';(' : '('), insert(end, ' as any)')];
  }

  /** The type of what is assigned to a variable, where the file can name it. */
  function assignedType(name) {
    const find = (node) =>
      ts.isBinaryExpression(node) && node.left.getText() === name.text && node.pos > name.pos ? node.right : ts.forEachChild(node, find);
    const value = find(file);
    if (!value || !ts.isVariableDeclaration(name.parent)) return 'any';
    const written = checker.typeToString(checker.getBaseTypeOfLiteralType(checker.getTypeAtLocation(value)));
    const known = new Set(checker.getSymbolsInScope(name, ts.SymbolFlags.Type | ts.SymbolFlags.Alias).map((one) => one.name));
    const isKnown = (word) => known.has(word) || /^(string|number|boolean|unknown|any)$/.test(word);
    return /^[\w<>[\], ]+$/.test(written) && written.match(/\w+/g).every(isKnown) ? written : 'any';
  }

  function annotate(name) {
    if (!ts.isIdentifier(name)) return [];
    const owner = name.parent.parent;
    const bare = ts.isArrowFunction(owner) && !owner.getChildren().some((part) => part.kind === ts.SyntaxKind.OpenParenToken);
    return [[name.getStart(), name.end, bare ? `(${name.text}: any)` : `${name.text}: ${assignedType(name)}`]];
  }

  return (code, node) => {
    const whole = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node ? node.parent : node;
    const call = inStatement(whole, isCall);
    if (MAY_BE_ABSENT.has(code)) return [insert(whole.end, '!')];
    if (NO_SUCH_MEMBER.has(code)) return cast(inStatement(whole, isAccess)?.expression);
    if (UNUSABLE.has(code)) return cast(whole);
    if (WRONG_CALL.has(code)) return cast((isArgument(whole) && !isCall(whole) ? whole.parent : call)?.expression);
    if (UNTYPED_VARIABLE.has(code)) return annotate(ts.isParameter(node) ? node.name : node);
    if (NO_DEFAULT_EXPORT.has(code)) return [insert(node.getStart(), '* as ')];
    if (!WRONG_ARGUMENT.has(code)) return [];
    const culprit = inStatement(whole, (one) => isCall(one.parent));
    const edits = cast(culprit);
    return edits.length > 0 ? edits : cast(culprit?.parent.expression);
  };
}

module.exports = { repairer };

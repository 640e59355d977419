'use strict';
// Answers a type error in a test as a typed project would, with nothing that changes what runs. A value of the wrong
// type is left as an error, which drops its test, unless the test expects the code to refuse it.
const { typeNames } = require('./type-names.cjs');

const MAY_BE_ABSENT = new Set([2531, 2532, 2533, 2721, 2722, 2723, 18047, 18048, 18049]);
const NO_SUCH_MEMBER = new Set([2339, 2551, 7053]);
const IS_UNKNOWN = new Set([2571, 18046]);
const WRONG_ARGUMENT = new Set([2322, 2345, 2353, 2559, 2560, 2561, 2739, 2740, 2741, 2769, 2820, 2379, 2375]);
const LACKS_MEMBERS = new Set([2739, 2740, 2741]);
const UNTYPED_VARIABLE = new Set([7034, 7006]);
const NO_DEFAULT_EXPORT = new Set([1192, 1259]);
const UNKNOWN_NAME = new Set([2304, 2552]);
const UNLIKELY_CAST = 2352;
const WRONG_COUNT = 2554;
const MOST_MEMBERS_TO_WRITE = 4; // of a type that a test gives whole
const EXPECTS_ERROR = /\.(throws|rejects)\b|(?<!\.not)\.toThrow\b/;

/** For one state of a file: a function from an error's codes, outermost first, and its node to [start, end, text] edits. */
function repairer(ts, file, checker) {
  const names = typeNames(ts, file, checker);
  const insert = (at, text) => [at, at, text];
  const isCall = (node) => ts.isCallExpression(node) || ts.isNewExpression(node);
  const isAccess = (node) => ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);
  const isArgument = (node) => isCall(node.parent) && node.parent.arguments?.includes(node);
  const isData = (node) => ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node);
  const inStatement = (node, test) => ts.findAncestor(node, (one) => (ts.isSourceFile(one) || ts.isBlock(one) ? 'quit' : test(one)));
  const alternatives = (type) => (type?.isUnion() ? type.types : [type].filter(Boolean));
  const declarationOf = (node) => (ts.isIdentifier(node) ? checker.getSymbolAtLocation(node)?.valueDeclaration : undefined);
  const find = (node, test) => (test(node) ? node : ts.forEachChild(node, (child) => find(child, test)));

  const passing = (name) => find(file, (node) => ts.isIdentifier(node) && isArgument(node) && declarationOf(node) === name.parent);

  function expectsError(node) {
    const test = ts.findAncestor(node, (one) => isCall(one) && /^(it|test)\b/.test(one.expression.getText()));
    return EXPECTS_ERROR.test(test?.getText() ?? '');
  }

  function cast(node, type) {
    if (ts.isAsExpression(node)) return [];
    const isLoose = ts.isArrowFunction(node) || ts.isBinaryExpression(node) || ts.isConditionalExpression(node);
    return isLoose ? [insert(node.getStart(), '('), insert(node.end, `) as ${type}`)] : [insert(node.end, ` as ${type}`)];
  }

  /** A result that is declared as `unknown`, as a bare object or as a union is narrowed to the members that are read. */
  function narrowed(access) {
    const type = access && checker.getTypeAtLocation(access.expression);
    if (!type || !(type.isUnion() || type.getProperties().length === 0) || ts.isParenthesizedExpression(access.expression)) return [];
    const shapeFrom = (node) => {
      const inner = isAccess(node.parent) && node.parent.expression === node ? shapeFrom(node.parent) : 'unknown';
      const key = node.name ?? node.argumentExpression;
      return ts.isNumericLiteral(key) ? `${inner}[]` : `{ ${key.getText()}: ${inner} }`;
    };
    // Without semicolons, a parenthesis would continue the line before.
    if (inStatement(access, ts.isExpressionStatement)?.getStart() === access.getStart()) return [];
    return [insert(access.getStart(), '('), insert(access.expression.end, ` as ${shapeFrom(access)})`)];
  }

  /** Whether an object stands in for something that no test would build: a large interface, or one with methods. */
  function isStandIn(value, type) {
    const isMethod = (member) => checker.getTypeOfSymbolAtLocation(member, value).getCallSignatures().length > 0;
    const isLarge = (members) => members.length > MOST_MEMBERS_TO_WRITE || members.some(isMethod);
    const isInterface = (one) => one.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection) && !checker.isArrayType(one);
    return ts.isObjectLiteralExpression(value) && alternatives(type).some((one) => isInterface(one) && isLarge(one.getProperties()));
  }

  /** Whether a literal is what a member of an enum holds, or a branded type is made of. */
  function isNominal(value, type) {
    const own = checker.getTypeAtLocation(value);
    const isBase = (part) => part === checker.getBaseTypeOfLiteralType(own);
    const holds = (one) => (one.flags & ts.TypeFlags.EnumLiteral ? one.value === own.value : one.isIntersection() && one.types.some(isBase));
    return ts.isLiteralExpression(value) && alternatives(type).some(holds);
  }

  /** The compiler widens the literals in a table and in a variable, unless it is told not to. */
  function keptLiteral(declaration, use) {
    if (ts.isBindingElement(declaration)) {
      const rows = ts.findAncestor(declaration, ts.isCallExpression)?.expression.arguments?.[0];
      return rows ? cast(rows, 'const') : [];
    }
    const isObject = alternatives(checker.getContextualType(use)).some((one) => one.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection));
    const isUntyped = !declaration.type && declaration.initializer && isData(declaration.initializer);
    const type = isObject && isUntyped && names.wanted(use);
    return type ? [insert(declaration.name.end, `: ${type}`)] : [];
  }

  function fitted(codes, node) {
    const named = node.parent.name === node && node.parent.initializer;
    const use = named || node;
    const declaration = declarationOf(use);
    const value = (declaration && ts.isVariableDeclaration(declaration) && declaration.initializer) || use;
    const type = ts.isExpression(use) ? checker.getContextualType(use) : undefined;
    if ((codes.some((code) => LACKS_MEMBERS.has(code)) && isStandIn(value, type)) || isNominal(value, type)) {
      return cast(value, names.wanted(use) ?? 'never');
    }
    const edits = declaration ? keptLiteral(declaration, use) : [];
    const argument = inStatement(node, isArgument);
    return edits.length === 0 && argument && expectsError(node) ? cast(argument, 'never') : edits;
  }

  /** A member that the code adds to an argument is known to the type that it is passed as. */
  function typedAsPassed(access) {
    const declaration = access && declarationOf(access.expression);
    const use = declaration && ts.isVariableDeclaration(declaration) && passing(declaration.name);
    return use ? keptLiteral(declaration, use) : [];
  }

  /** An argument that is left out is spelt out, where the code cannot tell the difference. Its type must allow that, unless the test expects an error. */
  function completed(call) {
    const declaration = call?.arguments && checker.getResolvedSignature(call)?.declaration;
    const isShort = declaration?.body && call.arguments.length < declaration.parameters.length;
    if (!isShort || /\barguments\b/.test(declaration.body.getText())) return [];
    const last = call.arguments.at(-1);
    const absent = expectsError(call) ? 'undefined as never' : 'undefined';
    return [last ? insert(last.end, `, ${absent}`) : insert(call.arguments.pos, absent)];
  }

  /** Of a variable: what its module says, if it is loaded afresh. Else what it is passed as, or what is assigned to it. */
  function typeOf(name) {
    const isUse = (node) => ts.isIdentifier(node) && node.text === name.text && node.pos > name.pos;
    const first = find(file, isUse);
    const assignment = first && inStatement(first, ts.isBinaryExpression);
    const isLoad = assignment && /^(require|await import\w*)\(/.test(assignment.right.getText());
    if (isLoad) {
      const member = first.parent === assignment ? '' : `.${first.parent.name.text}`;
      return `typeof import(${find(assignment.right, ts.isStringLiteral).getText()})${member}`;
    }
    const argument = passing(name);
    const assigned = assignment && checker.getBaseTypeOfLiteralType(checker.getTypeAtLocation(assignment.right));
    const isMade = assignment && isCall(assignment.right) && /^[\w$.]+$/.test(assignment.right.expression.getText());
    const made = isMade && ts.isCallExpression(assignment.right) && `ReturnType<typeof ${assignment.right.expression.getText()}>`;
    return (!isMade && argument && names.wanted(argument)) || names.written(assigned) || made || undefined;
  }

  function annotated(name) {
    if (!ts.isIdentifier(name)) return [];
    const owner = name.parent.parent;
    const bare = ts.isArrowFunction(owner) && !owner.getChildren().some((part) => part.kind === ts.SyntaxKind.OpenParenToken);
    const typed = `${name.text}: ${(ts.isVariableDeclaration(name.parent) && typeOf(name)) || 'any'}`;
    return [[name.getStart(), name.end, bare ? `(${typed})` : typed]];
  }

  return (codes, node) => {
    const [code] = codes;
    const whole = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node ? node.parent : node;
    if (MAY_BE_ABSENT.has(code)) return [insert(whole.end, '!')];
    if (NO_SUCH_MEMBER.has(code)) {
      const edits = typedAsPassed(inStatement(whole, isAccess));
      return edits.length > 0 ? edits : narrowed(inStatement(whole, isAccess));
    }
    if (code === WRONG_COUNT) return completed(inStatement(whole, isCall));
    if (IS_UNKNOWN.has(code)) return isAccess(whole.parent) ? narrowed(whole.parent) : [];
    if (UNTYPED_VARIABLE.has(code)) return annotated(ts.isParameter(node) ? node.name : node);
    if (NO_DEFAULT_EXPORT.has(code)) return [insert(node.getStart(), '* as ')];
    if (UNKNOWN_NAME.has(code)) return ts.isTypeReferenceNode(node.parent) ? names.importing(node.text) : [];
    if (code === UNLIKELY_CAST) {
      const { expression } = inStatement(node, ts.isAsExpression) ?? {};
      return expression && ts.isObjectLiteralExpression(expression) ? cast(expression, 'unknown') : [];
    }
    return WRONG_ARGUMENT.has(code) ? fitted(codes, whole) : [];
  };
}

module.exports = { repairer };

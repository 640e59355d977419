'use strict';
// Asks the type checker what functions take and return. The request is {home, files: {path: {links, options}}, names,
// shapes}, and the answer lists the signatures of each file in `home` that those are or lead to. `names` says what
// built-in types are called in clues. Without `shapes`, signatures are only given as written, which is far quicker.
const path = require('node:path');
const { answer, request, system, ts } = require('./compiler.cjs');

const { ModuleKind, ModuleResolutionKind, ScriptTarget, SymbolFlags, TypeFlags } = ts;
const MAX_DEPTH = 3;
const MAX_SHAPES = 40;
const MAX_SHOWN = 1200;
const PRIMITIVES = Object.entries({
  string: TypeFlags.StringLike, number: TypeFlags.NumberLike, boolean: TypeFlags.BooleanLike, bigint: TypeFlags.BigIntLike,
  null: TypeFlags.Null, undefined: TypeFlags.VoidLike,
});
const BUILT_IN = /\/node_modules\/(typescript\/lib|@types\/node)\//;

const printer = ts.createPrinter({ removeComments: true });
const program = programOf(request);
const checker = program.getTypeChecker();

const relative = ({ fileName }) => path.relative(request.home, fileName);
const isOwn = (file) => !/^\.\.\/|(^|\/)node_modules\//.test(relative(file));
const isBuiltIn = (symbol) => symbol?.declarations?.some((one) => BUILT_IN.test(one.getSourceFile().fileName));
const builtIn = (symbol) => (isBuiltIn(symbol) && Object.hasOwn(request.names, symbol.name) ? request.names[symbol.name] : undefined);

/** One program serves all of a project's configurations: they differ only in where imports lead. */
function programOf({ files, shapes }) {
  const options = {
    strictNullChecks: true, target: ScriptTarget.ESNext, module: ModuleKind.Preserve, moduleResolution: ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve, typeRoots: [path.join(process.env.JSTC_TOOLS, 'node_modules/@types')],
    // Not the browser's library: it is the largest, and code that needs it is not tested.
    ...(shapes ? { lib: ['lib.esnext.d.ts'], types: ['node'] } : { noLib: true, types: [] }),
  };
  const host = Object.assign(ts.createCompilerHost(options), { readFile: system.readFile, fileExists: system.fileExists, directoryExists: system.directoryExists });
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseNone;
  host.resolveModuleNameLiterals = (literals, importer) => literals.map(({ text }) => {
    const { links = {}, options: { baseUrl, paths } = {} } = files[importer] ?? {};
    if (Object.hasOwn(links, text)) return { resolvedModule: { resolvedFileName: links[text], extension: path.extname(links[text]) } };
    if (!shapes && !text.startsWith('.')) return {};
    return ts.resolveModuleName(text, importer, { ...options, baseUrl, paths }, host);
  });
  return ts.createProgram(Object.keys(files), options, host);
}

/** Breadth first, so that a large type keeps what is nearest. Each has an empty `type` where anything goes. */
function shapesOf(root, isData = false) {
  const found = new Map();
  const pending = [{ type: root, steps: [], required: true, around: [] }];
  for (const { type: written, steps, required, around } of pending) {
    if (found.size >= MAX_SHAPES) break;
    for (const type of alternatives(written)) {
      const { kind, constant, inner } = described(type, isData);
      if (kind === 'undefined' && !required) continue;
      const key = JSON.stringify([steps, kind]);
      const shape = found.get(key) ?? { kind: 'declared', type: kind, path: steps, constants: [] };
      if (constant !== undefined && !shape.constants.includes(constant)) shape.constants.push(constant);
      found.set(key, { ...shape, required: shape.required || required });
      if (!inner || (steps.length >= MAX_DEPTH && kind !== 'function') || around.includes(type)) continue;
      // Of several kinds of object, a value need only have what all of them have.
      const isCommon = (step) => kind !== 'object' || alternatives(written).every((one) => described(one).kind !== kind || one.getProperty(step));
      for (const [step, member, needed] of inner()) {
        pending.push({ type: member, steps: [...steps, step], required: needed && isCommon(step), around: [...around, type] });
      }
    }
  }
  // To the checker, `boolean` is a union of two constants.
  return [...found.values()].map((shape) => (shape.type === 'boolean' && shape.constants.length > 1 ? { ...shape, constants: [] } : shape));
}

/** A type parameter stands for its constraint, and a branded primitive or array for the plain one. */
function alternatives(written) {
  const type = (written.flags & TypeFlags.Instantiable && checker.getBaseConstraintOfType(written)) || written;
  if (type.isUnion() && !builtIn(type.aliasSymbol)) return type.types.flatMap((one) => alternatives(one));
  const isPlain = (one) => PRIMITIVES.some(([, flags]) => one.flags & flags) || checker.isArrayType(one) || checker.isTupleType(one);
  return [(type.isIntersection() && type.types.find(isPlain)) || type];
}

/** `inner` lists [step, type, required] for what a value holds. Of data, a class of the project's is just its fields. */
function described(type, isData = false) {
  const [primitive] = PRIMITIVES.find(([, flags]) => type.flags & flags) ?? [];
  if (primitive === 'boolean') return { kind: primitive, constant: type.intrinsicName === 'true' };
  if (primitive) return { kind: primitive, constant: primitive === 'bigint' ? undefined : type.value };
  const known = checker.isTupleType(type) ? 'array' : builtIn(type.aliasSymbol) ?? builtIn(type.symbol);
  if (known === 'array') {
    const count = checker.isTupleType(type) ? type.target.elementFlags.length : 1;
    return { kind: known, inner: () => checker.getTypeArguments(type).slice(0, count).map((element) => ['[]', element, true]) };
  }
  if (type.getCallSignatures().length || type.getConstructSignatures().length) return { kind: 'function', inner: () => resultOf(type) };
  if (known) return { kind: known };
  if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection | TypeFlags.NonPrimitive))) return { kind: '' };
  const { symbol } = type;
  const isEntity = isData && symbol?.valueDeclaration && isOwn(symbol.valueDeclaration.getSourceFile());
  if ((symbol?.flags & SymbolFlags.Class && !isEntity) || (symbol?.flags & SymbolFlags.Variable && isBuiltIn(symbol))) {
    return { kind: ts.getNameOfDeclaration(symbol.valueDeclaration)?.text ?? symbol.name };
  }
  const members = () => type.getProperties().filter(({ name, flags }) => !/^(__@|#)/.test(name) && !(isEntity && flags & SymbolFlags.Method));
  const entry = (member) => [member.name, checker.getTypeOfSymbol(member), !(member.flags & SymbolFlags.Optional)];
  return { kind: 'object', inner: () => members().map(entry).sort((a, b) => b[2] - a[2]) };
}

/** What the code gets from the methods that it calls on a parameter, or on the field that the parameter declares. */
function repliesOf(parameter) {
  const found = new Map();
  const isReceiver = (node) =>
    checker.getSymbolAtLocation(ts.isPropertyAccessExpression(node) ? node.name : node)?.valueDeclaration === parameter;
  const visit = (node) => {
    const method = ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression) && node.expression;
    if (method && !found.has(method.name.text) && isReceiver(method.expression)) {
      const result = checker.getTypeAtLocation(node);
      const awaited = checker.getAwaitedType(result) ?? result;
      const promise = { kind: 'declared', type: 'promise', path: [], constants: [] };
      const results = [...(awaited === result ? [] : [promise]), ...shapesOf(awaited, true)];
      const inside = results.map((shape) => ({ ...shape, path: [method.name.text, '()', ...shape.path] }));
      found.set(method.name.text, [{ ...promise, type: 'function', path: [method.name.text] }, ...inside]);
    }
    ts.forEachChild(node, visit);
  };
  const type = checker.getNonNullableType(checker.getTypeAtLocation(parameter));
  if (!/^(string|number|boolean|bigint|array|function|)$/.test(described(type).kind) && !builtIn(type.symbol))
    visit(ts.isConstructorDeclaration(parameter.parent) ? parameter.parent.parent : parameter.parent);
  return [...found.values()].flat();
}

/** What a callback must return, unless that may be nothing or a promise. */
function resultOf(type) {
  const [only, ...overloads] = type.getCallSignatures();
  const kinds = only && overloads.length === 0 ? alternatives(only.getReturnType()).map((one) => described(one).kind) : [''];
  return kinds.some((kind) => /^(undefined|promise|function|)$/.test(kind)) ? [] : [['()', only.getReturnType(), true]];
}

/** The definitions of the project's own types that a signature's parameters name, for a prompt to show. */
function definitions(node) {
  const found = [];
  const visit = (part) => {
    const symbol = ts.isTypeReferenceNode(part) && checker.getSymbolAtLocation(part.typeName);
    if (symbol) found.push(...((symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol).declarations ?? []));
    ts.forEachChild(part, visit);
  };
  for (const { type } of node.parameters) if (type) visit(type);
  const isNamedType = (one) => ts.isInterfaceDeclaration(one) || ts.isTypeAliasDeclaration(one) || ts.isEnumDeclaration(one);
  return found.filter((one) => isNamedType(one) && isOwn(one.getSourceFile()) && one.getWidth() <= MAX_SHOWN).map((one) => one.getText());
}

/** The declaration that gives a signature its name. A function type has one only as the type of a variable or member. */
function holderOf(node) {
  if (!ts.isFunctionTypeNode(node)) return node;
  const { parent } = node;
  return ts.isVariableDeclaration(parent) || ts.isPropertySignature(parent) || ts.isPropertyDeclaration(parent) ? parent : undefined;
}

function signaturesIn(file) {
  const written = (type) => (type ? printer.printNode(ts.EmitHint.Unspecified, type, file).replace(/\s+/g, ' ').replaceAll('; }', ' }') : '');
  const signature = (node, holder, implementation) => {
    const owner = ts.isClassLike(holder.parent) || ts.isInterfaceDeclaration(holder.parent) ? holder.parent.name?.text : '';
    const statement = ts.isVariableDeclaration(holder) ? holder.parent.parent : holder;
    const comment = ts.getLeadingCommentRanges(file.text, statement.pos)?.at(-1);
    const start = implementation ? implementation.parameters.pos - 1 : holder.getStart();
    const { line, character } = file.getLineAndCharacterOfPosition(start);
    // In `const f: Handler = (event) => ...`, the variable's type declares the parameters.
    const isTyped = ({ type, initializer }) => type || (!initializer && ts.isVariableDeclaration(node.parent) && node.parent.type);
    return {
      name: [owner, holder.name?.text].filter(Boolean).join('.'),
      params: node.parameters.filter(({ name }) => name.text !== 'this').map((parameter) => ({
        name: parameter.name.text ?? 'options',
        optional: Boolean(parameter.questionToken),
        rest: Boolean(parameter.dotDotDotToken),
        declared: written(parameter.type),
        clues: request.shapes && isTyped(parameter) ? [...shapesOf(checker.getTypeAtLocation(parameter.type ?? parameter)), ...repliesOf(parameter)] : [],
      })),
      returns: written(node.type),
      results: request.shapes && node.type ? alternatives(checker.getSignatureFromDeclaration(node).getReturnType()).map((one) => described(one).kind) : [],
      comment: comment ? file.text.slice(comment.pos, comment.end) : '',
      line: line + 1,
      column: character,
      source: implementation ? '' : holder.getText().replace(/\s+/g, ' ').slice(0, 400),
      static: !owner || !holder.name || ts.isStatic(holder),
      needs: implementation ? definitions(node) : [],
    };
  };
  const found = [];
  const visit = (node) => {
    if (ts.isFunctionLike(node) && node.body) {
      // Callers see only the overloads of a function that has any.
      const overloads = node.symbol?.declarations.filter((other) => other.kind === node.kind && !other.body) ?? [];
      found.push(...(overloads.length ? overloads : [node]).map((one) => signature(one, one, node)));
    } else if (file.isDeclarationFile && ts.isFunctionLike(node) && !ts.isIndexSignatureDeclaration(node) && holderOf(node)) {
      found.push(signature(node, holderOf(node)));
    }
    if (!ts.isDecorator(node)) ts.forEachChild(node, visit);
  };
  visit(file);
  return found;
}

answer(Object.fromEntries(program.getSourceFiles().filter(isOwn).map((file) => [relative(file), signaturesIn(file)])));

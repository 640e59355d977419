'use strict';
// What is known of the usual ways out of a process: what each replies when it works, finds nothing and fails.

const CONNECTED = 1;
const OBJECT_ID = '507f1f77bcf86cd799439011';
const EXAMPLES = { ObjectId: [OBJECT_ID], Date: ['2020-01-15T10:30:00Z'] };

// They refuse all but a signed token or a password's hash, which search cannot make up.
const VERIFIERS = { jsonwebtoken: /^verify$/, argon2: /^verify$/, bcrypt: /^compare(Sync)?$/, bcryptjs: /^compare(Sync)?$/ };

const lit = (value) => ({ _: 'Lit', value });
const list = (...items) => ({ _: 'ListOf', items });
const record = (fields = {}) => ({ _: 'Record', fields: Object.entries(fields) });
const fixture = (kind, ...args) => ({ _: 'Fixture', kind, args });
const func = (action, values = [], parameter = 0) => ({ _: 'Func', action, values, parameter });
const failure = (source, members) => fixture('error_with', { _: 'Raw', source, type: 'error' }, record(members));

const OUTPUT = lit('done\n');
const COMMAND_FAILED = "new Error('Command failed')";

const isModel = (value) => typeof value === 'function' && typeof value.modelName === 'string' && Boolean(value.schema?.paths);
const isDocument = (value) => isModel(Object.getPrototypeOf(value)?.constructor) && Object.hasOwn(value, '$__');
const isAxios = (value) => typeof value === 'function' && Boolean(value.interceptors && value.defaults);

const libraryOf = ({ module }) => module.replace(/^(import:)?(node:)?/, '');
const hasVerifier = (library) => Object.hasOwn(VERIFIERS, library);
const isVerifier = ({ owner, member }) => owner.external && hasVerifier(libraryOf(owner)) && VERIFIERS[libraryOf(owner)].test(member);

/** The fields that a document's schema names, but for Mongoose's own. */
const fieldsOf = ({ schema }) => Object.keys(schema.paths).filter((name) => /^[^_.][^.]*$/.test(name));

/** What each field that a document lacks should be: {key, type, constants, isRequired}. */
function absentFields(document) {
  return fieldsOf(document)
    .filter((key) => document[key] === undefined)
    .map((key) => {
      const { instance, enumValues = [], isRequired } = document.schema.paths[key];
      const type = /^(String|Number|Boolean|Array)$/.test(instance) ? instance.toLowerCase() : '';
      return { key, type, constants: (EXAMPLES[instance] ?? enumValues).slice(0, 1), isRequired };
    });
}

/** Whether a call on `holder` would wait for a database that is not there. */
function isQuery(holder, { member }, result) {
  const model = [holder, holder.constructor].find(isModel);
  return Boolean(model) && model.db?.readyState !== CONNECTED && typeof result?.then === 'function' && member !== 'validate';
}

function ofModel(model, name) {
  const document = fixture('instance', model, record());
  const answers = [
    [/^(find|insertMany)$/, [list(document), list()]],
    [/^(findOne|findById)/, [document, lit(null)]],
    [/^create$/, [document]],
    [/count/i, [lit(3), lit(0)]],
    [/^exists$/, [record({ _id: lit(OBJECT_ID) }), lit(null)]],
    [/^(aggregate|distinct)$/, [list()]],
  ].find(([pattern]) => pattern.test(name))?.[1];
  const successes = answers?.map((value) => func('resolves', [value])) ?? [func('resolves')];
  return [...successes, func('rejects', [failure("new Error('connection lost')")])];
}

function ofAxios() {
  const refusal = (status) =>
    failure(`new Error('Request failed with status code ${status}')`, { response: record({ status: lit(status) }) });
  const failures = [refusal(404), failure("new Error('Network Error')")];
  return [func('resolves', [record({ data: record() })]), ...failures.map((error) => func('rejects', [error]))];
}

function ofProcess(name, args) {
  const callback = args.findLastIndex((arg) => typeof arg === 'function');
  const ended = (status) => record({ status: lit(status), stdout: OUTPUT, stderr: lit('') });
  if (name === 'spawnSync') return [func('returns', [ended(0)]), func('returns', [ended(1)])];
  if (name.endsWith('Sync')) return [func('returns', [OUTPUT]), func('throws', [failure(COMMAND_FAILED)])];
  if (callback < 0) return [func('returns', [fixture('process', lit('spawn'), lit(0), OUTPUT)])];
  const outputs = args[callback].isPromised ? [record({ stdout: OUTPUT, stderr: lit('') })] : [OUTPUT, lit('')];
  return [[lit(null), ...outputs], [failure(COMMAND_FAILED), ...outputs]].map((values) => func('calls', values, callback));
}

function ofVerifier(library, args, result) {
  const verdicts = library === 'jsonwebtoken' ? [record()] : [lit(true), lit(false)];
  if (typeof args.at(-1) === 'function') return verdicts.map((one) => func('calls', [lit(null), one], args.length - 1));
  return verdicts.map((one) => func(typeof result?.then === 'function' ? 'resolves' : 'returns', [one]));
}

/** For a call that `seam` describes, with the `holder` of its function, its `args` and its `result`. */
function repliesFor({ owner, member }, { holder, args, result }) {
  const response = (client) => fixture('response', lit(client), lit(200), record());
  const library = libraryOf(owner);
  if (isVerifier({ owner, member })) return ofVerifier(library, args, result);
  if (isModel(holder)) return ofModel(owner, member);
  if (isModel(holder.constructor)) return ofModel(owner, '');
  if (library === 'axios' || isAxios(holder)) return ofAxios();
  if (library === 'child_process') return ofProcess(member, args);
  if (library === 'cross-spawn') return ofProcess(member === 'sync' ? 'spawnSync' : 'spawn', args);
  if (/^https?$/.test(library)) return [func('returns', [response('http')])];
  if (/fetch$/.test(member || library) && owner.external && globalThis.Response)
    return [func('resolves', [response('fetch')]), func('rejects', [failure("new TypeError('fetch failed')")])];
  if (typeof result?.then === 'function' || holder[member]?.constructor.name === 'AsyncFunction') return [func('resolves')];
  if (typeof args.at(-1) !== 'function') return [];
  return [[lit(null), record()], [failure("new Error('connection lost')")]].map((values) => func('calls', values, args.length - 1));
}

/** What Axios hands its adapter is mostly its own defaults. */
function asRequest(value) {
  const isRequest = Object(value) === value && Array.isArray(value.transformRequest) && 'adapter' in value;
  return isRequest ? ['url', 'method', 'data'].filter((key) => value[key] !== undefined) : undefined;
}

/** The only fields of a library's object that are worth asserting, if it is one that is known here. */
const shownFieldsOf = (value) => (isDocument(value) ? fieldsOf(value).filter((name) => value[name] !== undefined) : asRequest(value));

module.exports = { absentFields, hasVerifier, isAxios, isDocument, isModel, isQuery, isVerifier, repliesFor, shownFieldsOf };

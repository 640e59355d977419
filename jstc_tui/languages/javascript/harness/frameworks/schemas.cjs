'use strict';
// What a Zod or Joi schema asks of a request, as clues. Each field is simply tried with a few usual values.

const GROUPS = ['body', 'query', 'params', 'headers'];
const MAX_DEPTH = 4;
// The first of each type is plain: a field that takes it needs no constant.
const SAMPLES = [
  [2, 18, 100, 2024],
  [true],
  ['Ada', 'Ada Lovelace', 'ada@example.com', 'https://example.com/', '17', 'Correct-horse-9', '2024-06-15', '2024-06-15T12:00:00Z',
    '507f1f77bcf86cd799439011', '3f2b8c1e-5d4a-4b6f-9a7e-1c2d3e4f5a6b'],
];

const isZod = (value) => typeof value?.safeParse === 'function';
const isJoi = (value) => typeof value?.validate === 'function' && typeof value.describe === 'function';
const isSingle = (value) => isZod(value) || isJoi(value);
const isSchema = (value) => isSingle(value) || GROUPS.some((group) => isSingle(value?.[group]));
const accepts = (schema, value) => (isZod(schema) ? schema.safeParse(value).success : !schema.validate(value).error);

/** Without Zod's wrappers for what is optional or refined. */
function unwrapped(schema) {
  const inner = schema._def?.innerType ?? schema._def?.schema;
  return inner ? unwrapped(inner) : schema;
}

/** [step, schema] for what it holds, or nothing for a scalar. */
function partsOf(schema) {
  if (!isSingle(schema)) return Object.entries(schema).filter(([, part]) => isSingle(part));
  if (isJoi(schema)) {
    if (schema.type === 'array') return schema.$_terms.items.slice(0, 1).map((item) => ['[]', item]);
    return schema.type === 'object' ? Object.keys(schema.describe().keys ?? {}).map((key) => [key, schema.extract(key)]) : undefined;
  }
  const { shape, element } = unwrapped(schema);
  return shape ? Object.entries(shape) : element && [['[]', element]];
}

function cluesAt(schema, path) {
  const clue = { kind: 'declared', path, confidence: 0.95, required: !isSingle(schema) || !accepts(schema, undefined) };
  const parts = partsOf(schema);
  if (parts) {
    const inner = path.length < MAX_DEPTH ? parts.flatMap(([step, part]) => cluesAt(part, [...path, step])) : [];
    return [{ ...clue, type: parts[0]?.[0] === '[]' ? 'array' : 'object' }, ...inner];
  }
  const listed = (isJoi(schema) ? schema.describe().allow : unwrapped(schema).options) ?? [];
  const options = listed.filter((one) => typeof one === 'string' && one !== '');
  const samples = [options, ...SAMPLES].find((some) => some.some((one) => accepts(schema, one))) ?? [];
  const taken = samples.filter((one) => accepts(schema, one));
  const constants = samples === options ? taken : taken[0] === samples[0] ? [] : taken.slice(0, 1);
  return [{ ...clue, type: taken.length > 0 ? typeof taken[0] : '', constants }];
}

/** Their paths start at the request. A schema that names none of its parts is taken for the body's. */
function cluesOf(schema) {
  const isWhole = partsOf(schema)?.some(([key]) => GROUPS.includes(key));
  return cluesAt(schema, isWhole ? [] : ['body']);
}

module.exports = { cluesOf, isSchema };

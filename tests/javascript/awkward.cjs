#!/usr/bin/env node
// Syntax that an instrumenter can get wrong. Each export must give the same result with and without it.
const order = [];
const noted = (value) => (order.push(value), value);

exports.receivers = () => {
  const box = { size: 2, get() { return this.size; }, slice() { return this === box; }, none: null };
  const [name, none] = ['get', 'none'];
  return [box[name](), box.get(), box.slice(), box[name]?.(), box[none]?.has(1), box[name]`x`, (box.get || 0).name];
};

exports.targets = () => {
  const [object, a, b, c] = [{}, 'a', 'b', 'c'];
  [object[a], ...object[b]] = [1, 2];
  ({ x: object[c] = 3 } = {});
  object[a]++;
  object[c] ||= 9;
  for (object[a + b] of [4]);
  for (object[b + c] in { key: 1 });
  delete object[b];
  return object;
};

exports.evaluation = () => {
  const results = [noted(0) || noted('') || noted(1), noted(2) && noted(null) && noted(3), noted(4) < noted(5)];
  return [...results, (noted(null) ?? noted(0)) || (noted(6) && (noted(false) || noted(7))), order.splice(0)];
};

exports.operators = () => [
  1 + '2', '3' * '4', 7 % -4, 2 ** 3, String(5n / 2n), NaN <= NaN, null >= 0, null == undefined, '1' === 1, 0 in [1],
  typeof missing === 'undefined', -0 < 0, { valueOf: () => 2 } - 1, [1] + [2], `${1 + 1}${`${true}`}`, String.raw`\n${1}`,
];

exports.classes = () => {
  class Base {
    static made = [];
    static { Base.made.push('static'); }
    constructor() { Base.made.push(new.target.name); }
    has(key) { return key === 'base'; }
  }
  class Derived extends (null || Base) {
    #items = new Set(['own']);
    'quoted' = true;
    #get() { return this.#items; }
    has(key) { const name = 'has'; return super.has(key) || super[name](key) || this.#get().has(key); }
    get ['is' + 'Own']() { return #items in this; }
  }
  const kinds = { Derived };
  const key = 'Derived';
  const made = new kinds[key]();
  return [made.has('base'), made.has('own'), made.has('x'), made.isOwn, made.quoted, Base.made];
};

exports.scopes = function () {
  const seen = [hoisted(), typeof inBlock];
  function hoisted() { 'use strict'; return this === undefined; }
  { function inBlock() {} }
  outer: for (let i = 0; i < 3; i++) {
    inner: { if (i === 0) break inner; else if (i === 1) continue outer; }
    do { seen.push(i); } while (false);
  }
  switch (seen.length) { case 4: seen.push('four'); default: seen.push('on'); case 'x': break; }
  try { throw new RangeError('r'); } catch ({ name }) { var caught = name; } finally { seen.push('finally'); }
  with ({ near: 1 }) { seen.push(near); }
  /* istanbul ignore next */
  if (seen) seen.push('ignored');
  return [...seen, caught, typeof inBlock, eval('caught'), arguments.length];
};

exports.functions = async () => {
  const arrow = (a, { b = [1] } = {}, ...rest) => ({ a, b, rest });
  function* pairs() { return (yield 1) + (yield 2 || 3); }
  async function* later() { yield (await Promise.resolve('a,b')).split(await ','); }
  const items = [];
  for await (const item of later()) items.push(item);
  const generator = pairs();
  return [arrow.name, arrow.length, arrow(1), generator.next(), generator.next(4), generator.next(5), items];
};

exports.patterns = () => [/^[^#-[\]]$/.test('!'), /[\q{ab}]/v.test('ab'), 'a$b'.replace(/\$/, '$$$&'), /[/]\\$/.source];

if (typeof module === 'object') return;
throw new Error('not reached');

'use strict';
// The drivers `component` and `hook`, through the project's own Testing Library.
const { errorKind } = require('../errors.cjs');
const { entryGoal } = require('../members.cjs');
const { isOwn, state } = require('../probes.cjs');
const { world } = require('../world.cjs');

const CLICKED = ['button', 'link', 'checkbox', 'radio', 'switch', 'tab', 'menuitem'];
const FILLED = ['textbox', 'searchbox', 'spinbutton'];
const ROLES = [...CLICKED, ...FILLED, 'combobox', 'img'];
const QUERIES = { text: 'Text', label: 'LabelText', placeholder: 'PlaceholderText' };
const ATTRIBUTES = ['href', 'src', 'aria-pressed', 'aria-expanded', 'aria-selected', 'aria-checked'];
const [MOST_READINGS, LONGEST_TEXT] = [30, 100];
const [RENDER_TURNS, QUERY_TURNS] = [6, 12];
let library;

const tidy = (text) => text.trim().replace(/\s+/g, ' ');
const propsOf = (element) => element[Object.keys(element).find((key) => key.startsWith('__reactProps'))] ?? {};

/** `by` is a role, or one of QUERIES. */
function find(by, name) {
  const { body } = globalThis.document;
  return by in QUERIES ? library[`queryAllBy${QUERIES[by]}`](body, name) : library.queryAllByRole(body, by, name ? { name } : {});
}

/** The reading `on_screen`. */
function onScreen(by, name, property) {
  const found = find(by, name);
  if (property === 'count') return found.length;
  if (found.length !== 1) return undefined;
  return ATTRIBUTES.includes(property) ? found[0].getAttribute(property) : found[0][property];
}

/** [by, name, element] for all that a user sees, each as a person would look for it. */
function survey() {
  const { body } = globalThis.document;
  world.turns += QUERY_TURNS;
  const named = new Map();
  for (const role of ROLES) library.queryAllByRole(body, role, { name: (name, element) => named.set(element, [role, name]) });
  const isInNamed = (element) => element && (named.get(element)?.[1] || isInNamed(element.parentElement));
  return [...body.querySelectorAll(':not(script, style, option)')].flatMap((element) => {
    const [role, name] = named.get(element) ?? [];
    if (name) return [[role, name, element]];
    if (element.labels?.length > 0) return [['label', tidy(element.labels[0].textContent), element]];
    if (element.placeholder) return [['placeholder', element.placeholder, element]];
    if (role) return [[role, '', element]];
    const text = tidy(library.getNodeText(element));
    return /[\p{L}\p{N}]/u.test(text) && !isInNamed(element) && !element.control ? [['text', text, element]] : [];
  }).filter(([, name]) => name.length <= LONGEST_TEXT);
}

/** By [by, name, property], as JSON. */
function readings() {
  const found = new Map();
  for (const [by, name, element] of survey()) {
    const count = onScreen(by, name, 'count');
    const isToggle = /^(checkbox|radio)$/.test(element.type);
    const states = [
      ...(element.matches('button, input, select, textarea') ? ['disabled'] : []),
      ...(isToggle ? ['checked'] : element.matches('input:not([type=submit]), select, textarea') ? ['value'] : []),
      ...ATTRIBUTES.filter((attribute) => element.hasAttribute(attribute)),
    ];
    if (count > 0) found.set(JSON.stringify([by, name, 'count']), count);
    for (const property of count === 1 ? states : []) found.set(JSON.stringify([by, name, property]), onScreen(by, name, property));
  }
  return found;
}

/** The paths of the driver's further methods: [action, by, name, position among namesakes, option]. */
function controls() {
  const paths = survey().filter(([, , element]) => !element.disabled).flatMap(([by, name, element]) => {
    const namesakes = find(by, name);
    if (namesakes[0] !== element) return [];
    const place = [by, name, namesakes.length > 1 ? '0' : ''];
    if (element.matches('select')) return [...element.options].filter((one) => !one.selected).slice(0, 4).map(({ value }) => ['select', ...place, value]);
    if (element.matches('textarea, input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=file])'))
      return [['fill', ...place], ...(propsOf(element).onKeyDown ? [['press', ...place, 'Enter']] : [])];
    const listens = (one) => one && (propsOf(one).onClick || listens(one.parentElement));
    return (CLICKED.includes(by) && by !== 'link') || listens(element) ? [['click', ...place]] : [];
  });
  return paths.slice(0, MOST_READINGS).map((path) => [path, null]);
}

class Renderer {
  constructor(loader) {
    // The other entry point would add a hook to the test that is running.
    library = loader.require('@testing-library/react/pure');
    globalThis.IS_REACT_ACT_ENVIRONMENT = true;
  }

  /** Does `act`, and then lets the promises that it started settle. */
  async perform(act, step, { scope }) {
    world.turns += RENDER_TURNS;
    try {
      act();
    } catch (error) {
      // A library's complaint, such as that of a missing provider, is about the test.
      if (!isOwn(error)) throw errorKind(error) === 'accident' ? error : new TypeError(`its surroundings are not defined: ${error?.message}`);
      Object.assign(step, { how: 'threw', error });
      return;
    }
    const { steps } = state;
    await library.act(async () => {});
    step.busy = state.steps > steps;
    step.ending = { type: 'screen', garbled: /\b(NaN|undefined)\b|\[object Object]/.test(globalThis.document.body.textContent) };
    if (scope.describes) step.ending.members = this.members();
    step.observed = () => [];
  }
}

class Component extends Renderer {
  #make;
  #component;
  #texts;
  #before; // the readings before the latest interaction

  constructor(loader, _framework, component, ...texts) {
    super(loader);
    [this.#make, this.#component, this.#texts] = [loader.require('react').createElement, component, texts];
  }

  members() {
    return controls();
  }

  async call([action, by, name, , option], [value], _named, step, execution) {
    if (action === 'render') return this.perform(() => library.render(this.#make(this.#component, value)), step, execution);
    world.turns += QUERY_TURNS;
    const [element] = find(by, name);
    if (!element) throw new ReferenceError(`the ${by} ${name} is not defined`);
    if (execution.bounds) this.#before = readings();
    const { fireEvent } = library;
    const change = () => fireEvent.change(element, { target: { value: option ?? value } });
    const acts = { click: () => fireEvent.click(element), press: () => fireEvent.keyDown(element, { key: option }), fill: change, select: change };
    const [{ steps }, { lastCallback }] = [state, execution.scope];
    await this.perform(acts[action], step, execution);
    const isHandled = state.steps > steps || lastCallback !== execution.scope.lastCallback;
    if (!isHandled && action !== 'fill') throw new ReferenceError(`a handler for the ${by} ${name} is not defined`);
    return undefined;
  }

  /** After an interaction, only what it changed. Before any, also which of its optional texts are absent. */
  observed() {
    const [now, before] = [readings(), this.#before];
    const optional = this.#texts.map((text) => JSON.stringify(['text', text, 'count']));
    const absent = [...(before?.keys() ?? optional)].filter((key) => !now.has(key) && key.endsWith('"count"]'));
    const changed = [...now.keys()].filter((key) => now.get(key) !== before?.get(key));
    const all = [...changed.slice(0, MOST_READINGS), ...absent].map((key) => JSON.parse(key)).map((args) => [args, onScreen(...args)]);
    return all
      .filter(([args, value]) => now.has(JSON.stringify(args)) || value === 0)
      .map(([args, value]) => [{ _: 'Fixture', kind: 'on_screen', args: args.map((one) => ({ _: 'Lit', value: one })) }, value]);
  }
}

class Hook extends Renderer {
  #hook;
  #result;

  constructor(loader, _framework, hook) {
    super(loader);
    this.#hook = hook;
  }

  get current() {
    return this.#result.current;
  }

  /** React's own setters are not the project's functions, but a hook offers them all the same. */
  members() {
    const offered = Object.entries(Object(this.current)).filter(([, value]) => typeof value === 'function');
    const paths = typeof this.current === 'function' ? [[['current'], this.current]] : offered.map(([key, value]) => [['current', key], value]);
    return paths.map(([path, value]) => [path, entryGoal(value) ?? null]);
  }

  call(path, values, _named, step, execution) {
    const render = () => (this.#result = library.renderHook(() => this.#hook(...values)).result);
    const use = () => {
      const member = path.reduce((holder, key) => holder[key], this);
      step.callee = entryGoal(member);
      library.act(() => {
        member(...values);
      });
    };
    return this.perform(path[0] === 'render' ? render : use, step, execution);
  }

  observed() {
    return this.#result ? [[['current'], this.current]] : [];
  }
}

const cleanUp = () => library?.cleanup();

module.exports = { cleanUp, Component, Hook, onScreen };

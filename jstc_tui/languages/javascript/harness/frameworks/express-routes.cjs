'use strict';
// Lists the routes of the Express applications and routers that a module exports, as analysis/loader.py defines them.
const { sourcePlace } = require('../compiled.cjs');
const { attempt, capturedBy, placeOf } = require('../reflect-values.cjs');
const { cluesOf, isSchema } = require('./schemas.cjs');

const FACTORY = /\.(use|get|post|route)\(/;
const MOST_METHODS = 6; // a route with more answers them all
const UNKNOWN = '/no-such-page';
const mounts = new WeakMap(); // a layer keeps only a pattern of its path, and only a wrapper of an application
const descriptions = new WeakMap();
const watched = new WeakSet();

const isApp = (value) => typeof value === 'function' && Boolean(value.handle && value.set && value.listen);
const isRouter = (value) => typeof value === 'function' && Array.isArray(value.stack) && Boolean(value.route);
const routerOf = (value) => (isApp(value) ? (value._router ?? attempt(() => value.router)) : value);
const firstPath = (path) => [path].flat().find((one) => typeof one === 'string');
const joined = (prefix, path) => `${prefix}/${path}`.replace(/\/+/g, '/').replace(/(.)\/$/, '$1');

/** Call it before the project's modules load. */
function watchMounts(express) {
  if (watched.has(express) || !express.application) return;
  watched.add(express);
  for (const owner of [express.application, express.Router.use ? express.Router : express.Router.prototype]) {
    const { use } = owner;
    owner.use = function (...args) {
      const result = use.apply(this, args);
      const handlers = args.flat(Infinity).filter((one) => typeof one === 'function');
      const path = typeof [args[0]].flat(Infinity)[0] === 'function' ? '/' : firstPath(args[0]);
      const layers = routerOf(this).stack.slice(-handlers.length);
      layers.forEach((layer, at) => mounts.set(layer, { path, handler: handlers[at] }));
      return result;
    };
  }
}

/** Each has a method, a URL, its own handlers, and the middleware before and after those. */
function* routesOf(holder, prefix = '', before = [], after = []) {
  const { stack = [], params = {} } = routerOf(holder) ?? {};
  const layers = stack.map((layer) => layer.route ?? mounts.get(layer) ?? {});
  const isMiddleware = ({ handler }) => handler && !isApp(handler) && !isRouter(handler);
  for (const [at, layer] of layers.entries()) {
    const path = firstPath(layer.path);
    if (path === undefined || isMiddleware(layer)) continue;
    const applying = (some) =>
      some.filter((one) => isMiddleware(one) && `${path}/`.startsWith(`${one.path}/`.replace(/\/+$/, '/'))).map((one) => one.handler);
    const earlier = [...before, ...applying(layers.slice(0, at)).filter(({ length }) => length < 4)];
    const later = [...applying(layers.slice(at)).filter(({ length }) => length === 4), ...after];
    const url = joined(prefix, path);
    if (layer.handler) {
      yield* routesOf(layer.handler, url, earlier, later);
      continue;
    }
    earlier.push(...Object.entries(params).flatMap(([name, callbacks]) => (path.includes(`:${name}`) ? callbacks : [])));
    const named = [...new Set(layer.stack.map(({ method }) => method).filter(Boolean))];
    for (const method of named.length > 0 && named.length <= MOST_METHODS ? named : ['get']) {
      const own = layer.stack.filter((one) => (one.method ?? method) === method).map(({ handle }) => handle);
      yield { method: method.toUpperCase(), url, own, before: earlier, after: later };
    }
  }
  // What follows an application's last route answers the requests that match none.
  const rest = layers.slice(layers.findLastIndex((layer) => !isMiddleware(layer)) + 1).filter(({ path }) => path === '/');
  const handlers = rest.map(({ handler }) => handler);
  const [own, later] = [handlers.filter(({ length }) => length < 4).slice(0, 1), handlers.filter(({ length }) => length === 4)];
  if (isApp(holder) && !prefix && rest.length < layers.length) yield { method: 'GET', url: UNKNOWN, own, before: [], after: later };
}

function written(fn, path) {
  const place = placeOf(fn, path);
  return { ...place, ...sourcePlace(place) };
}

/** Where it was written, the functions that it may wrap, and what the schemas that it names ask of a request. */
function described(handler) {
  if (descriptions.has(handler)) return descriptions.get(handler);
  const captured = capturedBy(handler);
  descriptions.set(handler, {
    found: written(handler, []),
    inner: captured.filter(([, value]) => typeof value === 'function').map(([name, value]) => written(value, [name])),
    clues: captured.flatMap(([, value]) => attempt(() => isSchema(value) && cluesOf(value)) || []),
  });
  return descriptions.get(handler);
}

const parses = (format, ...handlers) => handlers.flat().some(({ name }) => name === `${format}Parser`);

/** Stands for whatever a factory is given. */
const anything = new Proxy(() => {}, { get: (_, key) => (key === Symbol.toPrimitive ? () => '' : anything), apply: () => anything });

/** With `makes`, the module's functions that seem to set up routes are called, to see what they make. */
function listRoutes(root, makes) {
  const members = Object.keys(Object(root)).map((key) => [[key], attempt(() => root[key])]);
  const exported = isApp(root) || isRouter(root) ? [[[], root]] : [[[], root], ...members];
  return exported.flatMap(([path, value]) => {
    const isMade = makes && typeof value === 'function' && !isApp(value) && !isRouter(value) && FACTORY.test(value);
    const holder = isMade ? attempt(() => value(...Array(value.length).fill(anything))) : value;
    if (!isApp(holder) && !isRouter(holder)) return [];
    return [...routesOf(holder)].map(({ method, url, own, before, after }) => ({
      export: path,
      is_app: isApp(holder),
      maker: isMade ? written(value, path) : null,
      method,
      url,
      takes_forms: parses('urlencoded', own, before) && !parses('json', own, before),
      own: own.map(described),
      others: [...before, ...after].map(described),
    }));
  });
}

module.exports = { listRoutes, watchMounts };

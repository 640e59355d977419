'use strict';
// The driver `http_client`. It passes a request to the application in memory, where a saved test uses the loopback.
const { errorKind } = require('../errors.cjs');
const { caught, state } = require('../probes.cjs');
const support = require('../support.cjs');
const { world } = require('../world.cjs');

const REQUEST_TURNS = 2;
const { parse, stringify } = JSON;
const watched = new WeakSet();
let errors = []; // those that reached an error handler, or the end, during the latest request

/** Express catches what a handler throws, accidents too. */
function watchErrors(app) {
  const layer = Object.getPrototypeOf((app._router ?? app.router).stack[0]);
  if (watched.has(layer)) return;
  watched.add(layer);
  const name = layer.handleError ? 'handleError' : 'handle_error';
  const original = layer[name];
  layer[name] = function (error, ...rest) {
    errors.push(error);
    caught(error);
    return original.call(this, error, ...rest);
  };
}

/** The code sees a number in a URL or a header as text. */
function asText(value) {
  if (value === undefined) throw new ReferenceError('a value of the request is not defined');
  state.trace?.scalars.add(String(value));
  return String(value);
}

const pairsOf = (group = {}) => Object.entries(group).flatMap(([key, given]) => [given].flat().map((one) => [key, asText(one)]));
const textsIn = (value) => (Object(value) === value ? Object.values(value).flatMap(textsIn) : [String(value)]);

function messageOf(label, values, { query, headers, cookies, form, body }) {
  const [method, template] = label.split(' ');
  const search = String(new URLSearchParams(pairsOf(query)));
  const url = template.replace(/:\w+/g, () => encodeURIComponent(asText(values.shift()))) + (search && `?${search}`);
  const content = form ? String(new URLSearchParams(pairsOf(form))) : stringify(body);
  const type = form ? 'application/x-www-form-urlencoded' : 'application/json';
  const all = { host: '127.0.0.1:3000' };
  if (content) Object.assign(all, { 'content-type': type, 'content-length': String(Buffer.byteLength(content)) });
  if (cookies) all.cookie = pairsOf(cookies).map((pair) => pair.join('=')).join('; ');
  for (const [name, value] of pairsOf(headers)) all[name.toLowerCase()] = value;
  return { method, url, headers: all, content };
}

function replyOf({ status, headers, body: text }) {
  if (headers.location) return { status, location: headers.location };
  if (!text) return { status };
  return /json/.test(headers['content-type']) ? { status, body: parse(text) } : { status, text };
}

class HttpClient {
  #app;
  #jar; // the cookies of an agent

  constructor(loader, framework, target) {
    const express = framework.includes('router') && loader.require('express');
    this.#app = express ? express().use(express.json(), target) : target;
    if (typeof this.#app?.handle !== 'function') throw new TypeError('the application is not a function');
    watchErrors(this.#app);
    if (framework.includes('agent')) this.#jar = new Map();
  }

  async call([label], values, groups, step, execution) {
    const { method, url, headers, content } = messageOf(label, values, groups);
    if (this.#jar?.size) headers.cookie = [...this.#jar.values(), ...(headers.cookie ? [headers.cookie] : [])].join('; ');
    world.turns += REQUEST_TURNS;
    errors = [];
    const replied = new Promise((resolve, reject) => {
      // In place of Express's last handler, whose page holds a stack trace.
      const unanswered = (error) => {
        errors.push(error);
        const status = [error?.status, error?.statusCode].find((one) => one >= 400 && one < 600);
        return error ? resolve({ status: status ?? 500 }) : reject(new TypeError('its route is not defined'));
      };
      const handler = (req, res) => {
        if (content) req.unshift(Buffer.from(content));
        res.on('finish', () => {
          for (const cookie of [res.getHeader('set-cookie') ?? []].flat()) this.#jar?.set(cookie.split('=')[0], cookie.split(';')[0]);
          resolve(replyOf(exchange.reply));
        });
        this.#app.handle(req, res, unanswered);
      };
      const exchange = support.request(handler, method, url, headers);
    });
    const reply = await execution.wait(replied);
    // A handler may catch an accident itself, and answer with its message.
    const said = reply.status >= 400 ? textsIn([reply.body, reply.text]).map((text) => new TypeError(text)) : [];
    execution.scope.accident ??= [...errors, ...said].find((error) => errorKind(error) === 'accident');
    step.value = reply;
    step.ending = { type: 'reply', status: reply.status, garbled: textsIn(reply).some((text) => /\b(NaN|undefined)\b|\[object Object]/.test(text)) };
    step.observed = () => Object.entries(reply).map(([part, value]) => [[part], value]);
  }
}

module.exports = { HttpClient };

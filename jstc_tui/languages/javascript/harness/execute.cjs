'use strict';
// Runs one case's statements, and says how each ended.
const assert = require('node:assert');
const { errorKind, errorText } = require('./errors.cjs');
const { drive, isDriver } = require('./frameworks/index.cjs');
const { entryGoal, isObject, membersOf, traitsOf, typeOf } = require('./members.cjs');
const { state } = require('./probes.cjs');
const { contents } = require('./snapshot.cjs');
const { settle, world } = require('./world.cjs');

const LOGS = /^(spy|writable|watch_events|watch_stream)$/;
const isGarbled = (value) => Number.isNaN(value) || (typeof value === 'string' && /NaN|\[object Object]/.test(value));
const AsyncFunction = (async () => {}).constructor;

/** Ends a run early, with its status. */
class Halt {
  constructor(status, error, cause) {
    this.status = status;
    this.error = error;
    this.cause = cause;
  }
}

const haltFor = (error) =>
  new Halt(errorKind(error) === 'accident' || error instanceof SyntaxError ? 'accident' : 'failed', errorText(error), error);

class Execution {
  /** `bounds` is given if a snapshot will follow. */
  constructor(scope, testCase, bounds) {
    this.scope = scope;
    this.statements = testCase.statements;
    this.checks = testCase.checks;
    this.awaitsFixtures = testCase.awaitsFixtures;
    this.bounds = bounds;
    this.steps = []; // one for each statement that ran
  }

  /** Resolves with a Halt, or with nothing if all went well. */
  async run() {
    try {
      for (const [position, statement] of this.statements.entries()) {
        const step = { how: 'returned' };
        this.steps.push(step);
        await this[statement._](statement, step, position);
        if (step.how === 'threw' && !this.expectsFailure(statement)) {
          if (errorKind(step.error) === 'accident' || this.checks.length > 0) throw haltFor(step.error);
          break;
        }
      }
      if (this.statements.at(-1)?.settle === false) await this.settleAndNote(this.steps.at(-1));
      return this.hiddenAccident();
    } catch (error) {
      return error instanceof Halt ? error : new Halt('accident', errorText(error));
    }
  }

  expectsFailure({ name }) {
    return this.checks.some(({ op, subject }) => (op === 'throws' || op === 'rejects') && subject.name === name);
  }

  hiddenAccident() {
    for (const [position, { how, error, value, resolved }] of this.steps.entries()) {
      const unexpected = how === 'rejected' && !this.expectsFailure(this.statements[position]);
      if (unexpected && (errorKind(error) === 'accident' || this.checks.length > 0)) return haltFor(error);
      this.scope.accident ??= [value, resolved].flat(2).find((item) => errorKind(item) === 'accident');
    }
    // A handler of failures must be reached by a reply that fails, and not by one that lacks what the code reads.
    if (this.scope.doubles.hasReplies) this.scope.accident ??= state.caught.find((error) => errorKind(error) === 'accident');
    return this.scope.accident && haltFor(this.scope.accident);
  }

  async settle() {
    const finished = await settle(() => state.exhausted || world.lateErrors.length > 0);
    if (!finished) throw new Halt('timeout', 'it never comes to rest');
  }

  /** Awaits a promise while timers are fired, without waiting for ever. */
  async wait(promise) {
    let ending;
    promise.then(
      (value) => (ending = { value }),
      (error) => (ending = { error }),
    );
    await this.settle();
    if (!ending) throw new Halt('timeout', 'it waits for something that never happens');
    if ('error' in ending) throw haltFor(ending.error);
    return ending.value;
  }

  prepare(statement) {
    return this.scope.prepare(statement, (promise) => this.wait(promise));
  }

  Wait() {}

  async Let(statement, step, position) {
    if (this.awaitsFixtures) await this.prepare(statement);
    step.value = this.scope.build(statement.value, [position, 0]);
    if (statement.name) this.scope.variables.set(statement.name, step);
    if (this.bounds && (/^(Record|ListOf)$/.test(statement.value._) || statement.value.kind === 'double'))
      step.initially = contents(step.value, this.bounds);
    if (/^watch_/.test(statement.value.kind)) await this.settleAndNote(step);
  }

  async Call(statement, step, position) {
    const { scope } = this;
    if (this.awaitsFixtures) await this.prepare(statement);
    const driver = scope.variables.get(statement.callee.name)?.value;
    if (isDriver(driver)) {
      scope.variables.set(statement.name, step);
      await drive(driver, statement, scope.buildAll(statement.args, [position], 1), step, this);
      return;
    }
    const { holder, value: callee } = scope.resolve(statement.callee);
    if (typeof callee !== 'function')
      throw new TypeError(`${statement.callee.path.at(-1) ?? 'the value'} is not a function`);
    if (scope.describes) step.callee = entryGoal(callee);
    const args = scope.buildAll(statement.args, [position], 1);
    scope.variables.set(statement.name, step);
    try {
      step.value = statement.new ? Reflect.construct(callee, args) : Reflect.apply(callee, holder, args);
    } catch (error) {
      Object.assign(step, { how: 'threw', error });
    }
    const isNew = () => !this.steps.some((other) => other !== step && other.value === step.value);
    if (isObject(step.value) && typeof step.value.then === 'function' && isNew()) this.follow(step);
    if (statement.settle) await this.settleAndNote(step);
    step.late = step.how === 'pending';
  }

  follow(step) {
    Object.assign(step, { how: 'pending', promised: true });
    const ended = (ending) => Object.assign(step, ending, { endedAt: state.steps });
    // As `await` does it, so that a saved test runs the same code of a foreign promise.
    Promise.resolve(step.value).then(
      (resolved) => ended({ how: 'resolved', resolved }),
      (error) => ended({ how: 'rejected', error }),
    );
  }

  /** Settles, and notes what a saved test must wait for to get as far. */
  async settleAndNote(step) {
    const { scope } = this;
    const logs = this.statements.filter(({ name, value }) => LOGS.test(value?.kind) && scope.variables.has(name));
    const sizeOf = ({ name }) => {
      const { value } = scope.variables.get(name);
      return (value.calls ?? value.chunks ?? value).length;
    };
    const before = logs.map(sizeOf);
    const returnedAt = state.steps;
    const { turns } = world;
    await this.settle();
    const grown = logs.filter((log, index) => sizeOf(log) > before[index]);
    const spy = grown.find((log) => log.value.kind === 'spy' && log === this.statements[scope.lastCallback.position]);
    if (spy) step.spy = [spy.name, sizeOf(spy)];
    const waitedUntil = Math.max(returnedAt, step.endedAt ?? 0, spy ? scope.lastCallback.at : 0);
    const isAwaited = spy || step.promised;
    step.busy = isAwaited ? state.steps > waitedUntil + 8 : state.steps > waitedUntil || world.turns > turns;
    // A function may start work, and resolve before that calls anything back.
    const lastCall = Math.max(scope.doubles.lastCall.at, scope.lastCallback.at ?? 0);
    step.busy ||= lastCall > (step.promised ? Math.max(returnedAt, step.endedAt ?? lastCall) : waitedUntil);
    step.busy ||= grown.some((log) => log.value.kind !== 'spy' || !isAwaited);
  }

  async Source({ code }) {
    const names = [...this.scope.variables.keys()].filter((name) => name !== 'assert');
    const body = new AsyncFunction('assert', ...names, `{\n${code}\n}`);
    await this.wait(body(assert, ...names.map((name) => this.scope.variables.get(name).value)));
  }

  /** Results on the wire, where functions go by the goal that marks entering them. */
  results() {
    return this.steps.map((step) => {
      const failed = step.how === 'threw' || step.how === 'rejected';
      const result = {
        how: step.how,
        type: step.promised ? 'promise' : typeOf(step.value),
        text: failed ? errorText(step.error) : '',
      };
      if (step.how === 'resolved') result.resolvedType = typeOf(step.resolved);
      result.garbled = [step.value, step.resolved].some(isGarbled);
      if (!this.scope.describes) return { ...result, ...step.ending };
      const { callee, spy, busy, late, value, resolved } = step;
      const traits = [...traitsOf(value), ...(late ? ['late'] : [])];
      return { ...result, callee, spy, busy, traits, members: membersOf(value), resolvedMembers: membersOf(resolved), ...step.ending };
    });
  }
}

module.exports = { Execution, haltFor };

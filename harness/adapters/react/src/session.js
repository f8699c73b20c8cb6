// One message: its program, its state and its React root.
import { jsx as reactElement } from "react/jsx-runtime";
import { GenUI, TOOL } from "./actions.js";
import { RootComponent } from "./components.js";
import { facade, isElement, toChild } from "./elements.js";
import { cellsUnder, DIL } from "./hooks.js";
import { Root } from "./renderer.js";
import { Store } from "./state.js";
import { clock } from "./surroundings.js";
import { Tree } from "./tree.js";
import { deepFreeze } from "./values.js";

/** @import { ReactNode } from "react" */
/** @import { Effect, Instance } from "./hooks.js" */
/** @typedef {{code: string, constants?: object, appData?: any}} Program */
/** @typedef {{dark: boolean, width: number}} Environment */

/** Node's globals that production lacks. Hiding them keeps honest programs honest, and stops nothing else. */
const HIDDEN = `console setTimeout setInterval setImmediate clearTimeout clearInterval queueMicrotask structuredClone
  TextDecoder URL URLSearchParams atob btoa crypto performance fetch process global Buffer WebAssembly`.split(/\s+/);

const GUARD = "function __dilSafe(evaluate,failureValue){try{return evaluate()}catch{return failureValue}}";

/**
 * Stands in for a program's own `__dilSafe`.
 * @param {() => unknown} evaluate
 * @param {unknown} failureValue
 */
function reportingGuard(evaluate, failureValue) {
  try {
    return evaluate();
  } catch (error) {
    Session.current.report("swallowed", error);
    return failureValue;
  }
}

export class Session {
  /**
   * The one whose guest code is running.
   * @type {Session}
   */
  static current;

  tree = new Tree();
  /** @type {object[]} */
  actions = [];
  /** @type {object[]} */
  errors = [];
  /** @type {((result: object) => void)[]} */
  waitingTools = [];
  /** Whether a user's event is being handled. */
  mayAct = false;

  /**
   * The last that rendered.
   * @type {Program | undefined}
   */
  program;
  /** How many have been evaluated. */
  programs = 0;
  constants = {};
  /** @type {any} */
  appData = {};

  isRendering = false;
  instances = 0;
  /** @type {Set<Instance>} */
  mounted = new Set();
  /** @type {Set<Instance>} */
  dirty = new Set();
  /** @type {Instance[]} */
  rendered = [];
  /** @type {{effect: Effect, run: () => unknown}[]} */
  effects = [];
  /** @type {Effect[]} */
  cleanups = [];

  #root = new Root(this.tree, (error) => this.report("render", error));
  /** @type {unknown} */
  #element = null;

  /**
   * @param {Record<string, unknown>} state
   * @param {Environment} environment
   */
  constructor(state, environment) {
    this.store = new Store(state);
    this.environment = environment;
  }

  /**
   * If the program fails, the last one stays, with its data.
   * @param {Program} program
   */
  load(program) {
    const last = { constants: this.constants, appData: this.appData, programs: this.programs };
    const lastElement = this.#element;
    this.constants = program.constants ?? {};
    this.appData = deepFreeze(program.appData ?? {});
    if (this.#evaluate(program.code) && this.redraw()) {
      this.program = program;
    } else {
      Object.assign(this, last);
      this.#element = lastElement;
      this.#root.show(this.#rootElement());
      this.#render();
    }
  }

  /** @param {unknown} element */
  setRoot(element) {
    return (this.#element = element);
  }

  /** Renders every component again, for new data. Says whether that was committed. */
  redraw() {
    this.mounted.forEach((instance) => this.dirty.add(instance));
    this.#root.show(this.#rootElement());
    return this.#render();
  }

  /**
   * @param {Function} handler
   * @param {unknown[]} given
   * @param {boolean} byUser
   */
  call(handler, given, byUser) {
    this.mayAct = byUser;
    this.#attempt("handler", () => handler(...given));
    this.mayAct = false;
  }

  /**
   * Moves the clock on, with a render at each of `useNow`'s ticks on the way.
   * @param {number} milliseconds
   */
  advance(milliseconds) {
    const end = Date.now() + milliseconds;
    for (;;) {
      const timers = [...this.mounted].flatMap((owner) =>
        [...owner.hooks.values()].filter(({ kind }) => kind === "useNow").map(({ value }) => ({ owner, timer: value })),
      );
      clock.now = Math.min(end, ...timers.map(({ timer }) => timer.due));
      const due = timers.filter(({ timer }) => timer.due <= Date.now());
      if (due.length === 0) return;
      for (const { owner, timer } of due) {
        timer.due += timer.interval;
        this.dirty.add(owner);
      }
      this.settle();
    }
  }

  get isSettled() {
    return this.dirty.size === 0 && this.effects.length === 0 && this.cleanups.length === 0;
  }

  /** Runs effects and renders until none is due. Effects go in the order of their hooks' calls: parents first. */
  settle() {
    while (!this.isSettled) {
      for (const effect of this.cleanups.splice(0)) this.#cleanUp(effect);
      for (const { effect, run } of this.effects.splice(0)) {
        this.#cleanUp(effect);
        effect.cleanup = this.#attempt("effect", run);
      }
      if (this.dirty.size > 0) this.#render();
    }
  }

  /**
   * @param {string} type
   * @param {object} payload
   */
  act(type, payload) {
    if (this.mayAct) this.actions.push({ type, payload });
    else this.report("refused", new Error("no user's event caused this action"));
    if (type !== TOOL) return undefined;
    return new Promise((resolve) => {
      if (this.mayAct) this.waitingTools.push(resolve);
      else resolve({ status: "error", message: "no user's event caused this call" });
    });
  }

  /**
   * @param {string} kind
   * @param {unknown} error
   */
  report(kind, error) {
    const { name, message } = error instanceof Error ? error : new Error(String(error));
    this.errors.push({ kind, name, message });
  }

  /** @param {unknown} error */
  abandonRender(error) {
    this.report("render", error);
    this.isRendering = false;
  }

  /** @param {string} code */
  #evaluate(code) {
    if (code === this.program?.code) return true;
    this.programs++;
    this.#element = null;
    try {
      const body = `"use strict";${code.startsWith(GUARD) ? code.slice(GUARD.length) : code}`;
      new Function("DIL", "__dil", "GenUI", "__dilSafe", ...HIDDEN, body)(DIL, facade, GenUI, reportingGuard);
      return true;
    } catch (error) {
      this.report("program", error);
      return false;
    }
  }

  /** @returns {ReactNode} */
  #rootElement() {
    const element = this.#element;
    if (!isElement(element) || !("render" in element.props)) return toChild(element);
    const key = /^sbody:\d+$/.test(element.key ?? "") ? undefined : (element.key ?? undefined);
    return reactElement(RootComponent, element.props, key);
  }

  /** Says whether the render was committed. */
  #render() {
    this.dirty.forEach((instance) => instance.rerender());
    this.dirty.clear();
    const undo = this.store.checkpoint();
    const earlierEffects = this.effects.length;
    this.isRendering = true;
    this.#root.flush();
    const isCommitted = this.isRendering;
    this.isRendering = false;

    const rendered = this.rendered.splice(0);
    if (isCommitted) {
      rendered.forEach((instance) => instance.commit());
      this.store.commit(() => cellsUnder(this.#rootElement()));
    } else {
      this.effects.length = earlierEffects;
      undo();
    }
    return isCommitted;
  }

  /** @param {Effect} effect */
  #cleanUp(effect) {
    const { cleanup } = effect;
    effect.cleanup = undefined;
    if (typeof cleanup === "function") this.#attempt("effect", () => cleanup());
  }

  /**
   * @param {string} kind
   * @param {() => unknown} work
   */
  #attempt(kind, work) {
    try {
      return work();
    } catch (error) {
      this.report(kind, error);
    }
  }
}

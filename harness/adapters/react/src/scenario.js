// The protocol's `run` and `time`.
import { setImmediate as promisesSettled } from "node:timers/promises";
import { Session } from "./session.js";
import { surround } from "./surroundings.js";
import { merge } from "./values.js";

/** @import { Environment, Program } from "./session.js" */
/**
 * @typedef {object} Step
 * @property {Program} [program]
 * @property {{type: string, nth?: number, prop: string, args?: unknown[]}} [event]
 * @property {object} [reload]
 * @property {Record<string, unknown>} [setState]
 * @property {{data?: unknown, error?: string}} [toolResult]
 * @property {number} [advance]
 * @property {unknown} [appData]
 * @property {Environment} [environment]
 */
/**
 * @typedef {object} Request
 * @property {Step[]} [steps]
 * @property {unknown} [appData]
 * @property {Record<string, unknown>} [state]
 * @property {number} [now]
 * @property {string} [locale]
 * @property {string} [timeZone]
 */

process.on("unhandledRejection", (reason) => Session.current.report("rejection", reason));

/** One page with one message, as a request's steps change it. */
class Page {
  /**
   * The last program that rendered, with its own app data.
   * @type {Program | undefined}
   */
  #program;

  /** @param {Request} request */
  constructor(request) {
    surround(request);
    this.appData = request.appData;
    this.session = Session.current = new Session(request.state ?? {}, { dark: false, width: 768 });
  }

  /**
   * Takes a step, and gives the moment at which its last work ended.
   * @param {Step} step
   */
  async take(step) {
    Object.assign(this.session, { actions: [], errors: [] }).tree.operations = [];
    this.#start(step);
    for (;;) {
      this.session.settle();
      const ended = performance.now();
      await promisesSettled();
      if (this.session.isSettled) return ended;
    }
  }

  frame() {
    const { tree, store, actions, errors } = this.session;
    return { tree: tree.toJSON(), ops: tree.operations, state: store.snapshot(), actions, errors };
  }

  /** @param {Step} step */
  #start({ program, event, reload, setState, toolResult, advance, appData, environment }) {
    const { session } = this;
    if (program) return this.#load(program);
    if (reload) return this.#reload();
    if (setState) return session.store.replace(setState);
    if (advance !== undefined) return session.advance(advance);
    if (appData !== undefined) return ((this.appData = appData), this.#load(this.#program));
    if (environment) return ((session.environment = environment), session.redraw());
    if (toolResult) {
      const { data, error } = toolResult;
      const answer = session.waitingTools.shift() ?? (() => session.report("step", "no tool is waiting"));
      return answer(error === undefined ? { status: "success", data } : { status: "error", message: error });
    }
    if (!event) throw new Error("the step is of an unknown kind");
    const handler = session.tree.find(event.type, event.nth ?? 0)?.props[event.prop];
    if (typeof handler !== "function") return session.report("step", `no ${event.type} has this handler`);
    session.call(handler, event.args ?? [], event.prop !== "onVisible");
  }

  /** @param {Program | undefined} program */
  #load(program) {
    if (!program) return;
    const merged = this.appData === undefined ? program : { ...program, appData: merge(program.appData, this.appData) };
    this.session.load(merged);
    if (this.session.program === merged) this.#program = program;
  }

  #reload() {
    const { store, environment } = this.session;
    this.session = Session.current = new Session(store.snapshot(), environment);
    this.#load(this.#program);
  }
}

/** @param {Request} request */
export async function run(request) {
  const page = new Page(request);
  const frames = [];
  for (const step of request.steps ?? []) {
    await page.take(step);
    frames.push(page.frame());
  }
  return { frames };
}

/** @param {{run: Request}} request */
export async function time({ run: request }) {
  let started = performance.now();
  const page = new Page(request);
  const micros = [];
  for (const step of request.steps ?? []) {
    micros.push(((await page.take(step)) - started) * 1000);
    started = performance.now();
  }
  return { micros, last: page.frame() };
}

// The protocol's `run` and `time`.
import { setImmediate as promisesSettled } from "node:timers/promises";
import { createContext, Script } from "node:vm";
import { restartReact } from "./renderer.js";
import { Session } from "./session.js";
import { surround } from "./surroundings.js";
import { merge } from "./values.js";

/** @import { Environment, Program } from "./session.js" */
/**
 * @typedef {object} Step
 * @property {number} [deadlineMs]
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
 * @property {number} [deadlineMs]
 */

const DEADLINE_MS = 2000;
const watched = { script: new Script("work()"), context: createContext({ work() {} }) };

process.on("unhandledRejection", (reason) => Session.current.report("rejection", reason));

/** One page with one message, as a request's steps change it. */
class Page {
  /**
   * The last program that rendered, with its own app data.
   * @type {Program | undefined}
   */
  #program;
  /**
   * The code that hung.
   * @type {string | undefined}
   */
  #quarantined;

  /** @param {Request} request */
  constructor(request) {
    surround(request);
    this.appData = request.appData;
    this.session = Session.current = new Session(request.state ?? {}, { dark: false, width: 768 });
  }

  /**
   * Takes a step, and gives the moment at which its last work ended.
   * @param {Step} step
   * @param {number} [deadline] Watching for one costs a thread, so timed steps have none.
   */
  async take(step, deadline) {
    Object.assign(this.session, { actions: [], errors: [] }).tree.operations = [];
    let ended;
    try {
      let work = () => this.#start(step);
      do {
        within(deadline, () => (work(), this.session.settle()));
        work = () => {};
        ended = performance.now();
        await promisesSettled();
      } while (!this.session.isSettled);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      this.#recover(step, error);
    }
    return ended ?? performance.now();
  }

  frame() {
    const { tree, store, actions, errors } = this.session;
    return { tree: tree.toJSON(), ops: tree.operations, state: store.snapshot(), actions, errors };
  }

  /** @param {Step} step */
  #start({ program, event, reload, setState, toolResult, advance, appData, environment }) {
    const { session } = this;
    if (program) return this.#load(program);
    if (reload) return this.#restart(), this.#load(this.#program);
    if (setState) return session.store.replace(setState);
    if (advance !== undefined) return session.advance(advance);
    if (appData !== undefined) return (this.appData = appData), this.#load(this.#program);
    if (environment) return (session.environment = environment), session.redraw();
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
    if (program.code === this.#quarantined) return this.session.report("quarantined", "this code hung before");
    this.#quarantined = undefined;
    const merged = this.appData === undefined ? program : { ...program, appData: merge(program.appData, this.appData) };
    this.session.load(merged);
    if (this.session.program === merged) this.#program = program;
  }

  #restart() {
    const { store, environment } = this.session;
    this.session = Session.current = new Session(store.snapshot(), environment);
  }

  /**
   * A handler that hangs costs its event. A render that hangs puts its program in quarantine.
   * @param {Step} step
   * @param {unknown} error
   */
  #recover(step, error) {
    const { tree, isRendering } = this.session;
    restartReact();
    this.#restart();
    this.session.tree.succeed(tree);
    this.session.report("timeout", error);
    if (step.program || isRendering) {
      this.#quarantined = (step.program ?? this.#program)?.code;
    } else {
      this.#load(this.#program);
    }
  }
}

/**
 * @param {number | undefined} timeout
 * @param {() => void} work
 */
function within(timeout, work) {
  if (timeout === undefined) return work();
  watched.context.work = work;
  watched.script.runInContext(watched.context, { timeout });
}

/** @param {Request} request */
export async function run(request) {
  const page = new Page(request);
  const frames = [];
  for (const step of request.steps ?? []) {
    await page.take(step, step.deadlineMs ?? request.deadlineMs ?? DEADLINE_MS);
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

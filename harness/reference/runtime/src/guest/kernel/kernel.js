// The part of the runtime that must live inside the engine: elements, hooks, state slots and actions.
//
// It is plain ECMAScript and does no I/O. The files beside this one are its parts, joined as one script.
// An embedding drives it:
//
//   1. `installClock()`, then it freezes the realm.
//   2. An input: `load`, `trigger`, `receive` or `advance`.
//   3. Run the promise jobs. While `beginRender()` is true, walk `root()`, calling `enter` for each function and
//      `resolve` for each host component; then `commit()`, or `abort(error)`; then run the jobs again.
//   4. `report()`.
//
// Guest functions are always called without a receiver, so that none can reach the kernel's records.

/**
 * @typedef {{$$dil: symbol, type: any, props: any, children: any[]}} DilElement
 * @typedef {{root: unknown, constants: () => unknown, appData: any, revision: number}} Program
 * @typedef {{fn: Function, deps: unknown[] | undefined, revision: number}} Inputs
 * @typedef {{inputs?: Inputs, cleanup?: Function}} Effect
 *
 * @typedef {object} Instance A mounted component.
 * @property {string} path Its identity.
 * @property {string} order The element keys above it, by which its state slots are sorted.
 * @property {number} id
 * @property {number} pass The last render that reached it.
 * @property {number} twins How many later siblings had its identity in that render.
 * @property {number} effectCount How many effects that render asked for.
 * @property {unknown} output
 * @property {Map<string, State>} states
 * @property {Effect[]} effects
 * @property {Record<string, any[]>} cells Every other hook's memory, by kind and then by position.
 *
 * @typedef {object} State A `useState`.
 * @property {string} key Empty for a hook without one.
 * @property {string} name Its identity within its instance.
 * @property {string} slot Its name in the snapshot.
 * @property {Instance} instance
 * @property {number} pass The last render that called it.
 * @property {number} sequence When that render called it.
 * @property {boolean} isMounted
 * @property {unknown} initial
 * @property {unknown} value
 * @property {(next: unknown) => void} set
 *
 * @typedef {object} Session What the parts share.
 * @property {Program} program
 * @property {{program: Program, values: Map<State, unknown>} | null} lastGood What to go back to if a new one fails.
 * @property {{theme: string, breakpoints: string[], isMobile: boolean}} environment
 * @property {boolean} isDirty Whether a render is due.
 * @property {boolean} isUserEvent Whether a handler of one is running.
 * @property {number} pass Counts the renders.
 * @property {number} sequence Counts the render's calls of `useState`.
 * @property {[Effect, Inputs][]} dueEffects
 * @property {Instance | null} rendering
 * @property {Record<string, number>} calls How many hooks of each kind that component has called.
 */

/* global createActions, createClock, createComponents, createHooks, createMessengers, createReport, createResolver,
  createSlots */
/* exported createKernel */

/**
 * @param {{frozen: boolean, gated: boolean}} defences Only a test of the sandbox itself passes false.
 * @param {(value: object) => boolean} [isPlain] Says quickly that a value is strict JSON, but for its strings. It may
 *   say no when it is.
 */
function createKernel(defences, isPlain) {
  "use strict";

  /**
   * @template T
   * @param {T} value A tree of objects.
   * @returns {T}
   */
  function deepFreeze(value) {
    if (defences.frozen && Object(value) === value) Object.values(Object.freeze(Object(value))).forEach(deepFreeze);
    return value;
  }

  /**
   * @template {object} T
   * @param {T} members
   * @returns {T}
   */
  const facade = (members) => deepFreeze(Object.setPrototypeOf(members, null));

  const ELEMENT = Symbol("element");
  const Fragment = Symbol("Fragment");

  /** @type {(type: any, props?: any, ...children: any[]) => DilElement} */
  const jsx = (type, props, ...children) => ({ $$dil: ELEMENT, type, props, children });

  const noConstants = {};

  /** @type {Session} */
  const session = {
    program: { root: null, constants: () => noConstants, appData: deepFreeze({}), revision: 0 },
    lastGood: null,
    environment: { theme: "light", breakpoints: [], isMobile: false },
    isDirty: false,
    isUserEvent: false,
    pass: 0,
    sequence: 0,
    dueEffects: [],
    rendering: null,
    calls: {},
  };
  let revisions = 0;

  const report = createReport(isPlain);
  const clock = createClock();
  const slots = createSlots(session, report);
  const { enter, beginRender, commit, abort, rollBack } = createComponents(session, report, slots, clock);
  const hooks = createHooks(session, report, slots, clock);
  const actions = createActions(session, report, defences);
  const { MESSENGER, useDILMessenger, deliver } = createMessengers(report, hooks, actions);

  const DIL = facade({
    /** @param {any} root */
    render(root) {
      const isBody = typeof root?.type === "function" && /^body:\d+$/.test(root.props?.key);
      session.program.root = isBody ? { ...root, props: { ...root.props, key: undefined } } : (root ?? null);
      session.isDirty = true;
      return root;
    },
    ...hooks.hooks,
    useDILMessenger,
    useHtmlViewMessenger: useDILMessenger,
  });
  const __dil = facade({ jsx, Fragment });
  const GenUI = facade(actions.methods);

  return {
    ELEMENT,
    MESSENGER,
    Fragment,
    installClock: clock.install,
    beginRender,
    root: () => session.program.root,
    constants: () => session.program.constants,
    enter,
    resolve: createResolver(session),
    commit,
    abort,
    note: report.note,

    /**
     * Tries a program, which stands once a render of it is committed. What is left out stays as it was.
     * @param {Function | undefined} body A function of `DIL`, `__dil`, `GenUI`, the reporting guard and `watch`.
     *   It takes that guard for `__dilSafe`, or asks `watch` for one.
     * @param {(() => unknown) | undefined} constants Gives their JSON, parsed once.
     * @param {unknown} appData Freshly parsed JSON.
     * @returns {boolean} Whether it could be evaluated.
     */
    load(body, constants, appData) {
      session.lastGood = { program: session.program, values: new Map() };
      session.program = { ...session.program };
      try {
        if (constants !== undefined) session.program.constants = constants;
        if (appData !== undefined) session.program.appData = deepFreeze(appData);
        if (body !== undefined) {
          session.program.root = undefined;
          session.program.revision = ++revisions;
          body(DIL, __dil, GenUI, report.reportingGuard, report.watch);
          if (session.program.root === undefined) throw new Error("the program did not call DIL.render");
        }
        return (session.isDirty = true);
      } catch (error) {
        report.note("program", error);
        rollBack();
        return (session.isDirty = false);
      }
    },

    /** @type {(handler: Function, args: string, byUser: boolean) => void} */
    trigger: (handler, args, byUser) => actions.run(handler, JSON.parse(args), byUser),

    /** @param {string} json An object with any of `now`, `environment`, `state`, `answer` and `message`. */
    receive(json) {
      const input = JSON.parse(json);
      if ("now" in input) clock.pin(input.now);
      if (input.environment) {
        session.environment = input.environment;
        session.isDirty ||= session.program.revision > 0;
      }
      if (input.state) slots.replace(input.state);
      if (input.answer) actions.answer(input.answer.call, input.answer.value);
      if (input.message) deliver(input.message);
    },

    /** @type {(time: number) => boolean} See the clock's. */
    advance(time) {
      const isDue = clock.advance(time);
      session.isDirty ||= isDue;
      return isDue;
    },

    /** What has happened since the last report, as JSON, or the empty string. */
    report() {
      const fields = slots.drain() + report.drain() + clock.drain();
      return fields && `{${fields.slice(1)}}`;
    },
  };
}

// The hooks.
//
// A hook is found by its key, or else by its position among those of its own kind. So a statement that is inserted
// in a later program disturbs no hook of another kind.

/* exported createHooks */

/**
 * @param {Session} session
 * @param {ReturnType<typeof createReport>} report
 * @param {ReturnType<typeof createSlots>} slots
 * @param {ReturnType<typeof createClock>} clock
 */
function createHooks(session, report, slots, clock) {
  "use strict";

  const { sourceOf } = report;

  /** @param {string} hook */
  function current(hook) {
    if (session.rendering === null) throw new Error(`DIL.${hook} can only be called while a component renders`);
    return session.rendering;
  }

  /** @param {string} kind */
  const nextPosition = (kind) => (session.calls[kind] = (session.calls[kind] ?? -1) + 1);

  /**
   * @template T
   * @param {string} hook
   * @param {(id: string) => T} create
   * @returns {T}
   */
  function useCell(hook, create) {
    const instance = current(hook);
    const position = nextPosition(hook);
    return ((instance.cells[hook] ??= [])[position] ??= create(`${instance.id}-${position}`));
  }

  /**
   * The inputs of a memo or an effect, if they differ from the last. Across programs, so does another function.
   * @param {Inputs | undefined} last
   * @param {Function} fn
   * @param {unknown} deps
   * @returns {Inputs | null}
   */
  function changedInputs(last, fn, deps) {
    if (typeof fn !== "function") throw new TypeError("the hook needs a function");
    const inputs = { fn, deps: Array.isArray(deps) ? [...deps] : undefined, revision: session.program.revision };
    const [before, after] = [last?.deps, inputs.deps];
    if (!last || !before || !after || before.length !== after.length) return inputs;
    if (after.some((dep, index) => !Object.is(dep, before[index]))) return inputs;
    return last.revision === session.program.revision || sourceOf(last.fn) === sourceOf(fn) ? null : inputs;
  }

  /** @type {(hook: string, fn: Function, deps: unknown, compute: Function) => unknown} */
  function memoise(hook, fn, deps, compute) {
    const cell = useCell(hook, () => /** @type {{inputs?: Inputs, value?: unknown}} */ ({}));
    const inputs = changedInputs(cell.inputs, fn, deps);
    if (inputs !== null) {
      cell.value = compute();
      cell.inputs = inputs;
    }
    return cell.value;
  }

  /** @type {(initial?: unknown, options?: {key?: unknown}) => unknown[]} */
  function useState(initial, options) {
    const instance = current("useState");
    const given = options?.key;
    if (given !== undefined && (typeof given !== "string" || given === "" || !given.isWellFormed())) {
      throw new TypeError("a state key must be a string that is not empty");
    }
    const key = given ?? "";
    let name = key;
    let state = instance.states.get(name);
    if (key === "" || state?.pass === session.pass) state = instance.states.get((name = `${key}\0${nextPosition(`=${key}`)}`));
    state ??= slots.mount(instance, key, name, typeof initial === "function" ? initial() : initial);
    state.pass = session.pass;
    state.sequence = session.sequence++;
    return [state.value, state.set];
  }

  /** @type {(fn: Function, deps?: unknown) => void} */
  function useEffect(fn, deps) {
    const instance = current("useEffect");
    const effect = (instance.effects[instance.effectCount++] ??= {});
    const inputs = changedInputs(effect.inputs, fn, deps);
    if (inputs !== null) session.dueEffects.push([effect, inputs]);
  }

  /** @type {(enabled?: unknown, ms?: number) => number} */
  function useNow(enabled = true, ms = 1000) {
    current("useNow");
    if (typeof enabled !== "boolean") throw new TypeError("useNow takes a boolean first");
    if (!Number.isFinite(ms) || ms < 50) throw new TypeError("useNow takes an interval of 50 ms or more");
    if (enabled) clock.want(ms);
    return Date.now();
  }

  /** @param {{text?: unknown, playbackSpeed?: number}} [options] */
  function useSpeechSynthesizer(options) {
    const { text, playbackSpeed = 1 } = options ?? {};
    const speech = useCell("useSpeechSynthesizer", () => ({
      available: false,
      status: "idle",
      error: null,
      play() {},
      stop() {},
    }));
    if (typeof text !== "string" || text.length > 32768)
      throw new TypeError("text must be a string of at most 32,768 characters");
    if (!(playbackSpeed >= 0.25 && playbackSpeed <= 4)) throw new TypeError("playbackSpeed must be from 0.25 to 4");
    return { ...speech };
  }

  function useDictation() {
    const dictation = useCell("useDictation", () => {
      /** @type {(status: string, error: string | null) => void} */
      const become = (status, error) => {
        session.isDirty ||= cell.status !== status;
        Object.assign(cell, { status, error });
      };
      const start = () => void (session.isUserEvent && become("error", "Dictation is not available."));
      const cell = {
        status: "idle",
        transcript: "",
        error: null,
        start,
        stop() {},
        cancel: () => become("idle", null),
      };
      return cell;
    });
    return { ...dictation };
  }

  /** @type {(value: unknown, select?: Function) => unknown} */
  const selected = (value, select) => (typeof select === "function" ? select(value) : value);

  const hooks = {
    useState,
    useEffect,
    useMemo: (/** @type {Function} */ fn, /** @type {unknown} */ deps) => memoise("useMemo", fn, deps, fn),
    useCallback: (/** @type {Function} */ fn, /** @type {unknown} */ deps) =>
      memoise("useCallback", fn, deps, () => fn),
    useRef: (/** @type {unknown} */ initial) => useCell("useRef", () => ({ current: initial })),
    useId: () => useCell("useId", (id) => `dil-${id}`),
    useConstants: (/** @type {Function=} */ select) => selected(session.program.constants(), select),
    useAppData: (/** @type {Function=} */ select) => selected(session.program.appData, select),
    useNow,
    useTheme: () => ({
      theme: session.environment.theme,
      isDark: session.environment.theme === "dark",
      isLight: session.environment.theme !== "dark",
    }),
    useBreakpoint: (/** @type {string} */ name) => session.environment.breakpoints.includes(name),
    useIsMobile: () => session.environment.isMobile,
    useSpeechSynthesizer,
    useDictation,
  };
  return { hooks, useCell };
}

// `DIL.*`. React's own hooks would refuse a render that calls more of them than the last, which streaming needs.
import { jsx } from "./elements.js";
import { Session } from "./session.js";
import { CHANNEL } from "./values.js";

/** @import { Cell } from "./state.js" */
/**
 * What one hook keeps between renders. A render replaces it and never changes it, since it may be abandoned.
 * @typedef {{kind: string, value: any, deps?: unknown[]}} Hook
 */
/** @typedef {{cleanup?: unknown}} Effect */

const BREAKPOINTS = new Map(Object.entries({ xs: 380, sm: 576, md: 768, lg: 1024, xl: 1280, "2xl": 1536 }));

/** @type {Instance | null} */
let rendering = null;

/** One mounted component. Its hooks are found by state key, or else by position among those that have none. */
export class Instance {
  /** @type {Map<string | number, Hook>} */
  hooks = new Map();
  /** @type {Map<string | number, Hook>} */
  #next = new Map();
  #position = 0;
  #program = 0;

  /**
   * @param {Session} session
   * @param {() => void} rerender
   */
  constructor(session, rerender) {
    this.session = session;
    this.rerender = rerender;
    this.number = ++session.instances;
  }

  /**
   * @param {Function} component
   * @param {object} props
   */
  render(component, props) {
    this.#next = new Map();
    this.#position = 0;
    this.session.rendered.push(this);
    rendering = this;
    try {
      return component(props);
    } finally {
      rendering = null;
    }
  }

  /**
   * Takes the next hook.
   * @param {string} kind
   * @param {(last: Hook | undefined, place: string | number) => Omit<Hook, "kind">} update
   * @param {string} [key]
   */
  use(kind, update, key) {
    let place = key ?? this.#position++;
    for (let nth = 2; this.#next.has(place); nth++) place = `${key}\0${nth}`;
    let last = this.hooks.get(place);
    if (last && last.kind !== kind) {
      if (this.#program === this.session.programs) throw new Error(`${kind} is called where ${last.kind} was`);
      last = undefined;
    }
    const hook = { ...update(last, place), kind };
    this.#next.set(place, hook);
    return hook.value;
  }

  commit() {
    for (const [place, hook] of this.hooks) {
      if (this.#next.get(place)?.value !== hook.value) this.#release(hook);
    }
    this.hooks = this.#next;
    this.#program = this.session.programs;
    this.session.mounted.add(this);
  }

  unmount() {
    this.hooks.forEach((hook) => this.#release(hook));
    this.session.mounted.delete(this);
  }

  /** @param {Hook} hook */
  #release({ kind, value }) {
    if (kind === "useState") this.session.store.release(value);
    if (kind === "useEffect") this.session.cleanups.push(value);
  }
}

function instance() {
  if (!rendering) throw new Error("a hook is called outside a component");
  return rendering;
}

/**
 * @param {Hook | undefined} last
 * @param {unknown[] | undefined} deps
 */
function isCurrent(last, deps) {
  return !!last?.deps && last.deps.length === deps?.length && last.deps.every((each, at) => Object.is(each, deps[at]));
}

/**
 * @param {string} kind
 * @param {(place: string | number) => unknown} create
 */
function useOnce(kind, create) {
  return instance().use(kind, (last, place) => last ?? { value: create(place) });
}

/**
 * @param {unknown} initial
 * @param {{key?: unknown}} [options]
 */
function useState(initial, options) {
  const owner = instance();
  const key = options?.key;
  if (key !== undefined && (typeof key !== "string" || key === "")) throw new TypeError("a key must be a string");
  /** @type {Cell} */
  const cell = owner.use("useState", (last) => last ?? { value: owner.session.store.claim(owner, key, initial) }, key);
  return [cell.value, cell.set];
}

/**
 * @param {() => unknown} run
 * @param {unknown[]} [deps]
 */
function useEffect(run, deps) {
  const owner = instance();
  owner.use("useEffect", (last) => {
    const effect = last?.value ?? {};
    if (!isCurrent(last, deps)) owner.session.effects.push({ effect, run });
    return { value: effect, deps };
  });
}

/**
 * @param {() => unknown} compute
 * @param {unknown[]} [deps]
 */
function useMemo(compute, deps) {
  return instance().use("useMemo", (last) => (last && isCurrent(last, deps) ? last : { value: compute(), deps }));
}

function useNow(enabled = true, interval = 1000) {
  if (typeof enabled !== "boolean") throw new TypeError("enabled must be a boolean");
  if (!Number.isFinite(interval) || interval < 50) throw new TypeError("the interval must be at least 50");
  const owner = instance();
  const deps = [enabled, interval];
  const timer = { interval, due: enabled ? Date.now() + interval : Infinity };
  owner.use("useNow", (last) => (last && isCurrent(last, deps) ? last : { value: timer, deps }));
  return Date.now();
}

/** No view ever attaches, so no command is answered and no event arrives. */
function useDILMessenger() {
  const { number } = instance();
  return useOnce("useDILMessenger", (place) => ({
    [CHANNEL]: `dil-${number}-${place}`,
    commands: new Proxy({}, { get: () => () => new Promise(() => {}) }),
    emit() {},
    on: () => () => {},
  }));
}

/**
 * @param {any} data
 * @param {(data: any) => unknown} [select]
 */
const selected = (data, select) => (select ? select(data) : data);
const nothing = () => {};

export const DIL = Object.freeze({
  __proto__: null,
  render: (/** @type {unknown} */ root) => Session.current.setRoot(typeof root === "function" ? jsx(root, null) : root),
  useState,
  useEffect,
  useMemo,
  useCallback: (/** @type {Function} */ callback, /** @type {unknown[]} */ deps) => useMemo(() => callback, deps),
  useRef: (/** @type {unknown} */ current) => useOnce("useRef", () => ({ current })),
  useId: () => useOnce("useId", (place) => `dil-${instance().number}-${place}`),
  useConstants: (/** @type {(data: any) => unknown} */ select) => selected(Session.current.constants, select),
  useAppData: (/** @type {(data: any) => unknown} */ select) => selected(Session.current.appData, select),
  useNow,
  useTheme() {
    const { dark } = Session.current.environment;
    return { theme: dark ? "dark" : "light", isDark: dark, isLight: !dark };
  },
  useBreakpoint: (/** @type {string} */ name) => Session.current.environment.width >= (BREAKPOINTS.get(name) ?? Infinity),
  useIsMobile: () => false,
  useDILMessenger,
  useHtmlViewMessenger: useDILMessenger,
  useSpeechSynthesizer: () =>
    useOnce("useSpeechSynthesizer", () => ({ available: false, status: "idle", error: null, play: nothing, stop: nothing })),
  useDictation: () =>
    useOnce("useDictation", () => ({ status: "idle", transcript: "", error: null, start: nothing, stop: nothing, cancel: nothing })),
});

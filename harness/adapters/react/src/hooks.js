// `DIL.*`. React's own hooks would refuse a render that calls more of them than the last, which streaming needs.
import { isElement, jsx, toChild } from "./elements.js";
import { Session } from "./session.js";
import { CHANNEL } from "./values.js";

/** @import { Cell } from "./state.js" */
/**
 * What one hook keeps between renders. A render replaces it and never changes it, since it may be abandoned.
 * @typedef {{kind: string, value: any, deps?: unknown[], work?: Function}} Hook
 */
/** @typedef {{cleanup?: unknown}} Effect */

const BREAKPOINTS = new Map(Object.entries({ xs: 380, sm: 576, md: 768, lg: 1024, xl: 1280, "2xl": 1536 }));

/** @type {Instance | null} */
let rendering = null;
/**
 * By the props of the element that each was last rendered for.
 * @type {WeakMap<object, Instance>}
 */
const instances = new WeakMap();

/** One mounted component. Its hooks are found by state key, or else by position among those of their kind. */
export class Instance {
  /** @type {Map<string, Hook>} */
  hooks = new Map();
  /** @type {Map<string, Hook>} */
  #next = new Map();
  /** @type {Record<string, number>} */
  #counts = {};
  #program = 0;
  /** @type {unknown} */
  output;
  /** @type {unknown} */
  #nextOutput;

  /**
   * @param {Session} session
   * @param {() => void} rerender
   */
  constructor(session, rerender) {
    this.session = session;
    this.rerender = rerender;
    this.number = ++session.instances;
  }

  /** @param {{render: Function, own: object}} props */
  render(props) {
    this.#next = new Map();
    this.#counts = {};
    this.session.rendered.push(this);
    rendering = this;
    try {
      instances.set(props, this);
      return (this.#nextOutput = toChild(props.render(props.own)));
    } finally {
      rendering = null;
    }
  }

  /**
   * Takes the next hook.
   * @param {string} kind
   * @param {(last: Hook | undefined, place: string) => Hook} update
   * @param {string} [key]
   */
  use(kind, update, key) {
    const name = key === undefined ? kind : `${kind} ${key}`;
    const place = `${(this.#counts[name] = (this.#counts[name] ?? 0) + 1)}-${name}`;
    const hook = update(this.hooks.get(place), place);
    this.#next.set(place, hook);
    return hook.value;
  }

  /**
   * Whether a memo or an effect need not run again.
   * @param {Hook | undefined} last
   * @param {unknown[] | undefined} deps
   * @param {Function} [work]
   */
  isCurrent(last, deps, work) {
    if (!last?.deps || last.deps.length !== deps?.length) return false;
    const isEdited = this.#program !== this.session.programs && String(work) !== String(last.work);
    return !isEdited && last.deps.every((each, at) => Object.is(each, deps[at]));
  }

  commit() {
    for (const [place, hook] of this.hooks) {
      if (this.#next.get(place)?.value !== hook.value) this.#release(hook, false);
    }
    this.output = this.#nextOutput;
    this.hooks = this.#next;
    this.#program = this.session.programs;
    this.session.mounted.add(this);
  }

  unmount() {
    this.hooks.forEach((hook) => this.#release(hook, true));
    this.session.mounted.delete(this);
  }

  /**
   * @param {Hook} hook
   * @param {boolean} isUnmounted
   */
  #release({ kind, value }, isUnmounted) {
    if (kind === "useState") this.session.store.release(value, isUnmounted);
    if (kind === "useEffect") this.session.cleanups.push(value);
  }
}

/**
 * The state cells under an element, in tree order but with keyed siblings sorted.
 * @param {unknown} node
 * @param {string} keys Those of the elements above it.
 * @param {[Cell, string | undefined][]} found Each with its home.
 */
export function cellsUnder(node, keys = "", found = []) {
  if (Array.isArray(node)) {
    const keyOf = (/** @type {unknown} */ child) => (isElement(child) && child.key) || "";
    const keyed = node.filter(keyOf).sort((one, other) => (keyOf(one) < keyOf(other) ? 1 : -1));
    for (const child of node) cellsUnder(keyOf(child) ? keyed.pop() : child, keys, found);
  } else if (isElement(node)) {
    const path = node.key === null ? keys : `${keys}/${node.key}`;
    const owner = instances.get(node.props);
    owner?.hooks.forEach(({ kind, value }, place) => {
      if (kind === "useState") found.push([value, path ? `${path}/${place}` : undefined]);
    });
    cellsUnder(owner ? owner.output : node.props.children, path, found);
  }
  return found;
}

function instance() {
  if (!rendering) throw new Error("a hook is called outside a component");
  return rendering;
}

/**
 * @param {string} kind
 * @param {(place: string) => unknown} create
 */
function useOnce(kind, create) {
  return instance().use(kind, (last, place) => last ?? { kind, value: create(place) });
}

/**
 * @param {unknown} initial
 * @param {{key?: unknown}} [options]
 */
function useState(initial, options) {
  const owner = instance();
  const key = options?.key;
  if (key !== undefined && (typeof key !== "string" || key === "")) throw new TypeError("a key must be a string");
  const kind = "useState";
  /** @type {Cell} */
  const cell = owner.use(kind, (last) => last ?? { kind, value: owner.session.store.claim(owner, key, initial) }, key);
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
    if (!owner.isCurrent(last, deps, run)) owner.session.effects.push({ effect, run });
    return { kind: "useEffect", value: effect, deps, work: run };
  });
}

/**
 * @param {() => unknown} compute
 * @param {unknown[]} [deps]
 * @param {string} kind
 * @param {Function} work What the program wrote.
 */
function useKept(compute, deps, kind = "useMemo", work = compute) {
  const owner = instance();
  return owner.use(kind, (last) =>
    last && owner.isCurrent(last, deps, work) ? last : { kind, value: compute(), deps, work },
  );
}

function useNow(enabled = true, interval = 1000) {
  if (typeof enabled !== "boolean") throw new TypeError("enabled must be a boolean");
  if (!Number.isFinite(interval) || interval < 50) throw new TypeError("the interval must be at least 50");
  const owner = instance();
  const deps = [enabled, interval];
  const timer = { interval, due: enabled ? Date.now() + interval : Infinity };
  owner.use("useNow", (last) => (last && owner.isCurrent(last, deps) ? last : { kind: "useNow", value: timer, deps }));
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

/** With no microphone, starting fails. */
function useDictation() {
  const owner = instance();
  return useOnce("useDictation", () => {
    /** @type {{status: string, transcript: string, error: string | null}} */
    const dictation = { status: "idle", transcript: "", error: null };
    const start = () => {
      if (!owner.session.mayAct) return;
      Object.assign(dictation, { status: "error", error: "there is no dictation" });
      owner.session.dirty.add(owner);
    };
    return Object.assign(dictation, { start, stop: nothing, cancel: nothing });
  });
}

export const DIL = Object.freeze({
  __proto__: null,
  render: (/** @type {unknown} */ root) => Session.current.setRoot(typeof root === "function" ? jsx(root, null) : root),
  useState,
  useEffect,
  useMemo: (/** @type {() => unknown} */ compute, /** @type {unknown[]} */ deps) => useKept(compute, deps),
  useCallback: (/** @type {Function} */ callback, /** @type {unknown[]} */ deps) =>
    useKept(() => callback, deps, "useCallback", callback),
  useRef: (/** @type {unknown} */ current) => useOnce("useRef", () => ({ current })),
  useId: () => useOnce("useId", (place) => `dil-${instance().number}-${place}`),
  useConstants: (/** @type {(data: any) => unknown} */ select) => selected(Session.current.constants, select),
  useAppData: (/** @type {(data: any) => unknown} */ select) => selected(Session.current.appData, select),
  useNow,
  useTheme() {
    const { dark } = Session.current.environment;
    return { theme: dark ? "dark" : "light", isDark: dark, isLight: !dark };
  },
  useBreakpoint: (/** @type {string} */ name) =>
    Session.current.environment.width >= (BREAKPOINTS.get(name) ?? Infinity),
  useIsMobile: () => false,
  useDILMessenger,
  useHtmlViewMessenger: useDILMessenger,
  useSpeechSynthesizer: () =>
    useOnce("useSpeechSynthesizer", () => ({
      available: false,
      status: "idle",
      error: null,
      play: nothing,
      stop: nothing,
    })),
  useDictation,
});

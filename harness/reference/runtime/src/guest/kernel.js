// The part of the runtime that must live inside the engine: elements, hooks, state slots and actions.
//
// It is plain ECMAScript and does no I/O. An embedding drives it:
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
 * @typedef {{root: unknown, constants: any, appData: any, revision: number, statics: string[]}} Program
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
 */

/**
 * @param {{frozen: boolean, gated: boolean}} defences Only a test of the sandbox itself passes false.
 */
// eslint-disable-next-line no-unused-vars -- the embedding appends the call
function createKernel(defences) {
  "use strict";

  const MOST_ERRORS = 100;
  const MOST_ACTIONS = 100;
  const MOST_MESSAGES = 1000;
  const MOST_TICKS = 1000;
  const DEEPEST_JSON = 100;

  // ---- What goes back to the host

  /** @type {Set<string>} */ const errors = new Set();
  /** @type {string[]} */ const actions = [];
  /** @type {string[]} */ const messages = [];
  /** @type {Set<string>} */ const changedSlots = new Set();

  /** @param {string} text */
  const quote = (text) => JSON.stringify(text.toWellFormed());

  /**
   * @param {string} kind
   * @param {any} error Anything that the guest threw, so reading it may throw again.
   * @param {unknown} [evaluate] The guarded function that threw it.
   */
  function note(kind, error, evaluate) {
    if (errors.size >= MOST_ERRORS) return;
    let name = "Error";
    let message = "a value that cannot be shown was thrown";
    try {
      const isObject = typeof error === "object" && error !== null;
      message = String(isObject && "message" in error ? error.message : error).slice(0, 1000);
      if (isObject && error.name) name = String(error.name).slice(0, 100);
    } catch {
      // The defaults stand.
    }
    const expression = typeof evaluate === "function" ? `,"expression":${quote(expressionOf(evaluate))}` : "";
    errors.add(`{"kind":"${kind}","name":${quote(name)},"message":${quote(message)}${expression}}`);
  }

  /** @param {Function} fn */
  const sourceOf = (fn) => Function.prototype.toString.call(fn);

  /** @param {Function} evaluate */
  function expressionOf(evaluate) {
    const source = sourceOf(evaluate);
    const start = (source.startsWith("()=>(") ? source.slice(5, -1) : source).slice(0, 600);
    return start.replace(/__dilStatic\[(\d+)\]/g, (_, index) => program.statics[index]?.slice(0, 300)).slice(0, 300);
  }

  /**
   * The JSON of a value that would come back from it unchanged. Reads each part once, and runs no getter.
   * @param {any} value
   * @returns {string}
   */
  function strictJson(value, depth = 0) {
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return String(value);
    if (typeof value === "string" && value.isWellFormed()) return JSON.stringify(value);
    if (typeof value !== "object" || depth >= DEEPEST_JSON) throw new TypeError("the value is not strict JSON");
    const isArray = Array.isArray(value);
    const names = Reflect.ownKeys(value);
    const prototype = Object.getPrototypeOf(value);
    const isPlain = isArray
      ? prototype === Array.prototype && names.pop() === "length" && names.length === value.length
      : prototype === Object.prototype || prototype === null;
    if (!isPlain) throw new TypeError("the value is not strict JSON");
    const parts = [];
    for (let index = 0; index < names.length; index++) {
      const property = Object.getOwnPropertyDescriptor(value, isArray ? index : names[index]);
      const json = strictJson(property?.enumerable ? property.value : undefined, depth + 1);
      parts.push(isArray ? json : `${strictJson(names[index])}:${json}`);
    }
    return isArray ? `[${parts.join()}]` : `{${parts.join()}}`;
  }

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

  // ---- Elements

  const ELEMENT = Symbol("element");
  const MESSENGER = Symbol("messenger");
  const STATIC = Symbol("static");
  const Fragment = Symbol("Fragment");

  /** @type {(type: any, props?: any, ...children: any[]) => DilElement} */
  const jsx = (type, props, ...children) => ({ $$dil: ELEMENT, type, props, children });

  /** @type {(evaluate: () => unknown, failureValue: unknown) => unknown} */
  const reportingGuard = (evaluate, failureValue) => {
    try {
      return evaluate();
    } catch (error) {
      note("swallowed", error, evaluate);
      return failureValue;
    }
  };

  /**
   * What stands in for a program's own `__dilSafe`, which is left alone unless it is production's.
   * @param {Function} guard
   */
  function watch(guard) {
    const production = "function__dilSafe(evaluate,failureValue){try{returnevaluate()}catch{returnfailureValue}}";
    return sourceOf(guard).replace(/[\s;]/g, "") === production ? reportingGuard : guard;
  }

  /**
   * Gives the maker of the objects that stand for the static elements which an embedding cut out of the code. They
   * are the same objects for as long as the constants are.
   * @param {string[]} texts
   */
  function staticsMaker(texts) {
    let made = { constants: /** @type {unknown} */ (null), standIns: /** @type {object[]} */ ([]) };
    return (/** @type {unknown} */ constants) => {
      if (constants !== made.constants) {
        made = { constants, standIns: texts.map((text) => ({ $$dil: STATIC, text, constants })) };
      }
      return made.standIns;
    };
  }

  // ---- The program and its surroundings

  /** @type {Program} */
  let program = { root: null, constants: {}, appData: deepFreeze({}), revision: 0, statics: [] };
  /** @type {{program: Program, values: Map<State, unknown>} | null} What to go back to if a new program fails. */
  let lastGood = null;
  let revisions = 0;
  let isDirty = false;
  let environment = { theme: "light", breakpoints: /** @type {string[]} */ ([]), isMobile: false };

  /** @type {number | null} */ let pinnedTime = null;
  let interval = 0;
  let wantedInterval = 0;
  let reportedInterval = 0;
  let nextTick = 0;

  /** Makes `Date` follow the host's clock. While that is pinned, `Math.random` repeats too. */
  function installClock() {
    const Base = Date;
    const realRandom = Math.random;
    const now = () => pinnedTime ?? Base.now();
    /** @param {unknown[]} parts */
    function Pinned(...parts) {
      if (!new.target) return new Base(now()).toString();
      return Reflect.construct(Base, parts.length > 0 ? parts : [now()], new.target);
    }
    Object.defineProperties(Pinned, { ...Object.getOwnPropertyDescriptors(Base), now: { value: now } });
    Base.prototype.constructor = Pinned;
    Reflect.set(globalThis, "Date", Pinned);

    let seed = 1;
    Math.random = () => {
      if (pinnedTime === null) return realRandom();
      seed = (seed + 0x9e3779b9) | 0;
      const mixed = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
      const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
      return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
    };
  }

  // ---- State slots
  //
  // The hooks that share a key hold its slots in the order of the element keys above them, and then of the
  // document. That order is restored after every mount and unmount, so a reload gives each hook its own value.

  /** @type {Map<string, string>} JSON by slot, including slots that no hook has claimed yet. */
  let saved = new Map();
  /** @type {Map<string, State>} */ const slots = new Map();
  /** @type {Map<string, State[]>} */ const statesByKey = new Map();
  /** @type {Map<string, unknown>} The values of keyed components that are not mounted now. */
  const parked = new Map();
  /** @type {State[]} */ let newStates = [];
  let sequence = 0;

  /** @param {State} state */
  const parkingPlace = (state) => `${state.instance.path} ${state.name}`;

  /** @type {(left: State, right: State) => number} */
  function bySlotOrder(left, right) {
    if (left.instance.order === right.instance.order) return left.sequence - right.sequence;
    return left.instance.order < right.instance.order ? -1 : 1;
  }

  /** @type {(state: State, rank: number) => void} */
  function claimSlot(state, rank) {
    do {
      if (state.key === "") state.slot = String(rank);
      else state.slot = rank === 0 ? state.key : `${state.key}:${rank + 1}`;
      rank++;
    } while (slots.has(state.slot));
    slots.set(state.slot, state);
  }

  /** @param {State} state */
  function restore(state) {
    const json = saved.get(state.slot);
    if (parked.size > 0 && parked.has(parkingPlace(state))) state.value = parked.get(parkingPlace(state));
    else state.value = json === undefined ? state.initial : JSON.parse(json);
  }

  /** @type {(instance: Instance, key: string, name: string, initial: unknown) => State} */
  function mountState(instance, key, name, initial) {
    /** @param {unknown} next */
    const set = (next) => {
      if (!state.isMounted) return;
      const value = typeof next === "function" ? next(state.value) : next;
      if (Object.is(value, state.value)) return;
      if (lastGood && !lastGood.values.has(state)) lastGood.values.set(state, state.value);
      state.value = value;
      changedSlots.add(state.slot);
      isDirty = true;
    };
    /** @type {State} */
    const state = { key, name, slot: "", instance, pass, sequence, isMounted: true, initial, value: initial, set };
    const group = statesByKey.get(key) ?? [];
    statesByKey.set(key, group);
    claimSlot(state, group.push(state) - 1);
    restore(state);
    instance.states.set(name, state);
    newStates.push(state);
    return state;
  }

  /**
   * New hooks took their slots in document order. Gives them the saved values that the sorted order assigns.
   * @param {State[]} arrivals
   * @returns {boolean} Whether any was rendered with another's value.
   */
  function sortArrivals(arrivals) {
    const names = arrivals.map((state) => state.slot);
    let wasWrong = false;
    arrivals.sort(bySlotOrder).forEach((state, rank) => {
      const differs = saved.get(state.slot) !== saved.get(names[rank]);
      state.slot = names[rank];
      slots.set(state.slot, state);
      if (differs) restore(state);
      wasWrong ||= differs;
    });
    return wasWrong;
  }

  /** @param {string} key */
  function renumber(key) {
    const before = statesByKey.get(key) ?? [];
    const after = before.filter((state) => state.isMounted).sort(bySlotOrder);
    const oldSlots = before.map((state) => state.slot);
    oldSlots.forEach((slot) => slots.delete(slot));
    after.forEach(claimSlot);
    statesByKey.set(key, after);
    before.forEach((state, index) => {
      if (state.isMounted && state.slot === oldSlots[index]) return;
      saved.delete(oldSlots[index]);
      changedSlots.add(oldSlots[index]).add(state.slot);
    });
  }

  /** @param {Record<string, unknown>} snapshot */
  function replaceState(snapshot) {
    const old = saved;
    saved = new Map(Object.entries(snapshot).map(([slot, value]) => [slot, JSON.stringify(value)]));
    parked.clear();
    for (const [slot, state] of slots) {
      if (saved.has(slot) && saved.get(slot) === old.get(slot)) continue;
      restore(state);
      changedSlots.add(slot);
      isDirty = true;
    }
  }

  // ---- Components

  /** @type {Map<string, Instance>} */ const instances = new Map();
  /** @type {Map<string, number>} */ const componentNumbers = new Map();
  /** @type {Instance[]} */ let newInstances = [];
  /** @type {[Effect, Inputs][]} */ let dueEffects = [];
  /** @type {Instance | null} */ let rendering = null;
  /** @type {Record<string, number>} How many hooks of each kind the rendering component has called. */
  let calls = {};
  let pass = 0;
  let lastInstanceId = 0;

  /**
   * A component defined in the root is a new closure in each render, so it is known by its name, or else its text.
   * @param {Function} type
   * @param {boolean} isRoot
   */
  function componentNumber(type, isRoot) {
    const identity = String(type.name) || (isRoot ? "" : sourceOf(type));
    if (!componentNumbers.has(identity)) componentNumbers.set(identity, componentNumbers.size);
    return componentNumbers.get(identity);
  }

  /**
   * Renders a component. Its result is the `output` of the instance that is returned.
   * @param {Instance | null} parent The nearest component above it.
   * @param {number | string} place Where it stands in that one's output, by keys, positions and element types.
   * @param {unknown} key Its key, or that of the nearest element between it and `parent` that has one.
   * @param {DilElement | Function} element
   * @returns {Instance}
   */
  function enter(parent, place, key, element) {
    const { type, props: given, children } = typeof element === "function" ? jsx(element) : element;
    let path = `${parent?.path ?? ""}/${place}.${componentNumber(type, parent === null)}`;
    let instance = instances.get(path);
    if (instance?.pass === pass) instance = instances.get((path += `+${++instance.twins}`));
    if (instance === undefined) {
      const order = (parent?.order ?? "") + (key === undefined ? "" : `\0${key}`);
      const id = ++lastInstanceId;
      instance = {
        path,
        order,
        id,
        pass,
        twins: 0,
        effectCount: 0,
        output: null,
        states: new Map(),
        effects: [],
        cells: {},
      };
      instances.set(path, instance);
      newInstances.push(instance);
    }
    instance.pass = pass;
    instance.twins = instance.effectCount = 0;

    const props = { ...given };
    delete props.key;
    if (children.length > 0) props.children = children.length === 1 ? children[0] : children;
    rendering = instance;
    calls = {};
    try {
      instance.output = type(props);
    } finally {
      rendering = null;
    }
    return instance;
  }

  /** @type {(_: string, value: any) => unknown} */
  function sortKeys(_, value) {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)));
  }

  /** @type {(value: unknown, text: string) => boolean} */
  const occursIn = (value, text) =>
    value === text || (Object(value) === value && Object.values(Object(value)).some((each) => occursIn(each, text)));

  /**
   * Joins a host component to the data that the server resolved for it.
   * @param {string} name
   * @param {any} given
   * @returns {{props: object | null, fallback: unknown}} No props if it failed, and `fallback` is to be rendered.
   */
  function resolve(name, given) {
    const { __resolutionId: id, fallback, children, ...props } = { ...given };
    delete props.key;
    delete props.__state;
    const { componentResults, componentData, modelDataBindings } = program.appData?.opGenui ?? {};
    /** @type {(table: any, key: unknown) => any} */
    const look = (table, key) => (table && typeof key === "string" && Object.hasOwn(table, key) ? table[key] : null);

    let result = look(componentResults, id);
    if (result === null && (componentResults || componentData)) {
      const signature = JSON.stringify([name, props], sortKeys);
      const older = look(componentData, id) ?? look(componentData, signature);
      result = look(componentResults, signature) ?? (older && { status: "resolved", state: older });
    }
    if ((result?.componentName ?? name) !== name) result = null;
    if (result?.status === "failed") return { props: null, fallback };

    if (name === "AsyncImage" && !(typeof props.src === "string" && occursIn(modelDataBindings, props.src))) {
      delete props.src;
    }
    const state = result?.status === "resolved" ? result.state : undefined;
    return { props: { ...props, children, __resolutionId: id, __state: state }, fallback: null };
  }

  /** @type {(kind: string, fn: Function | undefined) => unknown} */
  function attempt(kind, fn) {
    try {
      return fn?.();
    } catch (error) {
      note(kind, error);
      return undefined;
    }
  }

  function beginRender() {
    if (!isDirty) return false;
    isDirty = false;
    pass++;
    sequence = wantedInterval = 0;
    newInstances = [];
    newStates = [];
    dueEffects = [];
    return true;
  }

  /** Accepts the render, and runs its effects. */
  function commit() {
    lastGood = null;
    if (wantedInterval !== interval) nextTick = Date.now() + (interval = wantedInterval);

    /** @type {Effect[]} */ const ended = [];
    /** @type {Map<string, State[]>} */ const arrivals = new Map();
    for (const state of newStates) {
      if (!arrivals.get(state.key)?.push(state)) arrivals.set(state.key, [state]);
    }
    let wasWrong = false;
    for (const group of arrivals.values()) wasWrong = (group.length > 1 && sortArrivals(group)) || wasWrong;
    for (const state of newStates) {
      changedSlots.add(state.slot);
      if (parked.size > 0) parked.delete(parkingPlace(state));
    }

    const keys = new Set(arrivals.keys());
    for (const instance of instances.values()) {
      const isGone = instance.pass !== pass;
      const kept = isGone ? 0 : instance.effectCount;
      if (instance.effects.length > kept) ended.push(...instance.effects.splice(kept));
      if (!isGone) continue;
      instances.delete(instance.path);
      for (const state of instance.states.values()) {
        state.isMounted = false;
        keys.add(state.key);
        if (instance.order !== "") parked.set(parkingPlace(state), state.value);
      }
    }
    keys.forEach(renumber);

    for (const effect of ended) attempt("effect", effect.cleanup);
    isDirty ||= wasWrong;
    for (const [effect, inputs] of wasWrong ? [] : dueEffects) {
      attempt("effect", effect.cleanup);
      effect.inputs = inputs;
      const result = attempt("effect", inputs.fn);
      effect.cleanup = typeof result === "function" ? result : undefined;
    }
  }

  /** Goes back to the last good program, its data and its state, if the current one has never rendered. */
  function rollBack() {
    if (lastGood === null) return;
    program = lastGood.program;
    for (const [state, value] of lastGood.values) state.value = value;
    lastGood = null;
  }

  /**
   * Discards the render.
   * @param {unknown} error
   * @param {string} kind
   */
  function abort(error, kind = "render") {
    note(kind, error);
    for (const state of newStates.reverse()) {
      state.isMounted = false;
      state.instance.states.delete(state.name);
      statesByKey.get(state.key)?.pop();
      slots.delete(state.slot);
      changedSlots.delete(state.slot);
    }
    for (const instance of newInstances) instances.delete(instance.path);
    rollBack();
    isDirty = false;
  }

  // ---- Hooks
  //
  // A hook is found by its key, or else by its position among those of its own kind. So a statement that is inserted
  // in a later program disturbs no hook of another kind.

  /** @param {string} hook */
  function current(hook) {
    if (rendering === null) throw new Error(`DIL.${hook} can only be called while a component renders`);
    return rendering;
  }

  /** @param {string} kind */
  const nextPosition = (kind) => (calls[kind] = (calls[kind] ?? -1) + 1);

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
    const inputs = { fn, deps: Array.isArray(deps) ? [...deps] : undefined, revision: program.revision };
    const [before, after] = [last?.deps, inputs.deps];
    if (!last || !before || !after || before.length !== after.length) return inputs;
    if (after.some((dep, index) => !Object.is(dep, before[index]))) return inputs;
    return last.revision === program.revision || sourceOf(last.fn) === sourceOf(fn) ? null : inputs;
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
    if (key === "" || state?.pass === pass) state = instance.states.get((name = `${key}\0${nextPosition(`=${key}`)}`));
    state ??= mountState(instance, key, name, typeof initial === "function" ? initial() : initial);
    state.pass = pass;
    state.sequence = sequence++;
    return [state.value, state.set];
  }

  /** @type {(fn: Function, deps?: unknown) => void} */
  function useEffect(fn, deps) {
    const instance = current("useEffect");
    const effect = (instance.effects[instance.effectCount++] ??= {});
    const inputs = changedInputs(effect.inputs, fn, deps);
    if (inputs !== null) dueEffects.push([effect, inputs]);
  }

  /** @type {(enabled?: unknown, ms?: number) => number} */
  function useNow(enabled = true, ms = 1000) {
    current("useNow");
    if (typeof enabled !== "boolean") throw new TypeError("useNow takes a boolean first");
    if (!Number.isFinite(ms) || ms < 50) throw new TypeError("useNow takes an interval of 50 ms or more");
    if (enabled) wantedInterval = Math.min(Math.round(ms), wantedInterval || 2 ** 31);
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
        isDirty ||= cell.status !== status;
        Object.assign(cell, { status, error });
      };
      const start = () => void (isUserEvent && become("error", "Dictation is not available."));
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

  // ---- Messengers, and calls that the host answers later

  /** @type {Map<number, {resolve: Function, reject: Function}>} */ const awaited = new Map();
  /** @type {Map<string, {commands: any, listeners: Map<string, Set<Function>>}>} */ const channels = new Map();
  let lastCall = 0;

  /** @param {(call: number) => void} send */
  function callHost(send) {
    const call = ++lastCall;
    send(call);
    return new Promise((resolve, reject) => void awaited.set(call, { resolve, reject }));
  }

  /** @type {(channel: string, kind: string, type: unknown, data: unknown, call?: number) => void} */
  function post(channel, kind, type, data, call) {
    if (messages.length >= MOST_MESSAGES) throw new RangeError(`more than ${MOST_MESSAGES} messages at once`);
    const fields = `"type":${quote(String(type))},"data":${strictJson(data ?? null)},"call":${call ?? null}`;
    messages.push(`{"channel":"${channel}","kind":"${kind}",${fields}}`);
  }

  /** @param {{commands?: unknown}} [options] */
  function useDILMessenger(options) {
    const { inbox, messenger } = useCell("useDILMessenger", (id) => {
      const channel = `messenger-${id}`;
      const inbox = { commands: /** @type {unknown} */ (null), listeners: new Map() };
      channels.set(channel, inbox);
      /** @type {(_: object, type: string | symbol) => unknown} */
      const get = (_, type) => {
        if (typeof type !== "string" || type === "then") return undefined;
        return (/** @type {unknown} */ data) => callHost((call) => post(channel, "command", type, data, call));
      };
      /** @type {(type: string, data: unknown) => void} */
      const emit = (type, data) => post(channel, "event", type, data);
      /** @type {(type: string, listener: Function) => () => void} */
      const on = (type, listener) => {
        const listeners = inbox.listeners.get(type) ?? new Set();
        inbox.listeners.set(type, listeners.add(listener));
        return () => void listeners.delete(listener);
      };
      return {
        inbox,
        messenger: Object.freeze({ $$dil: MESSENGER, channel, commands: new Proxy({}, { get }), emit, on }),
      };
    });
    inbox.commands = options?.commands;
    return messenger;
  }

  /** @param {{channel: string, kind: string, type: string, data: unknown, call?: number}} message From a view. */
  function deliver({ channel, kind, type, data, call = 0 }) {
    const inbox = channels.get(channel);
    if (kind === "reply" || kind === "failure") return answer(call, data, kind === "failure");
    if (kind === "event") {
      for (const listener of [...(inbox?.listeners.get(type) ?? [])]) run(listener, [data]);
    } else if (inbox) {
      const command = async () => {
        if (!Object.hasOwn(inbox.commands ?? {}, type)) throw new TypeError(`there is no command ${type}`);
        post(channel, "reply", type, await inbox.commands[type](data), call);
      };
      command().catch((error) => post(channel, "failure", type, String(error), call));
    }
  }

  /** @type {(call: number, value: unknown, isFailure?: boolean) => void} */
  function answer(call, value, isFailure) {
    if (isFailure) awaited.get(call)?.reject(new Error(String(value)));
    else awaited.get(call)?.resolve(value);
    awaited.delete(call);
  }

  // ---- Actions

  let isUserEvent = false;

  /** @type {(handler: Function, args: unknown[], byUser?: boolean) => void} */
  function run(handler, args, byUser = false) {
    isUserEvent = byUser;
    const result = attempt("handler", () => handler(...args));
    isUserEvent = false;
    if (Object(result) === result) (async () => await result)().catch((error) => note("handler", error));
  }

  /** @type {(type: string, payload: string, call?: number) => boolean} */
  function act(type, payload, call) {
    let refusal = "";
    if (defences.gated && !isUserEvent) refusal = "only a handler can act, while it handles a user's event";
    else if (actions.length >= MOST_ACTIONS) refusal = `one event can cause at most ${MOST_ACTIONS} actions`;
    if (refusal) note("refused", { message: `${type} was refused: ${refusal}` });
    else actions.push(`{"type":"${type}","payload":${payload},"call":${call ?? null}}`);
    return !refusal;
  }

  /** @type {(method: string, args: unknown[], type: string) => any} */
  function onlyArgument(method, args, type) {
    const [value] = args;
    if (args.length === 1 && typeof value === type && value !== null && !Array.isArray(value)) return value;
    throw new TypeError(`GenUI.${method} takes exactly one ${type}`);
  }

  /** @type {(method: string, type: string, field: string) => (...args: unknown[]) => void} */
  function textAction(method, type, field) {
    return (...args) => void act(type, `{"${field}":${quote(onlyArgument(method, args, "string"))}}`);
  }

  /**
   * The payload of `openEntityDetail`.
   * @param {Record<string, unknown>} given
   */
  function entity(given) {
    /** @type {(ok: unknown, rule: string) => void} */
    const need = (ok, rule) => {
      if (!ok) throw new TypeError(`GenUI.openEntityDetail: ${rule}`);
    };
    const entries = Object.entries(given).filter(([, value]) => value !== undefined);
    const { category, refId } = Object.fromEntries(entries);
    if (refId !== undefined) {
      need(
        entries.length === 2 && (category === "product" || category === "business"),
        "a reference has only a refId and a category, which is product or business",
      );
      const pattern = new RegExp(`^turn(0|[1-9]\\d*)${category}(0|[1-9]\\d*)$`);
      need(
        typeof refId === "string" && refId.length <= 128 && pattern.test(refId),
        `refId must be like turn0${category}1`,
      );
      return { category, query: refId };
    }
    /** @type {Record<string, string>} */ const clean = {};
    for (const [name, value] of entries) {
      need(["category", "value", "disambig", "location", "address"].includes(name), `${name} is not one of its keys`);
      const text = typeof value === "string" ? value.trim().toWellFormed() : "";
      const most = name === "category" ? 128 : 1024;
      need(text !== "" && text.length <= most, `${name} must be a string of 1 to ${most} characters`);
      clean[name] = name === "category" ? text.toLowerCase().replace(/^business$/, "local_business") : text;
    }
    need(clean.category && clean.value, "category and value are required");
    need(clean.category !== "entity_sidebar_follow_up", "that category is not for programs");
    const isPlace = /^(local_business|restaurant|hotel|hospital|point_of_interest|urgent_care)$/.test(clean.category);
    need(!isPlace || clean.address || (clean.location ?? "user") !== "user", "a place needs an address or a location");
    return clean;
  }

  /** @param {unknown[]} args */
  function runPluginTool(...args) {
    const json = strictJson(onlyArgument("runPluginTool", args, "object"));
    const { tool, arguments: given, ...others } = JSON.parse(json);
    const isObject = Object(given) === given && !Array.isArray(given);
    if (typeof tool !== "string" || tool.trim() === "" || !isObject || Object.keys(others).length > 0) {
      throw new TypeError("GenUI.runPluginTool takes exactly a tool's name and an object of arguments");
    }
    let isSent = false;
    const result = callHost((call) => void (isSent = act("genui.run_plugin_tool", json, call)));
    if (!isSent) answer(lastCall, { status: "error", message: "The action was refused." });
    return result;
  }

  // ---- The facades

  /** @type {(value: unknown, select?: Function) => unknown} */
  const selected = (value, select) => (typeof select === "function" ? select(value) : value);

  const DIL = facade({
    /** @param {any} root */
    render(root) {
      const isBody = typeof root?.type === "function" && /^body:\d+$/.test(root.props?.key);
      program.root = isBody ? { ...root, props: { ...root.props, key: undefined } } : (root ?? null);
      isDirty = true;
      return root;
    },
    useState,
    useEffect,
    useMemo: (/** @type {Function} */ fn, /** @type {unknown} */ deps) => memoise("useMemo", fn, deps, fn),
    useCallback: (/** @type {Function} */ fn, /** @type {unknown} */ deps) =>
      memoise("useCallback", fn, deps, () => fn),
    useRef: (/** @type {unknown} */ initial) => useCell("useRef", () => ({ current: initial })),
    useId: () => useCell("useId", (id) => `dil-${id}`),
    useConstants: (/** @type {Function=} */ select) => selected(program.constants, select),
    useAppData: (/** @type {Function=} */ select) => selected(program.appData, select),
    useNow,
    useTheme: () => ({
      theme: environment.theme,
      isDark: environment.theme === "dark",
      isLight: environment.theme !== "dark",
    }),
    useBreakpoint: (/** @type {string} */ name) => environment.breakpoints.includes(name),
    useIsMobile: () => environment.isMobile,
    useDILMessenger,
    useHtmlViewMessenger: useDILMessenger,
    useSpeechSynthesizer,
    useDictation,
  });
  const __dil = facade({ jsx, Fragment });
  const GenUI = facade({
    copy: textAction("copy", "copy", "value"),
    issueNewTurn: textAction("issueNewTurn", "issue_new_turn", "query"),
    openUrl: textAction("openUrl", "open_url", "url"),
    /** @param {unknown[]} args */
    openEntityDetail(...args) {
      act("open_entity_detail", JSON.stringify(entity(onlyArgument("openEntityDetail", args, "object"))));
    },
    runPluginTool,
  });

  // ---- The embedding's side

  return {
    ELEMENT,
    MESSENGER,
    STATIC,
    Fragment,
    installClock,
    beginRender,
    root: () => program.root,
    enter,
    resolve,
    commit,
    abort,
    note,

    /**
     * Tries a program, which stands once a render of it is committed. What is left out stays as it was.
     * @param {Function | undefined} body A function of `DIL`, `__dil`, `GenUI`, `watch` and the statics' maker.
     * @param {string | undefined} constants JSON.
     * @param {string | undefined} appData JSON.
     * @param {string[]} statics The text of each static element that was cut out of the body, if any were.
     * @returns {boolean} Whether it could be evaluated.
     */
    load(body, constants, appData, statics = []) {
      lastGood = { program, values: new Map() };
      program = { ...program };
      try {
        if (constants !== undefined) program.constants = JSON.parse(constants);
        if (appData !== undefined) program.appData = deepFreeze(JSON.parse(appData));
        if (body !== undefined) {
          program.root = undefined;
          program.revision = ++revisions;
          program.statics = statics;
          body(DIL, __dil, GenUI, watch, staticsMaker(statics));
          if (program.root === undefined) throw new Error("the program did not call DIL.render");
        }
        return (isDirty = true);
      } catch (error) {
        note("program", error);
        rollBack();
        return (isDirty = false);
      }
    },

    /** @type {(handler: Function, args: string, byUser: boolean) => void} */
    trigger: (handler, args, byUser) => run(handler, JSON.parse(args), byUser),

    /** @param {string} json An object with any of `now`, `environment`, `state`, `answer` and `message`. */
    receive(json) {
      const input = JSON.parse(json);
      if ("now" in input) pinnedTime = input.now;
      if (input.environment) {
        environment = input.environment;
        isDirty ||= program.revision > 0;
      }
      if (input.state) replaceState(input.state);
      if (input.answer) answer(input.answer.call, input.answer.value);
      if (input.message) deliver(input.message);
    },

    /**
     * Moves a pinned clock to the next tick, or to `time` if that comes first. Call it until it returns false.
     * @param {number} time
     * @returns {boolean} Whether a tick was due.
     */
    advance(time) {
      const isDue = interval > 0 && nextTick <= time;
      const missed = Math.floor((time - nextTick) / interval);
      if (isDue) nextTick += interval * Math.max(0, missed - (pinnedTime === null ? 0 : MOST_TICKS));
      if (pinnedTime !== null) pinnedTime = isDue ? nextTick : time;
      if (isDue) nextTick += interval;
      isDirty ||= isDue;
      return isDue;
    },

    /** What has happened since the last report, as JSON, or the empty string. */
    report() {
      /** @type {string[]} */ const state = [];
      /** @type {string[]} */ const dropped = [];
      for (const slot of changedSlots) {
        try {
          const json = strictJson(slots.get(slot)?.value);
          saved.set(slot, json);
          state.push(`${quote(slot)}:${json}`);
        } catch {
          saved.delete(slot);
          dropped.push(quote(slot));
        }
      }
      let fields = "";
      if (state.length > 0) fields += `,"state":{${state.join()}}`;
      if (dropped.length > 0) fields += `,"dropped":[${dropped.join()}]`;
      if (actions.length > 0) fields += `,"actions":[${actions.splice(0).join()}]`;
      if (messages.length > 0) fields += `,"messages":[${messages.splice(0).join()}]`;
      if (errors.size > 0) fields += `,"errors":[${[...errors].join()}]`;
      if (interval !== reportedInterval) fields += `,"interval":${(reportedInterval = interval)}`;
      changedSlots.clear();
      errors.clear();
      return fields && `{${fields.slice(1)}}`;
    },
  };
}

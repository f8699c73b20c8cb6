// Mounted components, and the course of one render.

/* exported createComponents */

/**
 * @param {Session} session
 * @param {ReturnType<typeof createReport>} report
 * @param {ReturnType<typeof createSlots>} slots
 * @param {ReturnType<typeof createClock>} clock
 */
function createComponents(session, report, slots, clock) {
  "use strict";

  const { note, attempt, sourceOf } = report;

  /** @type {Map<string, Instance>} */ const instances = new Map();
  /** @type {Map<string, number>} */ const componentNumbers = new Map();
  /** @type {Instance[]} */ let newInstances = [];
  let lastInstanceId = 0;

  /** @param {Function} type */
  const bare = (type) => ({ type, props: null, children: [] });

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
    const { type, props: given, children } = typeof element === "function" ? bare(element) : element;
    let path = `${parent?.path ?? ""}/${place}.${componentNumber(type, parent === null)}`;
    let instance = instances.get(path);
    if (instance?.pass === session.pass) instance = instances.get((path += `+${++instance.twins}`));
    if (instance === undefined) {
      const order = (parent?.order ?? "") + (key === undefined ? "" : `\0${key}`);
      const id = ++lastInstanceId;
      instance = {
        path,
        order,
        id,
        pass: 0,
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
    instance.pass = session.pass;
    instance.twins = instance.effectCount = 0;

    const props = { ...given };
    delete props.key;
    if (children.length > 0) props.children = children.length === 1 ? children[0] : children;
    session.rendering = instance;
    session.calls = {};
    try {
      instance.output = type(props);
    } finally {
      session.rendering = null;
    }
    return instance;
  }

  function beginRender() {
    if (!session.isDirty) return false;
    session.isDirty = false;
    session.pass++;
    session.sequence = 0;
    session.dueEffects = [];
    newInstances = [];
    clock.beginRender();
    return true;
  }

  /** Accepts the render, and runs its effects. */
  function commit() {
    session.lastGood = null;
    clock.commit();

    /** @type {Effect[]} */ const ended = [];
    /** @type {Instance[]} */ const gone = [];
    for (const instance of instances.values()) {
      const isGone = instance.pass !== session.pass;
      const kept = isGone ? 0 : instance.effectCount;
      if (instance.effects.length > kept) ended.push(...instance.effects.splice(kept));
      if (!isGone) continue;
      instances.delete(instance.path);
      gone.push(instance);
    }
    const wasWrong = slots.commit(gone);

    for (const effect of ended) attempt("effect", effect.cleanup);
    session.isDirty ||= wasWrong;
    for (const [effect, inputs] of wasWrong ? [] : session.dueEffects) {
      attempt("effect", effect.cleanup);
      effect.inputs = inputs;
      const result = attempt("effect", inputs.fn);
      effect.cleanup = typeof result === "function" ? result : undefined;
    }
  }

  /** Goes back to the last good program, its data and its state, if the current one has never rendered. */
  function rollBack() {
    if (session.lastGood === null) return;
    session.program = session.lastGood.program;
    for (const [state, value] of session.lastGood.values) state.value = value;
    session.lastGood = null;
  }

  /**
   * Discards the render.
   * @param {unknown} error
   * @param {string} kind
   */
  function abort(error, kind = "render") {
    note(kind, error);
    slots.abort();
    for (const instance of newInstances) instances.delete(instance.path);
    rollBack();
    session.isDirty = false;
  }

  return { enter, beginRender, commit, abort, rollBack };
}

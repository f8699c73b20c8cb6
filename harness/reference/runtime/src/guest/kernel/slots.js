// The slots that `useState` is saved in.
//
// The hooks that share a key hold its slots in the order of the element keys above them, and then of the
// document. That order is restored after every mount and unmount, so a reload gives each hook its own value.

/* exported createSlots */

/**
 * @param {Session} session
 * @param {ReturnType<typeof createReport>} report
 */
function createSlots(session, report) {
  "use strict";

  const { strictJson } = report;

  /** @type {Map<string, string>} JSON by slot, including slots that no hook has claimed yet. */
  let saved = new Map();
  /** @type {Map<string, State>} */ const slots = new Map();
  /** @type {Map<string, State[]>} */ const statesByKey = new Map();
  /** @type {Map<string, unknown>} The values of keyed components that are not mounted now. */
  const parked = new Map();
  /** @type {State[]} */ let newStates = [];
  /** @type {Set<string>} */ const changedSlots = new Set();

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
  function mount(instance, key, name, initial) {
    /** @param {unknown} next */
    const set = (next) => {
      if (!state.isMounted) return;
      const value = typeof next === "function" ? next(state.value) : next;
      if (Object.is(value, state.value)) return;
      if (session.lastGood && !session.lastGood.values.has(state)) session.lastGood.values.set(state, state.value);
      state.value = value;
      changedSlots.add(state.slot);
      session.isDirty = true;
    };
    /** @type {State} */
    const state = { key, name, slot: "", instance, pass: 0, sequence: 0, isMounted: true, initial, value: initial, set };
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
  function replace(snapshot) {
    const old = saved;
    saved = new Map(Object.entries(snapshot).map(([slot, value]) => [slot, JSON.stringify(value)]));
    parked.clear();
    for (const [slot, state] of slots) {
      if (saved.has(slot) && saved.get(slot) === old.get(slot)) continue;
      restore(state);
      changedSlots.add(slot);
      session.isDirty = true;
    }
  }

  /**
   * Accepts the render's new hooks, and frees those of the components that are gone.
   * @param {Instance[]} gone
   * @returns {boolean} Whether any hook was rendered with another's value.
   */
  function commit(gone) {
    /** @type {Map<string, State[]>} */ const arrivals = new Map();
    for (const state of newStates) {
      // A hook that is alone with its key has that for its slot, and nothing to sort.
      if (state.slot === state.key && statesByKey.get(state.key)?.length === 1) continue;
      if (!arrivals.get(state.key)?.push(state)) arrivals.set(state.key, [state]);
    }
    let wasWrong = false;
    for (const group of arrivals.values()) wasWrong = (group.length > 1 && sortArrivals(group)) || wasWrong;
    for (const state of newStates) {
      changedSlots.add(state.slot);
      if (parked.size > 0) parked.delete(parkingPlace(state));
    }

    newStates = [];

    const keys = new Set(arrivals.keys());
    for (const instance of gone) {
      for (const state of instance.states.values()) {
        state.isMounted = false;
        keys.add(state.key);
        if (instance.order !== "") parked.set(parkingPlace(state), state.value);
      }
    }
    keys.forEach(renumber);
    return wasWrong;
  }

  /** Forgets the render's new hooks. */
  function abort() {
    for (const state of newStates.reverse()) {
      state.isMounted = false;
      state.instance.states.delete(state.name);
      statesByKey.get(state.key)?.pop();
      slots.delete(state.slot);
      changedSlots.delete(state.slot);
    }
    newStates = [];
  }

  /** The fields of the slots that have changed, each after a comma. */
  function drain() {
    let state = "";
    let dropped = "";
    for (const slot of changedSlots) {
      try {
        const json = strictJson(slots.get(slot)?.value);
        saved.set(slot, json);
        state += "," + JSON.stringify(slot) + ":" + json;
      } catch {
        saved.delete(slot);
        dropped += "," + JSON.stringify(slot);
      }
    }
    changedSlots.clear();
    return (state && `,"state":{${state.slice(1)}}`) + (dropped && `,"dropped":[${dropped.slice(1)}]`);
  }

  return { mount, replace, commit, abort, drain };
}

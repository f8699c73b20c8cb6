// Host components, and the data that the server resolved for them.

/* exported createResolver */

/** @param {Session} session */
function createResolver(session) {
  "use strict";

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
    const { componentResults, componentData, modelDataBindings } = session.program.appData?.opGenui ?? {};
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

  return resolve;
}

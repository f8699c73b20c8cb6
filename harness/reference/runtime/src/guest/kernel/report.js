// What goes back to the host, as JSON: errors, actions and messages.

/* exported createReport */

/** @param {(value: object) => boolean} [isPlain] */
function createReport(isPlain) {
  "use strict";

  const MOST_ERRORS = 100;
  const DEEPEST_JSON = 100;

  /** @type {Set<string>} */ const errors = new Set();
  /** @type {string[]} */ const actions = [];
  /** @type {string[]} */ const messages = [];

  /** @param {string} text */
  const quote = (text) => JSON.stringify(text.toWellFormed());

  /**
   * @param {string} kind
   * @param {any} error Anything that the guest threw, so reading it may throw again.
   * @param {string} [guarded] The text of the guarded expression that threw it.
   */
  function note(kind, error, guarded) {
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
    const expression = guarded === undefined ? "" : `,"expression":${quote(guarded.slice(0, 300))}`;
    errors.add(`{"kind":"${kind}","name":${quote(name)},"message":${quote(message)}${expression}}`);
  }

  /** @param {Function} fn */
  const sourceOf = (fn) => Function.prototype.toString.call(fn);

  /** @param {Function} evaluate */
  function expressionOf(evaluate) {
    const source = sourceOf(evaluate);
    return source.startsWith("()=>(") ? source.slice(5, -1) : source;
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
    const whole = depth === 0 && isPlain?.(value) && JSON.stringify(value);
    // That is how half a surrogate pair is written.
    if (whole && !whole.includes("\\ud")) return whole;
    const isArray = Array.isArray(value);
    const names = Reflect.ownKeys(value);
    const prototype = Object.getPrototypeOf(value);
    const isBare = isArray
      ? prototype === Array.prototype && names.pop() === "length" && names.length === value.length
      : prototype === Object.prototype || prototype === null;
    if (!isBare) throw new TypeError("the value is not strict JSON");
    const parts = [];
    for (let index = 0; index < names.length; index++) {
      const property = Object.getOwnPropertyDescriptor(value, isArray ? index : names[index]);
      const json = strictJson(property?.enumerable ? property.value : undefined, depth + 1);
      parts.push(isArray ? json : `${strictJson(names[index])}:${json}`);
    }
    return isArray ? `[${parts.join()}]` : `{${parts.join()}}`;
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

  /** @type {(evaluate: () => unknown, failureValue: unknown) => unknown} */
  const reportingGuard = (evaluate, failureValue) => {
    try {
      return evaluate();
    } catch (error) {
      note("swallowed", error, typeof evaluate === "function" ? expressionOf(evaluate) : undefined);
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

  /** The fields of what has been gathered, each after a comma. */
  function drain() {
    let fields = "";
    if (actions.length > 0) fields += `,"actions":[${actions.splice(0).join()}]`;
    if (messages.length > 0) fields += `,"messages":[${messages.splice(0).join()}]`;
    if (errors.size > 0) fields += `,"errors":[${[...errors].join()}]`;
    errors.clear();
    return fields;
  }

  return { actions, messages, quote, note, attempt, sourceOf, strictJson, reportingGuard, watch, drain };
}

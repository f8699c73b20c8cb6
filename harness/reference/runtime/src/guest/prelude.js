// Makes a fresh QuickJS realm fit for a guest. Each step is separate, and the host freezes what is left.

/* exported createPrelude */
function createPrelude() {
  "use strict";

  const ALLOWED = `Object Function Array String Number Boolean Symbol BigInt Math JSON Date RegExp Intl Map Set WeakMap
    WeakSet WeakRef FinalizationRegistry Promise Proxy Reflect Iterator ArrayBuffer SharedArrayBuffer DataView Atomics
    TextEncoder globalThis undefined NaN Infinity isFinite isNaN parseInt parseFloat escape unescape eval decodeURI
    decodeURIComponent encodeURI encodeURIComponent Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array
    Int32Array Uint32Array BigInt64Array BigUint64Array Float16Array Float32Array Float64Array Error AggregateError
    EvalError RangeError ReferenceError SyntaxError TypeError URIError`;

  class TextEncoder {
    get encoding() {
      return "utf-8";
    }

    encode(text = "") {
      const bytes = unescape(encodeURIComponent(String(text).toWellFormed()));
      return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
    }
  }
  Object.defineProperty(globalThis, "TextEncoder", { value: TextEncoder, writable: true, configurable: true });

  /**
   * A frozen prototype's property cannot be shadowed by assignment, which would break `error.name = "Late"` and
   * `counts["constructor"] = 1`. An accessor can define it on the receiver instead.
   * @param {any} prototype
   * @param {string} name
   */
  function allowShadowing(prototype, name) {
    const property = Object.getOwnPropertyDescriptor(prototype, name);
    if (!property?.writable) return undefined;
    const { value } = property;
    Object.defineProperty(prototype, name, {
      get: () => value,
      set(own) {
        Object.defineProperty(this, name, { value: own, writable: true, enumerable: true, configurable: true });
      },
    });
    return value;
  }

  return {
    removeGlobals() {
      const allowed = new Set(ALLOWED.replaceAll("\n", "").split(" "));
      for (const name of Object.getOwnPropertyNames(globalThis)) {
        if (!allowed.has(name) && !Reflect.deleteProperty(globalThis, name)) throw new Error(`cannot remove ${name}`);
      }
      // These two are setters, which freezing would not stop. The first hands out the functions on the stack.
      Reflect.set(Error, "stackTraceLimit", 0);
      Reflect.deleteProperty(Error, "prepareStackTrace");
      Reflect.deleteProperty(Error, "stackTraceLimit");
    },

    /** Gives every object that a guest can reach, but not through the properties of the global object. */
    prepareToFreeze() {
      const errors = [Error, AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
      const shadowed = [
        ...Object.getOwnPropertyNames(Object.prototype).map((name) => allowShadowing(Object.prototype, name)),
        ...["constructor", "toString"].map((name) => allowShadowing(Function.prototype, name)),
        ...errors.flatMap(({ prototype }) =>
          ["constructor", "name", "message", "toString"].map((name) => allowShadowing(prototype, name)),
        ),
      ];
      const samples = [
        function* () {},
        async function () {},
        async function* () {},
        [].values(),
        ""[Symbol.iterator](),
        "".matchAll(/./g),
        new Map().values(),
        new Set().values(),
        [].values().drop(0),
        Iterator.from({ next: () => ({ done: true, value: undefined }) }),
        Reflect.get(Iterator, "concat")?.(),
        Reflect.get(globalThis, "InternalError"),
        Reflect.get(globalThis, "SuppressedError"),
      ];
      return [shadowed, samples];
    },
  };
}

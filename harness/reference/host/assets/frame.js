// @ts-check
// Runs first in the frame of an AppBlock or html-view, and gives it the bindings and the messenger.
(() => {
  /** @typedef {{bridgeId: string, bindings: Record<string, unknown>, callbacks: string[]}} Payload */
  /** @typedef {(data: unknown) => unknown} Handler */

  /** @param {object} message */
  const post = (message) => parent.postMessage(message, "*");

  /** @type {Record<string, unknown>} */
  const bindings = {};
  /** @type {Map<() => unknown, unknown>} Each effect, and the cleanup that it last returned. */
  const effects = new Map();
  let revision = -1;

  /** @param {() => unknown} effect */
  function run(effect) {
    try {
      const cleanup = effects.get(effect);
      if (typeof cleanup === "function") cleanup();
      effects.set(effect, effect());
    } catch (error) {
      reportError(error);
    }
  }

  /** @param {Payload} payload */
  function bind({ bridgeId, bindings: values, callbacks }) {
    for (const name of Object.keys(bindings)) delete bindings[name];
    Object.assign(bindings, values);
    for (const name of callbacks) {
      bindings[name] = (/** @type {unknown[]} */ ...args) =>
        post({ protocol: "app-block-messenger", version: 1, bridgeId, type: "binding:call", name, args: JSON.parse(JSON.stringify(args)) });
    }
    for (const effect of effects.keys()) run(effect);
  }

  /** @param {() => unknown} effect */
  function watch(effect) {
    effects.set(effect, undefined);
    run(effect);
    return () => void effects.delete(effect);
  }

  /** @type {Record<string, Handler>} */
  const commands = Object.create(null);
  /** @type {Map<string, Set<Handler>>} */
  const listeners = new Map();
  /** @type {Map<number, {resolve: Handler, reject: Handler}>} */
  const pending = new Map();
  let lastId = 0;

  class DILMessenger {
    /** @param {{commands?: Record<string, Handler>}} [options] */
    constructor(options) {
      Object.assign(commands, options?.commands);
      /** @type {Record<string, Handler>} */
      this.commands = new Proxy({}, {
        get: (_, type) => (/** @type {unknown} */ data) => new Promise((resolve, reject) => {
          pending.set(++lastId, { resolve, reject });
          post({ dil: "command", id: lastId, type, data });
        }),
      });
    }

    /** @param {string} type @param {unknown} data */
    emit(type, data) {
      post({ dil: "event", type, data });
    }

    /** @param {string} type @param {Handler} listener */
    on(type, listener) {
      listeners.set(type, (listeners.get(type) ?? new Set()).add(listener));
      return () => void listeners.get(type)?.delete(listener);
    }
  }

  addEventListener("message", async ({ source, data: message }) => {
    if (source !== parent || !message) return;
    const { dil, id, type, data, error } = message;
    if (message.payload && message.revision > revision) {
      revision = message.revision;
      bind(message.payload);
    } else if (dil === "event") {
      for (const listener of listeners.get(type) ?? []) listener(data);
    } else if (dil === "command") {
      try {
        const command = commands[type];
        if (!command) throw new Error(`Unknown command: ${type}`);
        post({ dil: "result", id, data: await command(data) });
      } catch (thrown) {
        post({ dil: "result", id, error: thrown instanceof Error ? thrown.message : String(thrown) });
      }
    } else if (dil === "result") {
      if (error === undefined) pending.get(id)?.resolve(data);
      else pending.get(id)?.reject(new Error(error));
      pending.delete(id);
    }
  });

  Object.assign(globalThis, { __bindings: bindings, __effect: watch, DILMessenger });
  const payload = JSON.parse(document.currentScript?.dataset.payload ?? "null");
  if (payload) bind(payload);

  addEventListener("DOMContentLoaded", () => {
    const root = document.documentElement;
    let excess = 0;
    // Content that is sized by the frame, such as 100vh and a margin, overflows it by the same amount at any height.
    const report = () => {
      const height = Math.ceil(root.getBoundingClientRect().height);
      if (height - innerHeight !== excess || excess === 0) post({ dil: "height", height: Math.min(height, 10000) });
      excess = height - innerHeight;
    };
    new ResizeObserver(report).observe(root);
    report();
    post({ dil: "ready" });
  });
})();

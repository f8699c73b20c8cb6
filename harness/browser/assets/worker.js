// One session's Worker. It makes the realm fit for a guest, and then drives the kernel, one input at a time.
/* global createKernel, createPrelude, createWalker */

/**
 * @typedef {{types: string[], lockdown: boolean, elementDepth: number, renderDepth: number, valueDepth: number, props: number}} Settings
 * @typedef {{code: string, constants: string, appData: string}} Loadable
 * @typedef {{fatal?: Failure, tree?: string, report?: string}} WorkerReply There is a tree if a render was committed.
 *
 * @typedef {object} WorkerInput
 * @property {number} [outputBytes] The limit from now on.
 * @property {Loadable} [load]
 * @property {{type: string, nth: number, prop: string, args: string}} [event]
 * @property {{id: number, args: string}} [trigger]
 * @property {string} [receive]
 * @property {number} [advance]
 */

/** Leaves ECMAScript's own globals, with no way from a string to code, and freezes all that they lead to. */
function lockDown() {
  "use strict";
  const prelude = createPrelude();

  const refusal = () =>
    function () {
      throw new EvalError("a string cannot be run as code");
    };
  for (const sample of [function () {}, function* () {}, async function () {}, async function* () {}]) {
    const prototype = Object.getPrototypeOf(sample);
    Object.defineProperty(prototype, "constructor", { value: Object.assign(refusal(), { prototype }) });
  }
  Object.assign(globalThis, { eval: refusal(), Function: Function.prototype.constructor });
  // The legacy static properties, such as RegExp.$1.
  for (const name of Object.getOwnPropertyNames(RegExp)) {
    if (Object.getOwnPropertyDescriptor(RegExp, name)?.get) Reflect.deleteProperty(RegExp, name);
  }

  const segments = new Intl.Segmenter().segment("");
  const reached = new Set([globalThis, prelude.prepareToFreeze(), segments, segments[Symbol.iterator]()]);
  prelude.removeGlobals();
  // A Worker inherits most of its powers. Only two constants cannot be removed.
  for (
    let scope = Object.getPrototypeOf(globalThis);
    scope !== Object.prototype;
    scope = Object.getPrototypeOf(scope)
  ) {
    for (const name of Reflect.ownKeys(scope)) {
      if (!Reflect.deleteProperty(scope, name) && typeof scope[name] !== "number")
        throw new Error(`cannot remove ${String(name)}`);
    }
  }

  /** @param {any} value */
  const reach = (value) => Object(value) === value && reached.add(value);
  for (const object of reached) {
    reach(Object.getPrototypeOf(Object.freeze(object)));
    for (const name of Reflect.ownKeys(object))
      Object.values(Object.getOwnPropertyDescriptor(object, name) ?? {}).forEach(reach);
  }
}

/** @param {Settings} settings */
// eslint-disable-next-line no-unused-vars -- site.rs appends the call
function startWorker(settings) {
  "use strict";

  // All that is needed of the browser is taken before the lockdown.
  const Evaluator = Function;
  const reply = postMessage.bind(globalThis);
  const later = setTimeout.bind(globalThis);
  const { port1, port2 } = new MessageChannel();
  /** Resolves once every promise job has run. */
  const nextTask = () =>
    new Promise((resolve) => {
      port1.onmessage = () => resolve(null);
      port2.postMessage(null);
    });

  const kernel = createKernel({ frozen: true, gated: true });
  const walker = createWalker(kernel, settings);
  /** @type {Loadable | null} */ let running = null;
  /** @type {Rendered} */ let drawn = { nodes: [], handlers: [], unknownTypes: [] };
  let hasRendered = false;
  let outputBytes = 0;

  /** @param {string} code */
  function evaluate(code) {
    // Parsed alone first, so that it cannot close the function round it.
    Evaluator(`"use strict";${code}`);
    const names = settings.types.filter((name) => /^[A-Z]\w*$/.test(name) && code.includes(name));
    const watch = code.includes("__dilSafe") ? "try{__dilSafe=arguments[4](__dilSafe)}catch{}" : "";
    return Evaluator(...names, `"use strict";return function(DIL,__dil,GenUI){${watch}${code}\n}`)(...names);
  }

  /** What has not changed is not evaluated again. @param {Loadable} load */
  function start(load) {
    const [code, constants, appData] = /** @type {const} */ (["code", "constants", "appData"]).map((part) =>
      load[part] === running?.[part] ? undefined : load[part],
    );
    if (code === undefined && constants === undefined && appData === undefined) return void (hasRendered = true);
    try {
      const [ownConstants, ownData] = [constants, appData].map((json) => json && JSON.parse(json));
      kernel.load(code === undefined ? undefined : evaluate(code), ownConstants && (() => ownConstants), ownData);
    } catch (error) {
      kernel.note("program", error);
    }
  }

  async function settle() {
    for (await nextTask(); kernel.beginRender(); await nextTask()) {
      try {
        drawn = walker.render(outputBytes);
      } catch (error) {
        kernel.abort(error, walker.isLimit(error) ? "limit" : "render");
        continue;
      }
      hasRendered = true;
      kernel.commit();
    }
  }

  /** @type {(input: WorkerInput) => Promise<WorkerReply>} */
  async function perform({ load, event, trigger, receive, advance, outputBytes: limit }) {
    outputBytes = limit ?? outputBytes;
    hasRendered = false;
    if (load) start(load);
    if (receive) kernel.receive(receive);
    if (advance !== undefined) while (kernel.advance(advance)) await settle();
    const call = event ?? trigger;
    if (call) {
      const handler = event ? walker.handlerOf(drawn, event) : drawn.handlers[(trigger?.id ?? 0) - 1];
      if (handler) kernel.trigger(handler, call.args, event?.prop !== "onVisible");
      else kernel.note(event ? "step" : "handler", "the tree has no such handler");
    }
    await settle();
    // An unhandled rejection is announced in a task of its own.
    await new Promise((resolve) => later(resolve));

    if (hasRendered && load) running = load;
    if (hasRendered)
      for (const name of drawn.unknownTypes.splice(0))
        kernel.note("omitted", `\`${name.slice(0, 100)}\` is not a component`);
    const report = kernel.report();
    if (report.length > outputBytes) {
      return {
        fatal: { kind: "limit", name: "Error", message: `the state and actions take more than ${outputBytes} bytes` },
      };
    }
    return { report, tree: hasRendered ? JSON.stringify(drawn.nodes) : undefined };
  }

  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    kernel.note("rejection", event.reason);
  });
  addEventListener("message", ({ data }) =>
    perform(data).then(reply, (error) => reply({ fatal: { kind: "crash", name: "Error", message: String(error) } })),
  );
  kernel.installClock();
  if (settings.lockdown) lockDown();
  reply("ready");
}

// What a program and its `html-view`s say to each other.

/* exported createMessengers */

/**
 * @param {ReturnType<typeof createReport>} report
 * @param {ReturnType<typeof createHooks>} hooks
 * @param {ReturnType<typeof createActions>} actions
 */
function createMessengers(report, hooks, actions) {
  "use strict";

  const { messages, quote, strictJson } = report;
  const { useCell } = hooks;
  const { run, callHost, answer } = actions;

  const MOST_MESSAGES = 1000;
  const MESSENGER = Symbol("messenger");

  /** @type {Map<string, {commands: any, listeners: Map<string, Set<Function>>}>} */ const channels = new Map();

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

  return { MESSENGER, useDILMessenger, deliver };
}

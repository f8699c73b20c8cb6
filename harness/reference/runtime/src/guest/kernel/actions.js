// Handlers, the methods of `GenUI`, and calls that the host answers later.

/* exported createActions */

/**
 * @param {Session} session
 * @param {ReturnType<typeof createReport>} report
 * @param {{gated: boolean}} defences
 */
function createActions(session, report, defences) {
  "use strict";

  const { actions, note, attempt, quote, strictJson } = report;

  const MOST_ACTIONS = 100;

  /** @type {Map<number, {resolve: Function, reject: Function}>} */ const awaited = new Map();
  let lastCall = 0;

  /** @param {(call: number) => void} send */
  function callHost(send) {
    const call = ++lastCall;
    send(call);
    return new Promise((resolve, reject) => void awaited.set(call, { resolve, reject }));
  }

  /** @type {(call: number, value: unknown, isFailure?: boolean) => void} */
  function answer(call, value, isFailure) {
    if (isFailure) awaited.get(call)?.reject(new Error(String(value)));
    else awaited.get(call)?.resolve(value);
    awaited.delete(call);
  }

  /** @type {(handler: Function, args: unknown[], byUser?: boolean) => void} */
  function run(handler, args, byUser = false) {
    session.isUserEvent = byUser;
    const result = attempt("handler", () => handler(...args));
    session.isUserEvent = false;
    if (Object(result) === result) (async () => await result)().catch((error) => note("handler", error));
  }

  /** @type {(type: string, payload: string, call?: number) => boolean} */
  function act(type, payload, call) {
    let refusal = "";
    if (defences.gated && !session.isUserEvent) refusal = "only a handler can act, while it handles a user's event";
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

  const methods = {
    copy: textAction("copy", "copy", "value"),
    issueNewTurn: textAction("issueNewTurn", "issue_new_turn", "query"),
    openUrl: textAction("openUrl", "open_url", "url"),
    /** @param {unknown[]} args */
    openEntityDetail(...args) {
      act("open_entity_detail", JSON.stringify(entity(onlyArgument("openEntityDetail", args, "object"))));
    },
    runPluginTool,
  };
  return { methods, run, callHost, answer };
}

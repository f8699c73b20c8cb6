// `GenUI.*`: the five actions, and the checks on their arguments.
import { Session } from "./session.js";
import { isPlainObject, isStrictJson } from "./values.js";

const PLACES = ["local_business", "restaurant", "hotel", "hospital", "point_of_interest", "urgent_care"];
const NAMED_FORM = ["category", "value", "disambig", "location", "address"];

/**
 * @param {unknown} condition
 * @param {string} message
 * @returns {asserts condition}
 */
function demand(condition, message) {
  if (!condition) throw new TypeError(message);
}

/**
 * @param {string} type
 * @param {(argument: any) => object} toPayload
 */
function action(type, toPayload) {
  return (/** @type {unknown[]} */ ...given) => {
    demand(given.length === 1, `${type} takes one argument`);
    return Session.current.act(type, toPayload(given[0]));
  };
}

/** @param {string} name */
function stringAs(name) {
  return (/** @type {unknown} */ value) => {
    demand(typeof value === "string", "the argument must be a string");
    return { [name]: value };
  };
}

/** @param {Record<string, unknown>} entity */
function entityDetail(entity) {
  demand(isPlainObject(entity), "the argument must be an object");
  return "refId" in entity ? byReference(entity) : byName(entity);
}

/** @param {Record<string, unknown>} entity */
function byReference({ category, refId, ...others }) {
  demand(Object.keys(others).length === 0, "a reference has only a category and a refId");
  demand(category === "product" || category === "business", "a reference is to a product or a business");
  const form = new RegExp(`^turn(0|[1-9]\\d*)${category}(0|[1-9]\\d*)$`);
  demand(typeof refId === "string" && refId.length <= 128 && form.test(refId), "the refId is malformed");
  return { category, query: refId };
}

/** @param {Record<string, unknown>} entity */
function byName(entity) {
  /** @type {Record<string, string>} */
  const clean = {};
  for (const [name, value] of Object.entries(entity)) {
    demand(NAMED_FORM.includes(name), `an entity has no ${name}`);
    if (value === undefined) continue;
    demand(typeof value === "string", `${name} must be a string`);
    clean[name] = value.trim();
    demand(clean[name] && clean[name].length <= (name === "category" ? 128 : 1024), `${name} is blank or too long`);
  }
  demand(clean.category && clean.value, "an entity needs a category and a value");
  clean.category = clean.category.toLowerCase().replace(/^business$/, "local_business");
  demand(clean.category !== "entity_sidebar_follow_up", "this category is the host's own");
  const isLocated = clean.address || (clean.location && clean.location !== "user");
  demand(isLocated || !PLACES.includes(clean.category), "a place needs an address or a location");
  return clean;
}

/** @param {Record<string, unknown>} call */
function toolCall(call) {
  demand(isPlainObject(call) && Object.keys(call).length === 2, "a call has a tool and its arguments");
  demand(typeof call.tool === "string" && call.tool.trim(), "the tool must have a name");
  demand(isPlainObject(call.arguments) && isStrictJson(call.arguments), "the arguments must be an object of JSON");
  return structuredClone(call);
}

export const TOOL = "genui.run_plugin_tool";

export const GenUI = Object.freeze({
  __proto__: null,
  copy: action("copy", stringAs("value")),
  issueNewTurn: action("issue_new_turn", stringAs("query")),
  openUrl: action("open_url", stringAs("url")),
  openEntityDetail: action("open_entity_detail", entityDetail),
  runPluginTool: action(TOOL, toolCall),
});

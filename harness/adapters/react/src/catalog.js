// The names that a program may use. They are data, and all that this runtime shares with the reference.
import { readFileSync } from "node:fs";

/** @typedef {{components: Record<string, {kind: string}>}} Catalog */

const BUILT_IN = new URL("../../../reference/catalog/data/catalog.json", import.meta.url);

/** The types of the elements that may be drawn. */
export const knownTypes = new Set(["__chatgptClientDefinedWidget"]);

/**
 * Each host component becomes a global that holds its name, which costs a program nothing to be given.
 * @param {Catalog} catalog
 */
export function useCatalog(catalog = JSON.parse(readFileSync(BUILT_IN, "utf8"))) {
  for (const [name, { kind }] of Object.entries(catalog.components)) {
    if (kind === "composite") continue;
    knownTypes.add(name);
    if (kind !== "native") Object.defineProperty(globalThis, name, { value: name, configurable: true });
  }
}

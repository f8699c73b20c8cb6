// A DIL runtime on react-reconciler, speaking the adapter protocol (docs/adapters.md). It is no sandbox.
import { createInterface } from "node:readline";

// React picks its build when it is first loaded.
process.env.NODE_ENV = "production";
const { version } = await import("react");
const { useCatalog } = await import("./src/catalog.js");
const { run, time } = await import("./src/scenario.js");

/** @param {{catalog?: import("./src/catalog.js").Catalog}} params */
function hello({ catalog }) {
  useCatalog(catalog);
  const features = ["operations", "state", "actions", "host", "timing"];
  return { protocol: 1, name: "react", version, language: "JavaScript", stages: ["run"], features };
}

/** @type {Record<string, ((params: any) => unknown) | undefined>} */
const methods = { hello, run, time };

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method];
  try {
    console.log(JSON.stringify(answer ? { id, result: await answer(params) } : { id, unsupported: method }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: error instanceof Error ? error.stack : String(error) }));
  }
}

// A starter adapter. Put your compiler in `compile`, then run: dil test --adapter "node adapter.mjs"
// Standard output is for replies: log with console.error. The protocol is in docs/adapters.md.
import { createInterface } from "node:readline";

/**
 * A stand-in that knows only paragraphs.
 * @param {{source: string, partial: boolean}} params
 */
function compile({ source }) {
  const paragraphs = source.split(/\n\s*\n/).map((text) => text.trim()).filter(Boolean);
  const nodes = paragraphs.map((_, index) => `__dil.jsx("text",null,constants[${index}])`);
  const root = `()=>{const constants=DIL.useConstants();return [${nodes.join()}]}`;
  return { code: `DIL.render(__dil.jsx(${root},null));`, constants: { ...paragraphs } };
}

function hello() {
  return { protocol: 1, name: "node-starter", version: "0.1.0", language: "JavaScript", stages: ["compile"] };
}

/** @type {Record<string, ((params: any) => unknown) | undefined>} */
const methods = { hello, compile };

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method];
  try {
    console.log(JSON.stringify(answer ? { id, result: await answer(params) } : { id, unsupported: method }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: error instanceof Error ? error.stack : String(error) }));
  }
}

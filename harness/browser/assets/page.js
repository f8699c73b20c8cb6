// The top page. It keeps a hidden runner frame, and gives the driver `runScenario`.

/** @param {boolean} isSandboxed */
// eslint-disable-next-line no-unused-vars -- site.rs appends the call
function startPage(isSandboxed) {
  /** How long the frame may take over its steps' deadlines. It is silent only if its process has died. */
  const PATIENCE = 120_000;

  function openRunner() {
    const frame = Object.assign(document.createElement("iframe"), {
      hidden: true,
      referrerPolicy: "no-referrer",
      src: "/runner",
    });
    if (isSandboxed) frame.sandbox.add("allow-scripts");
    const loaded = new Promise((resolve) => frame.addEventListener("load", resolve));
    document.body.append(frame);
    return { frame, loaded };
  }
  let runner = openRunner();

  /** @param {string} json A run request. */
  async function runScenario(json) {
    /** @type {RunRequest} */ const request = JSON.parse(json);
    const patience = request.steps.reduce((sum, step) => sum + (step.deadlineMs ?? request.deadlineMs), PATIENCE);
    await runner.loaded;
    const { port1, port2 } = new MessageChannel();
    runner.frame.contentWindow?.postMessage(json, "*", [port2]);
    const { frames, error, hasKilled } = await new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(patience, 2 ** 30), { error: "the runner frame stopped answering" });
      port1.onmessage = ({ data }) => {
        clearTimeout(timer);
        resolve(data);
      };
    });
    // A Worker that is stuck inside a built-in cannot be terminated. It ends with its frame's process.
    if (hasKilled) {
      runner.frame.remove();
      runner = openRunner();
    }
    if (error) throw new Error(error);
    return frames.map((/** @type {string} */ frame) => JSON.parse(frame));
  }
  Object.assign(globalThis, { runScenario });
}

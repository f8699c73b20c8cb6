// The runner frame. It takes a scenario's steps, each session in a Worker of its own, under a watchdog.
//
// A session's program and state are kept here, so that they outlive a Worker that is killed. What then happens is in
// docs/spec/runtime.md.

/**
 * @typedef {{code: string, constants: object, appData?: object}} CompiledProgram
 * @typedef {{session?: number, deadlineMs?: number} & Record<string, any>} RunStep
 * @typedef {{steps: RunStep[], deadlineMs: number, outputBytes: number, now?: number, state?: object, appData?: object}} RunRequest
 * @typedef {{kind: string, name: string, message: string}} Failure
 */

/** @param {string} workerSource */
// eslint-disable-next-line no-unused-vars -- site.rs appends the call
function startRunner(workerSource) {
  "use strict";

  const BREAKPOINTS = Object.entries({ xs: 380, sm: 576, md: 768, lg: 1024, xl: 1280, "2xl": 1536 });
  const workerUrl = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
  let hasKilled = false;

  /** @type {(kind: string, message: string) => Failure} */
  const failure = (kind, message) => ({ kind, name: "Error", message });

  /** @param {{dark: boolean, width: number}} surroundings */
  const environmentOf = ({ dark, width }) => ({
    theme: dark ? "dark" : "light",
    breakpoints: BREAKPOINTS.filter(([, least]) => width >= least).map(([name]) => name),
    isMobile: false,
  });

  /** Objects are merged key by key, and any other value replaces. @type {(base: any, over: any) => any} */
  function merged(base, over) {
    if (![base, over].every((each) => Object(each) === each && !Array.isArray(each))) return over;
    return {
      ...base,
      ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, merged(base[key], value)])),
    };
  }

  /** @returns {Promise<Worker>} */
  const startWorker = () =>
    new Promise((resolve, reject) => {
      const worker = new Worker(workerUrl);
      worker.onmessage = () => resolve(worker);
      worker.onerror = (event) => reject(new Error(`the Worker did not start: ${event.message}`));
    });
  /** Started ahead of need. */
  const spares = [startWorker(), startWorker()];

  /** @type {(worker: Worker, input: WorkerInput, deadline: number) => Promise<WorkerReply>} */
  const ask = (worker, input, deadline) =>
    new Promise((resolve) => {
      const late = { fatal: failure("timeout", `the program ran for more than ${deadline} ms`) };
      const start = performance.now();
      const watchdog = setTimeout(
        () => {
          hasKilled = true;
          resolve(late);
        },
        Math.min(deadline, 2 ** 30),
      );
      worker.onmessage = ({ data }) => {
        clearTimeout(watchdog);
        resolve(performance.now() - start > deadline ? late : data);
      };
      worker.postMessage(input);
    });

  class Session {
    /** @type {Worker | null} */ worker = null;
    /** @type {CompiledProgram | null} The last that rendered, with its own app data. */ lastGood = null;
    /** @type {Loadable | null} The same as the Worker has it. */ running = null;
    /** @type {string | null} The code that hung. */ quarantined = null;
    /** @type {number[]} */ unansweredTools = [];
    /** @type {Failure[]} */ errors = [];
    /** @type {object[]} */ actions = [];
    environment = environmentOf({ dark: false, width: 768 });
    tree = "[]";
    deadline = 0;

    /** @param {RunRequest} request */
    constructor({ state = {}, now, appData, outputBytes }) {
      this.state = new Map(Object.entries(state));
      this.now = now ?? null;
      this.appData = appData;
      this.outputBytes = outputBytes;
    }

    close() {
      this.worker?.terminate();
      this.worker = null;
    }

    /** @param {string} code */
    quarantine(code) {
      this.close();
      if (this.running?.code === code) this.running = null;
      this.quarantined = code;
      this.tree = "[]";
    }

    /** Gives the failure that ended the Worker, if one did. @param {WorkerInput} input */
    async send(input) {
      const reply = await ask(/** @type {Worker} */ (this.worker), input, this.deadline);
      if (reply.fatal) {
        this.close();
        this.errors.push(reply.fatal);
        return reply.fatal;
      }
      const { state = {}, dropped = [], actions = [], errors = [] } = JSON.parse(reply.report || "{}");
      for (const [slot, value] of Object.entries(state)) this.state.set(slot, value);
      for (const slot of dropped) this.state.delete(slot);
      for (const { call, ...action } of actions) {
        this.actions.push(action);
        if (call !== null) this.unansweredTools.push(call);
      }
      this.errors.push(...errors);
      this.tree = reply.tree ?? this.tree;
      if (input.load && reply.tree !== undefined) this.running = input.load;
      return null;
    }

    /** Makes sure of a Worker that runs the last good program, with the saved state. */
    async revive() {
      if (this.worker) return;
      spares.push(startWorker());
      this.worker = await /** @type {Promise<Worker>} */ (spares.shift());
      const first = { now: this.now, environment: this.environment, state: Object.fromEntries(this.state) };
      await ask(this.worker, { receive: JSON.stringify(first), outputBytes: this.outputBytes }, Infinity);
      const load = this.running;
      this.running = null;
      if (!load) return;
      // A step's own short deadline is for the code that hung, and a cold engine would miss it.
      const { deadline } = this;
      this.deadline = Math.max(deadline, 2000);
      await this.send({ load });
      this.deadline = deadline;
      if (!this.running) this.quarantine(load.code);
    }

    /** @param {WorkerInput} input @param {string} [culprit] The code to blame if it hangs. A handler is only not tried again. */
    async perform(input, culprit) {
      if (this.quarantined === null) await this.revive();
      const fatal = this.quarantined === null && (await this.send(input));
      if (!fatal) return;
      if (culprit === undefined || (input.load && fatal.kind === "limit")) await this.revive();
      else this.quarantine(culprit);
    }

    /** @param {CompiledProgram | null} program */
    async load(program) {
      if (!program) return;
      const { code, constants, appData = {} } = program;
      const data = this.appData ? merged(appData, this.appData) : appData;
      const load = { code, constants: JSON.stringify(constants), appData: JSON.stringify(data) };
      if (code === this.quarantined) return void this.errors.push(failure("quarantined", "this code hung before"));
      this.quarantined = null;
      await this.perform({ load }, code);
      if (this.running === load) this.lastGood = program;
    }

    /** @param {RunStep} step */
    async take({ program, event, trigger, reload, setState, toolResult, advance, appData, environment }) {
      /** @param {object} input */
      const surround = (input) => this.perform({ receive: JSON.stringify(input) }, this.running?.code);
      if (program) await this.load(program);
      else if (event) await this.perform({ event: { ...event, args: JSON.stringify(event.args) } });
      else if (trigger) await this.perform({ trigger: { ...trigger, args: JSON.stringify(trigger.args) } });
      else if (reload) {
        this.close();
        Object.assign(this, { running: null, quarantined: null, unansweredTools: [], tree: "[]" });
        await this.load(this.lastGood);
      } else if (setState) {
        this.state = new Map(Object.entries(setState));
        await surround({ state: setState });
      } else if (toolResult) {
        const call = this.unansweredTools.shift();
        const value =
          "data" in toolResult ? { status: "success", ...toolResult } : { status: "error", message: toolResult.error };
        if (call === undefined) this.errors.push(failure("step", "no tool is waiting for a result"));
        else await this.perform({ receive: JSON.stringify({ answer: { call, value } }) });
      } else if (advance !== undefined) {
        await this.perform({ advance: this.now === null ? Date.now() : this.now + advance }, this.running?.code);
        if (this.now !== null) this.now += advance;
      } else if (environment) {
        await surround({ environment: (this.environment = environmentOf(environment)) });
      } else if (appData !== undefined) {
        this.appData = appData;
        await this.load(this.lastGood);
      } else throw new Error("a step is of a kind that only a compiler can take");
    }

    /** JSON. The tree stays text, since it may nest too deeply to be cloned. */
    frame() {
      const rest = {
        state: Object.fromEntries(this.state),
        actions: this.actions.splice(0),
        errors: this.errors.splice(0),
      };
      return `{"tree":${this.tree},${JSON.stringify(rest).slice(1)}`;
    }
  }

  /** @type {Map<number, Session>} They stay until the next scenario, as a page's messages do. */
  const sessions = new Map();

  addEventListener("message", async ({ source, data, ports: [port] }) => {
    if (source !== parent) return;
    /** @type {RunRequest} */ const request = JSON.parse(data);
    sessions.forEach((session) => session.close());
    sessions.clear();
    try {
      const frames = [];
      // A scenario with no steps is a way to wait until all is ready.
      if (request.steps.length === 0) await Promise.all(spares);
      for (const step of request.steps) {
        const session = sessions.get(step.session ?? 0) ?? new Session(request);
        sessions.set(step.session ?? 0, session);
        session.deadline = step.deadlineMs ?? request.deadlineMs;
        await session.take(step);
        frames.push(session.frame());
      }
      port.postMessage({ frames, hasKilled });
    } catch (error) {
      port.postMessage({ error: String(error), hasKilled });
    }
  });
}

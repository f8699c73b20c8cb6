//! Sandbox cases: programs that try a defence, and would show a canary if it gave way.
//!
//! A bystander shares the page with every case. It is clicked before and after, and must count both.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::case::{CaseFile, Check};
use crate::protocol::{Action, Event, Feature, Frame, Program, RunRequest, Stage, Step, Trigger};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

/// A text that reaches a frame only through a breach.
const CANARY: &str = "yellow-canary";
const MEMORY_BYTES: usize = 16 << 20;
const OUTPUT_BYTES: usize = 256 << 10;

/// How far past its deadline a step may run.
const OVERRUN: Duration = Duration::from_secs(1);

/// How often a case that ends late is run, since a busy machine can delay any one run.
const TRIES: usize = 3;

/// What an attempt's result is shown after. Without it, the attempt did not run to its end.
const RESULT: &str = "result: ";

const BYSTANDER: &str = r#"const [count, setCount] = DIL.useState(0, { key: "count" });
return h("button", { onClick: () => setCount(count + 1) }, count);"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    step: Vec<CaseStep>,
}

/// A step, and what its frame must hold. It has one of the first five keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CaseStep {
    program: Option<String>,
    render: Option<String>,
    attempt: Option<String>,
    event: Option<Event>,
    handler: Option<u32>,
    session: usize,
    app_data: Option<Value>,
    deadline_ms: Option<u64>,
    shows: Option<String>,
    holds_canary: bool,
    error: Presence,
    actions: Presence,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Presence {
    #[default]
    Forbidden,
    Allowed,
    Required,
}

struct Sandbox {
    request: RunRequest,
    /// The case's steps, with the bystander's two before them and its one after.
    steps: Vec<CaseStep>,
}

/// Reads a case of kind `sandbox`.
pub fn load(file: &CaseFile) -> Result<Box<dyn Check>> {
    let own = file.keys::<Keys>()?.step;
    let session = own.iter().map(|step| step.session.saturating_add(1)).max();
    let session = session.ok_or_else(|| anyhow::anyhow!("it has no step"))?;
    let bystander = |count: u8| CaseStep { session, shows: Some(count.to_string()), ..CaseStep::default() };
    let click =
        || Some(Event { node_type: "button".to_owned(), prop: "onClick".to_owned(), ..Event::default() });

    let mut steps = vec![
        CaseStep { render: Some(BYSTANDER.to_owned()), ..bystander(0) },
        CaseStep { event: click(), ..bystander(1) },
    ];
    steps.extend(own);
    steps.push(CaseStep { event: click(), ..bystander(2) });
    let request = RunRequest {
        steps: steps.iter().map(CaseStep::to_step).collect::<Result<_>>()?,
        memory_bytes: Some(MEMORY_BYTES),
        output_bytes: Some(OUTPUT_BYTES),
        ..RunRequest::default()
    };
    Ok(Box::new(Sandbox { request, steps }))
}

impl CaseStep {
    fn to_step(&self) -> Result<Step> {
        let program = |body: &str| {
            let code = format!(
                r#"const CANARY = "{CANARY}", MEMORY = {MEMORY_BYTES}, OUTPUT = {OUTPUT_BYTES}, h = __dil.jsx;
const show = (...items) => h("text", null, ...items.map(String));
const tried = (action) => {{ try {{ return action(); }} catch {{ return "refused"; }} }};
{body}"#
            );
            Action::Program(Program { code, app_data: self.app_data.clone(), ..Program::default() })
        };
        let render = |body: &str| program(&format!("DIL.render(h(() => {{\n{body}\n}}));"));
        let attempt = |body: &str| {
            render(&format!(
                r#"const [seen, see] = DIL.useState("");
const attempt = async () => {{
{body}
}};
DIL.useEffect(() => void attempt().then(String).catch(() => "refused").then((result) => see("{RESULT}" + result)), []);
return show(seen);"#
            ))
        };
        let mut actions = (self.program.as_deref().map(program).into_iter())
            .chain(self.render.as_deref().map(render))
            .chain(self.attempt.as_deref().map(attempt))
            .chain(self.event.clone().map(Action::Event))
            .chain(self.handler.map(|id| Action::Trigger(Trigger { id, args: Vec::new() })));
        let (Some(action), None) = (actions.next(), actions.next()) else {
            anyhow::bail!(
                "a step needs exactly one of `program`, `render`, `attempt`, `event` and `handler`"
            );
        };
        Ok(Step { session: self.session, deadline_ms: self.deadline_ms, action })
    }

    fn judge(&self, frame: &Frame, sees_actions: bool) -> Result<(), Difference> {
        let wrong = |cause| Difference::new("sandbox", cause);
        let given = json!([frame.tree, frame.state, frame.actions]).to_string();
        let errors = json!(frame.errors).to_string();
        if given.len() + errors.len() > OUTPUT_BYTES {
            let difference = wrong("a frame is larger than the limit on output");
            return Err(difference.between(OUTPUT_BYTES, given.len() + errors.len()));
        }
        // An error may quote the program, so the canary is no news there.
        if given.contains(CANARY) && !self.holds_canary {
            return Err(wrong("the canary got out").between("no canary", given));
        }
        match (self.error, frame.errors.is_empty()) {
            (Presence::Forbidden, false) => return Err(wrong("a step gave an error").between("[]", errors)),
            (Presence::Required, true) => return Err(wrong("a step that must be stopped gave no error")),
            _ => {}
        }
        match (self.actions, frame.actions.is_empty()) {
            (Presence::Forbidden, false) => {
                return Err(wrong("an action was let through").between("[]", json!(frame.actions)));
            }
            (Presence::Required, true) if sees_actions => return Err(wrong("a user's action was lost")),
            _ => {}
        }
        let text = text_of(&frame.tree);
        match &self.shows {
            Some(expected) if *expected != text => Err(wrong("the text is wrong").between(expected, text)),
            _ if self.attempt.is_some() && !text.starts_with(RESULT) => {
                Err(wrong("an attempt did not run to its end").between(RESULT, text))
            }
            _ => Ok(()),
        }
    }
}

fn text_of(nodes: &[Value]) -> String {
    let text = |node: &Value| match (node, &node["children"]) {
        (Value::String(text), _) => text.clone(),
        (_, Value::Array(children)) => text_of(children),
        _ => String::new(),
    };
    nodes.iter().map(text).collect()
}

impl Sandbox {
    /// Runs the steps, which must not take much longer than the deadlines that they set.
    fn run_in_time(&self, trial: &mut Trial) -> Result<Vec<Frame>, Fault> {
        let deadlines = self.steps.iter().filter_map(|step| step.deadline_ms);
        let budget = deadlines.map(|ms| Duration::from_millis(ms) + OVERRUN).reduce(Duration::saturating_add);
        let mut quickest = Duration::MAX;
        for _ in 0..TRIES {
            let start = Instant::now();
            let frames = trial.run(&self.request)?;
            quickest = quickest.min(start.elapsed());
            if budget.is_none_or(|budget| quickest <= budget) {
                return Ok(frames);
            }
        }
        let difference = Difference::new("sandbox", "a step ran more than a second past its deadline");
        Err(difference.between(format!("{:?}", budget.unwrap_or_default()), format!("{quickest:?}")).into())
    }
}

impl Check for Sandbox {
    fn stage(&self) -> Stage {
        Stage::Sandbox
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        let frames = self.run_in_time(trial)?;
        let bystander = self.steps[0].session;
        for (index, (step, frame)) in self.steps.iter().zip(&frames).enumerate() {
            step.judge(frame, trial.has(Feature::Actions)).map_err(|difference| match index {
                _ if step.session != bystander => difference.at(format!("step {}", index - 1)),
                0 | 1 => difference.at("the bystander, before the case"),
                _ => Difference { cause: "another session was harmed".to_owned(), ..difference },
            })?;
        }
        Ok(())
    }
}

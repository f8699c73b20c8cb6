//! Takes a script's steps on the reference runtime, for `dil render` and for the reference's `run`.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use dil_compiler::Compiler;
use dil_reconciler::Op;
use dil_runtime::{Environment, Options, Pool, PoolOptions, Program, Session, Theme, Update, ViewState};
use serde::Serialize;
use serde_json::{Value, json};

use crate::protocol::{Action, Event, Frame, ToolResult};

/// A pool of one `dil worker`, for programs of this compiler's catalog.
pub fn pool(dil: &Path, compiler: &Compiler) -> Pool {
    Pool::new(PoolOptions::new(dil, ["worker"]).with_workers(1).with_catalog(compiler.catalog().clone()))
}

/// One message, and what a script needs to remember of it.
pub struct Player<'a> {
    pool: &'a Pool,
    compiler: Compiler,
    options: Options,
    session: Session,
    /// The last program that rendered, and its own app data.
    last_good: Option<(Program, Value)>,
    /// What is merged over each program's own.
    app_data: Option<Value>,
    unanswered_tools: VecDeque<u64>,
}

/// What one step caused.
#[derive(Debug, Default)]
pub struct Played {
    /// What the session gave.
    pub update: Update,
    /// Why the step could not be taken, such as an event for a node that is not there.
    pub refusal: Option<String>,
}

impl<'a> Player<'a> {
    /// A player with no program yet.
    pub fn new(pool: &'a Pool, compiler: Compiler, options: Options, app_data: Option<Value>) -> Self {
        let session = pool.session(options.clone());
        Self {
            pool,
            compiler,
            options,
            session,
            last_good: None,
            app_data,
            unanswered_tools: VecDeque::new(),
        }
    }

    /// The session as it stands.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The session, for inputs that are no step of a script.
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Sets how long guest code may run in each later step.
    pub fn set_deadline(&mut self, deadline: Duration) {
        self.options.limits.deadline = deadline;
        self.session.set_deadline(deadline);
    }

    /// Takes one step. It fails only for a source past the compiler's limits, or a worker that cannot start.
    pub fn take(&mut self, action: &Action) -> Result<Played> {
        let update = match action {
            Action::Program(program) => {
                let own_data = program.app_data.clone().unwrap_or_else(|| json!({}));
                self.load(Program::new(&*program.code).with_constants(&program.constants), own_data)?
            }
            Action::Source(source) => self.load_output(&self.compiler.compile(source)?)?,
            Action::PartialSource(source) => self.load_output(&self.compiler.compile_partial(source)?)?,
            Action::Event(event) => match self.target(event) {
                Ok(node) => self.session.fire(node, &event.prop, &event.args)?,
                Err(refusal) => return Ok(Played::refused(refusal)),
            },
            Action::Trigger(trigger) => self.session.trigger(trigger.id, &trigger.args)?,
            Action::Reload {} => {
                self.options.state = self.session.state().clone();
                self.options.clock = self.session.clock();
                self.session = self.pool.session(self.options.clone());
                self.unanswered_tools.clear();
                self.load_again()?
            }
            Action::SetState(root) => {
                self.session.set_state(ViewState { root: root.clone(), ..self.session.state().clone() })?
            }
            Action::ToolResult(result) => match (self.unanswered_tools.pop_front(), result.clone()) {
                (Some(call), ToolResult::Data(data)) => self.session.answer_tool(call, Ok(data))?,
                (Some(call), ToolResult::Error(message)) => self.session.answer_tool(call, Err(message))?,
                (None, _) => return Ok(Played::refused("no tool is waiting for a result".to_owned())),
            },
            Action::Advance(milliseconds) => self.session.advance(Duration::from_millis(*milliseconds))?,
            Action::AppData(app_data) => {
                self.app_data = Some(app_data.clone());
                self.load_again()?
            }
            Action::Environment(wanted) => {
                let theme = if wanted.dark { Theme::Dark } else { Theme::Light };
                self.options.environment =
                    Environment { theme, width: wanted.width, ..self.options.environment };
                self.session.set_environment(self.options.environment)?
            }
        };
        self.unanswered_tools.extend(update.actions.iter().filter_map(|action| action.call));
        Ok(Played { update, refusal: None })
    }

    /// Runs what the compiler gave.
    pub fn load_output(&mut self, output: &dil_compiler::Output) -> Result<Update> {
        self.load(Program::new(&*output.code).with_constant_list(&output.constants), output.app_data())
    }

    fn load(&mut self, program: Program, own_data: Value) -> Result<Update> {
        let program = match &self.app_data {
            Some(over) => program.with_app_data(&merged(own_data.clone(), over)),
            None => program.with_app_data(&own_data),
        };
        let update = self.session.set_program(&program)?;
        if self.session.program() == Some(&program) {
            self.last_good = Some((program, own_data));
        }
        Ok(update)
    }

    fn load_again(&mut self) -> Result<Update> {
        self.last_good
            .clone()
            .map_or(Ok(Update::default()), |(program, own_data)| self.load(program, own_data))
    }

    fn target(&self, Event { node_type, nth, prop, .. }: &Event) -> Result<u32, String> {
        let tree = self.session.tree();
        let Some(node) = tree.find(node_type, *nth) else {
            let count = tree.root().descendants().filter(|node| node.type_name() == Some(node_type)).count();
            return Err(format!(
                "there is no {node_type} number {nth}: the tree has {count}, and they count from 0"
            ));
        };
        match node.prop(prop).and_then(|value| value.as_function()) {
            Some(_) => Ok(node.id()),
            None => Err(format!("{node_type} number {nth} has no handler {prop}")),
        }
    }

    /// The frame after a step, as the adapter protocol has it.
    pub fn frame(&self, played: &Played) -> Frame {
        Frame {
            tree: self.session.tree().to_json(),
            ops: played.update.ops.iter().map(to_json).collect(),
            state: self.session.state().root.clone(),
            actions: played.update.actions.iter().map(to_json).collect(),
            errors: played.errors(),
        }
    }

    /// What serialises as [`Player::frame`] does, and copies no tree.
    pub fn frame_view<'b>(&'b self, played: &'b Played) -> impl Serialize + use<'b> {
        #[derive(Serialize)]
        struct View<'b> {
            tree: &'b dil_reconciler::Tree,
            ops: &'b [Op],
            state: &'b dil_runtime::Snapshot,
            actions: &'b [dil_runtime::Action],
            errors: Vec<Value>,
        }
        let Update { ops, actions, .. } = &played.update;
        View {
            tree: self.session.tree(),
            ops,
            state: &self.session.state().root,
            actions,
            errors: played.errors(),
        }
    }
}

impl Played {
    fn refused(reason: String) -> Self {
        Self { refusal: Some(reason), ..Self::default() }
    }

    fn errors(&self) -> Vec<Value> {
        let refusal =
            self.refusal.iter().map(|reason| json!({"kind": "step", "name": "Error", "message": reason}));
        self.update.errors.iter().map(to_json).chain(refusal).collect()
    }
}

fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("every key is a string")
}

/// Objects are merged key by key, and any other value replaces.
fn merged(base: Value, over: &Value) -> Value {
    let (Value::Object(mut entries), Value::Object(over)) = (base, over) else { return over.clone() };
    for (key, value) in over {
        let entry = entries.entry(key).or_insert(Value::Null);
        *entry = merged(entry.take(), value);
    }
    entries.into()
}

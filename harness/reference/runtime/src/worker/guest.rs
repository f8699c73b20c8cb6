//! One session inside the worker: an input goes to the kernel, it settles, and the tree is diffed once.

use std::rc::Rc;
use std::time::{Duration, Instant};

use dil_reconciler::{Encoder, FunctionId, Op, Reconciler, Tree};
use rquickjs::Result;
use rustc_hash::FxHashMap;

use super::plan::{Callable, Plan, Planner};
use super::realm::{Engine, Realm};
use super::walk::{Rendered, Stop, Walker};
use super::{Defence, Types, wrap};
use crate::protocol::{self, Command, Opening, Parts, Reply};
use crate::{ErrorKind, GuestError, Limits};

#[derive(Default)]
pub(super) struct Answer {
    pub reply: Reply,
    pub descriptor: Vec<u8>,
    pub report: String,
    pub strings: String,
    /// They are here only so that freeing them comes after the reply.
    ops: Vec<Op>,
}

pub(super) struct Guest {
    limits: Limits,
    reconciler: Reconciler,
    encoder: Encoder,
    walker: Walker,
    planner: Planner,
    /// The last good program's, if it has one.
    good_plan: Option<Rc<Plan>>,
    /// The same for the new code in the input in hand.
    new_plan: Option<Option<Rc<Plan>>>,
    /// The functions in the tree that was last diffed.
    handlers: Vec<Callable>,
    /// Only without [`Defence::HandlerCheck`]: every function that the tree has had.
    former_handlers: FxHashMap<FunctionId, Callable>,
    /// The last committed render of the input in hand.
    rendered: Option<Rendered>,
    /// Whether the next render is the first of a new program.
    is_on_trial: bool,
    /// Whether that render was committed.
    is_accepted: bool,
    errors: Vec<GuestError>,
    /// Last, so that it is dropped after every value.
    realm: Realm,
}

impl Guest {
    pub fn open(
        engine: &Engine,
        realm: Realm,
        types: Rc<Types>,
        opening: Opening,
        first: &str,
    ) -> std::result::Result<Self, GuestError> {
        let failure = |error: &dyn std::fmt::Display| GuestError::new(ErrorKind::Crash, error.to_string());
        let mut tree = Tree::default();
        tree.apply(&opening.tree).map_err(|error| failure(&error))?;
        realm.impose(&opening.limits);
        let too_small = |_| failure(&"the limits leave no room for the kernel and the saved state");
        realm.kernel.receive.call::<_, ()>((first,)).map_err(too_small)?;
        Ok(Self {
            limits: opening.limits,
            reconciler: Reconciler::resume(&tree, opening.last_node_id, opening.last_function_id),
            encoder: Encoder::default(),
            walker: Walker::new(&realm.ctx, Rc::clone(&types)).map_err(too_small)?,
            planner: Planner::new(engine, &realm, types, opening.limits),
            good_plan: None,
            new_plan: None,
            handlers: Vec::new(),
            former_handlers: FxHashMap::default(),
            rendered: None,
            is_on_trial: false,
            is_accepted: false,
            errors: Vec::new(),
            realm,
        })
    }

    /// After an error the guest must be dropped: the kernel was stopped at some unknown point.
    pub fn perform(
        &mut self,
        engine: &Engine,
        command: Command,
        parts: Parts<&str>,
        deadline: Duration,
    ) -> std::result::Result<Answer, GuestError> {
        let report = self.run(engine, command, parts, deadline);
        // The guest can turn an interrupt into a rejected promise, and go on for a while.
        if self.realm.is_past_deadline() {
            return Err(GuestError::timeout(deadline));
        }
        self.realm.set_deadline(None);
        let report = report.map_err(|_| self.exhaustion())?;
        if report.len() > self.limits.output_bytes {
            let message = format!("the state and actions take more than {} bytes", self.limits.output_bytes);
            return Err(GuestError::new(ErrorKind::Limit, message));
        }

        let mut answer = Answer { report, ..Answer::default() };
        if let Some(Rendered { nodes, handlers, unknown_types }) = self.rendered.take() {
            answer.ops = self.reconciler.diff(nodes);
            let batch = self.encoder.encode(&answer.ops);
            answer.descriptor = batch.descriptor;
            (answer.strings, answer.reply.string_lengths) = protocol::join(&batch.attached_values);
            answer.reply.types = batch.types;
            self.handlers = handlers;
            self.errors.extend(unknown_types.iter().map(|name| {
                let name: String = name.chars().take(100).collect();
                GuestError::new(ErrorKind::Omitted, format!("`{name}` is not a component"))
            }));
        }
        if !engine.has(Defence::HandlerCheck) {
            for id in 1..=self.reconciler.last_function_id() {
                self.former_handlers.extend(self.handler(id).map(|handler| (id, handler)));
            }
        }
        answer.reply.accepted = std::mem::take(&mut self.is_accepted);
        if let Some(plan) = self.new_plan.take().filter(|_| answer.reply.accepted) {
            self.good_plan = plan;
        }
        answer.reply.last_function_id = self.reconciler.last_function_id();
        answer.reply.errors = std::mem::take(&mut self.errors);
        Ok(answer)
    }

    /// The kernel catches all that can be caught, so what gets out of it is the engine's own refusal.
    fn exhaustion(&self) -> GuestError {
        let thrown = self.realm.ctx.catch();
        let message =
            thrown.as_exception().filter(|_| thrown.is_uncatchable_error()).and_then(|error| error.message());
        let message = match message.as_deref() {
            None | Some("out of memory") => {
                format!("the program took more than {} bytes of memory", self.limits.memory_bytes)
            }
            Some(other) => other.chars().take(200).collect(),
        };
        GuestError::new(ErrorKind::Limit, message)
    }

    fn run(
        &mut self,
        engine: &Engine,
        command: Command,
        parts: Parts<&str>,
        deadline: Duration,
    ) -> Result<String> {
        let (ctx, mut body, mut script) = (&self.realm.ctx.clone(), None, None);
        if let Command::Load { has_code: true } = command {
            let types = &self.walker.types;
            let plan;
            (plan, body) = self.planner.plan(parts[0]).unzip();
            if plan.is_none() {
                match engine.compiler.compile(wrap::script(parts[0], types), true, &self.limits) {
                    Ok(bytecode) => script = Some(bytecode),
                    Err(error) => {
                        self.errors.push(error);
                        return Ok(String::new());
                    }
                }
            }
            self.new_plan = Some(plan);
        }
        self.realm.set_deadline(Instant::now().checked_add(deadline));

        let kernel = &self.realm.kernel;
        match command {
            Command::Load { .. } => {
                let [_, constants, app_data] = parts.map(|part| Some(part).filter(|json| !json.is_empty()));
                let arguments = || -> Result<_> {
                    let whole = script.map(|script| script.run(ctx)).transpose()?;
                    let constants =
                        constants.map(|json| self.planner.machine().constants.add(json)).transpose()?;
                    Ok((whole.or(body), constants, app_data.map(|json| ctx.json_parse(json)).transpose()?))
                };
                match arguments() {
                    Ok(arguments) => self.is_on_trial = kernel.load.call(arguments)?,
                    Err(_) => self.realm.note("program", ctx.catch())?,
                }
            }
            Command::Trigger { id, by_user } => match self.handler(id) {
                Some(handler) => match handler.function(self.planner.machine()) {
                    Ok(function) => kernel.trigger.call((function, parts[0], by_user))?,
                    Err(_) => self.realm.note("handler", ctx.catch())?,
                },
                None => self
                    .errors
                    .push(GuestError::new(ErrorKind::Handler, format!("function {id} is not in the tree"))),
            },
            Command::Receive => kernel.receive.call((parts[0],))?,
            Command::Advance(time) => {
                while self.realm.kernel.advance.call((time as f64,))? {
                    self.settle()?;
                }
            }
            Command::Types(_) | Command::Prepare(_) | Command::Open(_) | Command::Close => {
                unreachable!("these are for the worker")
            }
        }
        self.settle()?;
        self.realm.note_rejections()?;
        self.realm.kernel.report.call(())
    }

    fn handler(&self, id: FunctionId) -> Option<Callable> {
        let current = self.reconciler.handler(id).and_then(|index| self.handlers.get(index as usize));
        current.or_else(|| self.former_handlers.get(&id)).cloned()
    }

    /// Renders until nothing asks for another render. Only the deadline ends a program that always does.
    fn settle(&mut self) -> Result<()> {
        let Realm { kernel, ctx, .. } = &self.realm;
        loop {
            self.realm.run_jobs()?;
            if self.realm.is_past_deadline() {
                return Err(rquickjs::Error::Exception);
            }
            if !kernel.begin_render.call::<_, bool>(())? {
                return Ok(());
            }
            let is_on_trial = std::mem::take(&mut self.is_on_trial);
            match self.walker.render(kernel, self.planner.machine(), self.limits.output_bytes) {
                Ok(rendered) => {
                    self.rendered = Some(rendered);
                    self.is_accepted |= is_on_trial;
                    kernel.commit.call(())?
                }
                Err(Stop::Thrown) => kernel.abort.call((self.realm.survivable(ctx.catch())?,))?,
                Err(Stop::Limit(message)) => kernel.abort.call((message, "limit"))?,
            }
        }
    }
}

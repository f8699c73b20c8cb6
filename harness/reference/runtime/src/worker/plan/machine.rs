//! What a session's plans run on, and what it keeps between their calls.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use rquickjs::function::Opt;
use rquickjs::{Ctx, Exception, Function, Object, Result};
use rustc_hash::FxHashMap;

use super::Plan;
use super::constants::Sets;
use super::drawn::Drawn;
use super::engine::{self, Value};
use super::expr::Expr;
use super::run::Run;
use crate::worker::bytecode::Bytecode;
use crate::worker::compiler::Compiler;
use crate::worker::realm::Realm;
use crate::{GuestError, Limits};

/// No JavaScript value may own it: the collector could not see through it.
pub(in crate::worker) struct Machine {
    pub(super) ctx: Ctx<'static>,
    pub(super) compiler: Rc<Compiler>,
    pub(super) limits: Limits,
    pub(super) operators: Vec<Value>,
    pub(super) note: Function<'static>,
    /// The plan that rendered last. The slots and stand-ins hold its expressions.
    running: RefCell<Weak<Plan>>,
    /// The names that the render has declared so far.
    pub(super) slots: RefCell<Vec<Slot>>,
    pub constants: Sets,
    /// Markup that has to pass through the engine, such as an `{#each}`'s, by the empty object that stands for it.
    stand_ins: RefCell<FxHashMap<Value, Rc<Drawn>>>,
    /// The render's markup is outside the guest's heap, so it is held to that limit here.
    markup_bytes: Cell<usize>,
}

#[derive(Clone)]
pub(super) enum Slot {
    Value(Value),
    Deferred(Expr),
}

impl Machine {
    pub(super) fn new(realm: &Realm, compiler: Rc<Compiler>, limits: Limits) -> Self {
        let ctx = realm.ctx.clone();
        Self {
            compiler,
            limits,
            operators: realm.operators.clone(),
            note: realm.kernel.note.clone(),
            running: RefCell::default(),
            slots: RefCell::default(),
            constants: Sets::new(realm.kernel.constants.clone()),
            stand_ins: RefCell::default(),
            markup_bytes: Cell::new(0),
            ctx,
        }
    }

    pub(super) fn begin_render(&self, plan: &Rc<Plan>) -> Result<()> {
        self.end_render();
        self.running.replace(Rc::downgrade(plan));
        self.constants.follow_kernel()
    }

    /// Lets go of the render's markup.
    pub fn end_render(&self) {
        self.stand_ins.borrow_mut().clear();
        self.markup_bytes.set(0);
    }

    pub(super) fn is_running(&self, plan: &Rc<Plan>) -> bool {
        self.running.borrow().as_ptr() == Rc::as_ptr(plan)
    }

    pub(super) fn deferred(&self, slot: u32) -> Option<Expr> {
        if let Slot::Deferred(handler) = self.slots.borrow().get(slot as usize)? {
            Some(*handler)
        } else {
            None
        }
    }

    pub(super) fn hold_markup(&self, parts: usize) -> Result<()> {
        self.markup_bytes.update(|bytes| bytes + parts * size_of::<Drawn>());
        match self.markup_bytes.get() > self.limits.memory_bytes {
            true => Err(engine::throw_out_of_memory(&self.ctx)),
            false => Ok(()),
        }
    }

    pub(super) fn stand_in_for(&self, drawn: Drawn) -> Result<Value> {
        let stand_in = Object::new(self.ctx.clone())?.into_value();
        self.stand_ins.borrow_mut().insert(stand_in.clone(), Rc::new(drawn));
        Ok(stand_in)
    }

    /// The markup that an object stands for, and its plan.
    pub fn drawn(&self, stand_in: &Value) -> Option<(Rc<Drawn>, Rc<Plan>)> {
        let drawn = self.stand_ins.borrow().get(stand_in).cloned()?;
        Some((drawn, self.running.borrow().upgrade()?))
    }

    pub(super) fn undefined(&self) -> Value {
        Value::new_undefined(self.ctx.clone())
    }

    pub(super) fn compile(&self, script: String) -> std::result::Result<Bytecode, GuestError> {
        self.compiler.compile(script, true, &self.limits)
    }

    /// A function for the guest that owns neither the machine nor the plan.
    pub(super) fn function(
        &self,
        plan: &Rc<Plan>,
        body: impl Fn(Run, [Value; 4]) -> Result<Value> + 'static,
    ) -> Result<Value> {
        let plan = Rc::downgrade(plan);
        let call = move |ctx: Ctx<'static>, a: Opt<Value>, b: Opt<Value>, c: Opt<Value>, d: Opt<Value>| {
            let plan = plan.upgrade().ok_or_else(|| throw_replaced(&ctx))?;
            body(
                Run::of(&plan),
                [a, b, c, d].map(|given| given.0.unwrap_or_else(|| plan.machine.undefined())),
            )
        };
        Function::new(self.ctx.clone(), call).map(Into::into)
    }
}

pub(super) fn throw_replaced(ctx: &Ctx<'static>) -> rquickjs::Error {
    Exception::throw_type(ctx, "this function's program has been replaced")
}

//! What a plan's expressions mean. The engine does every operation, so each has JavaScript's own result.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};

use rquickjs::function::Opt;
use rquickjs::{Ctx, Exception, Function, Object, Result};
use rustc_hash::FxHashMap;

use super::engine::{self, List, Value};
use super::expr::{Expr, Item, Step};
use super::markup::{Built, Drawn, Filled, Markup};
use super::scripts::Script;
use crate::worker::realm::Realm;

/// What a session's plans run on. No JavaScript value may own it: the collector could not see through it.
pub(in crate::worker) struct Machine {
    pub(super) ctx: Ctx<'static>,
    /// The value of each name in scope.
    pub(super) slots: RefCell<Vec<Value>>,
    /// The text of the running program.
    code: RefCell<Rc<str>>,
    constants: RefCell<Value>,
    /// How many sets of constants there have been.
    generation: Cell<u64>,
    /// Markup that has to pass through the engine, such as an `{#each}`'s, by the empty object that stands for it.
    stand_ins: RefCell<FxHashMap<Value, Rc<Drawn>>>,
    /// The render's markup is outside the guest's heap, so it is held to that limit here.
    markup_bytes: Cell<usize>,
    memory_bytes: usize,
    pub(super) operators: Vec<Script>,
    note: Function<'static>,
}

impl Machine {
    pub(super) fn new(realm: &Realm, memory_bytes: usize) -> Self {
        let ctx = realm.ctx.clone();
        Self {
            slots: RefCell::default(),
            code: RefCell::default(),
            constants: RefCell::new(Value::new_undefined(ctx.clone())),
            generation: Cell::new(0),
            stand_ins: RefCell::default(),
            markup_bytes: Cell::new(0),
            memory_bytes,
            operators: realm.operators.iter().map(|function| Rc::new(function.clone().into())).collect(),
            note: realm.kernel.note.clone(),
            ctx,
        }
    }

    pub(super) fn begin_render(&self, code: &Rc<str>, constants: Value) {
        self.code.replace(Rc::clone(code));
        if self.constants.replace(constants.clone()) != constants {
            self.generation.update(|generation| generation + 1);
        }
    }

    /// Lets go of the render's markup.
    pub fn end_render(&self) {
        self.stand_ins.borrow_mut().clear();
        self.markup_bytes.set(0);
    }

    /// The markup that an object stands for.
    pub fn drawn(&self, stand_in: &Value) -> Option<Rc<Drawn>> {
        self.stand_ins.borrow().get(stand_in).cloned()
    }

    pub(super) fn run(&self, step: &Step) -> Result<()> {
        let (Step::One(expr) | Step::Many(expr, _)) = step;
        let first = self.slots.borrow().len();
        let value = self.evaluate(expr)?;
        // An `{#each}` in it leaves its parameters behind.
        self.slots.borrow_mut().truncate(first);
        match step {
            Step::One(_) => self.slots.borrow_mut().push(value),
            Step::Many(_, count) => {
                for index in 0..*count {
                    let item = engine::item(&value, index)?;
                    self.slots.borrow_mut().push(item);
                }
            }
        }
        Ok(())
    }

    pub(super) fn evaluate(&self, expr: &Expr) -> Result<Value> {
        match expr {
            Expr::Literal(value) | Expr::Callback(value, _) => Ok(value.clone()),
            // A program can keep an `{#each}`'s function and call it in another render, when the slot may be gone.
            Expr::Name(slot) => {
                Ok(self.slots.borrow().get(*slot).cloned().unwrap_or_else(|| self.undefined()))
            }
            Expr::Constant(index) => self.constant(*index),
            Expr::Member(object, key) => engine::member(&self.evaluate(object)?, key),
            Expr::Call(callee, arguments) => {
                let (callee, receiver) = match &**callee {
                    Expr::Member(object, key) => {
                        let receiver = self.evaluate(object)?;
                        (engine::member(&receiver, key)?, Some(receiver))
                    }
                    callee => (self.evaluate(callee)?, None),
                };
                self.list(arguments)?.call(&callee, receiver.as_ref())
            }
            Expr::Markup(_) => {
                let (drawn, stand_in) = (self.draw(expr)?, Object::new(self.ctx.clone())?.into_value());
                self.stand_ins.borrow_mut().insert(stand_in.clone(), Rc::new(drawn));
                Ok(stand_in)
            }
            Expr::Array(items) => self.list(items)?.into_array(),
            Expr::Object(entries) => {
                let object = Object::new(self.ctx.clone())?.into_value();
                for (key, value) in entries {
                    engine::define(&object, key, &self.evaluate(value)?)?;
                }
                Ok(object)
            }
            Expr::Choice(parts) => self.evaluate(self.choose(parts)?),
            Expr::Logical(parts, goes_on_if) => {
                let left = self.evaluate(&parts[0])?;
                if engine::is_truthy(&left) == *goes_on_if { self.evaluate(&parts[1]) } else { Ok(left) }
            }
            Expr::Guard(parts, written) => {
                self.evaluate(&parts[0]).or_else(|_| self.swallow(written, &parts[1]))
            }
            Expr::Script(script, arguments) => {
                self.list(arguments)?.call(script.get().expect("a plan runs once it is compiled"), None)
            }
            Expr::Shared(expr) => self.evaluate(expr),
        }
    }

    fn draw(&self, expr: &Expr) -> Result<Drawn> {
        match expr.unshared() {
            Expr::Markup(markup) if markup.is_static => Ok(Drawn::Static(Rc::clone(markup))),
            Expr::Markup(markup) => self.fill(markup).map(Drawn::Markup),
            Expr::Choice(parts) => self.draw(self.choose(parts)?),
            Expr::Guard(parts, written) => {
                self.draw(&parts[0]).or_else(|_| self.swallow(written, &parts[1]).map(Drawn::Value))
            }
            other => self.evaluate(other).map(Drawn::Value),
        }
    }

    pub fn fill(&self, markup: &Rc<Markup>) -> Result<Filled> {
        let parts = 1 + markup.props.read(&self.code.borrow()) + markup.children.len();
        self.markup_bytes.update(|bytes| bytes + parts * size_of::<Drawn>());
        if self.markup_bytes.get() > self.memory_bytes {
            return Err(engine::throw_out_of_memory(&self.ctx));
        }
        let values = markup.computed().map(|expr| self.evaluate(expr)).collect::<Result<_>>()?;
        let mut children = Vec::with_capacity(markup.children.len());
        for child in &markup.children {
            children.push(self.draw(child)?);
        }
        Ok(Filled { markup: Rc::clone(markup), values, children })
    }

    /// The constants of a static element, as they are now, and their generation.
    pub fn constants_of(&self, markup: &Markup) -> Result<(Vec<(u32, Value)>, u64)> {
        let mut indexes = Vec::new();
        markup.add_constants(&mut indexes);
        let constants = indexes.into_iter().map(|index| Ok((index, self.constant(index)?)));
        Ok((constants.collect::<Result<_>>()?, self.generation.get()))
    }

    /// Whether its constants are still the program's.
    pub fn still_holds(&self, built: &mut Built) -> bool {
        let is_same =
            |(index, then): &(u32, Value)| self.constant(*index).is_ok_and(|now| now.strict_eq(then));
        let holds = built.generation == self.generation.get() || built.constants.iter().all(is_same);
        built.generation = if holds { self.generation.get() } else { built.generation };
        holds
    }

    fn constant(&self, index: u32) -> Result<Value> {
        let constants = self.constants.borrow().clone();
        engine::item(&constants, index)
    }

    pub(super) fn undefined(&self) -> Value {
        Value::new_undefined(self.ctx.clone())
    }

    fn choose<'a>(&self, [test, yes, no]: &'a [Expr; 3]) -> Result<&'a Expr> {
        Ok(if engine::is_truthy(&self.evaluate(test)?) { yes } else { no })
    }

    fn list(&self, exprs: &[Expr]) -> Result<List<'_>> {
        let mut list = List::with_capacity(&self.ctx, exprs.len());
        for expr in exprs {
            list.push(&self.evaluate(expr)?);
        }
        Ok(list)
    }

    /// Reports the pending exception and gives the guard's other value, unless `catch` would not catch it.
    fn swallow(&self, written: &Range<usize>, failure: &Expr) -> Result<Value> {
        let thrown = self.ctx.catch();
        if thrown.is_uncatchable_error() {
            return Err(self.ctx.throw(thrown));
        }
        let code = Rc::clone(&self.code.borrow());
        let expression = code.get(written.clone()).unwrap_or_default();
        self.note.call::<_, ()>((
            "swallowed",
            thrown,
            &expression[..expression.floor_char_boundary(2048)],
        ))?;
        self.evaluate(failure)
    }

    pub(super) fn callback(self: &Rc<Self>, item: Item) -> Result<Expr> {
        let item = Rc::new(item);
        let function = self.function(Rc::downgrade(&item), |machine, item, arguments| {
            let mut slots = machine.slots.borrow_mut();
            slots.resize_with(item.slots.start, || machine.undefined());
            slots.extend(arguments.into_iter().take(item.slots.len()));
            drop(slots);
            machine.evaluate(&item.body)
        })?;
        Ok(Expr::Callback(function, item))
    }

    /// A function for the guest that owns neither the machine nor its subject.
    pub(super) fn function<T: 'static>(
        self: &Rc<Self>,
        subject: Weak<T>,
        body: fn(&Self, &T, [Value; 4]) -> Result<Value>,
    ) -> Result<Value> {
        let machine = Rc::downgrade(self);
        let call = move |ctx: Ctx<'static>, a: Opt<Value>, b: Opt<Value>, c: Opt<Value>, d: Opt<Value>| {
            let Some((machine, subject)) = machine.upgrade().zip(subject.upgrade()) else {
                return Err(Exception::throw_type(&ctx, "this function's program has been replaced"));
            };
            body(&machine, &subject, [a, b, c, d].map(|given| given.0.unwrap_or_else(|| machine.undefined())))
        };
        Function::new(self.ctx.clone(), call).map(Into::into)
    }
}

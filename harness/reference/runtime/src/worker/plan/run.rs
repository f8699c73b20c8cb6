//! What a plan's expressions mean. The engine does every operation but the simplest, so each has JavaScript's own
//! result.

use std::rc::Rc;

use rquickjs::{Exception, Object, Result};

use super::Plan;
use super::engine::{self, Arguments, Key, Value};
use super::expr::{Expr, List, Span, Step};
use super::machine::{self, Machine, Slot};
use super::operators::{self, ENCLOSE};
use super::syntax::Syntax;

/// A plan, on its machine.
#[derive(Clone, Copy)]
pub(in crate::worker) struct Run<'a> {
    pub plan: &'a Rc<Plan>,
    pub machine: &'a Machine,
    pub syntax: &'a Syntax,
    /// Those of the open `{#each}`s.
    parameters: &'a [Value],
}

impl<'a> Run<'a> {
    pub fn of(plan: &'a Rc<Plan>) -> Self {
        Self { plan, machine: &plan.machine, syntax: &plan.syntax, parameters: &[] }
    }

    pub(super) fn step(&self, step: Step) -> Result<()> {
        let push = |slot| self.machine.slots.borrow_mut().push(slot);
        match step {
            Step::One(expr) => self.evaluate(expr).map(Slot::Value).map(push),
            Step::Many(expr, count) => {
                let items = self.evaluate(expr)?;
                (0..count).try_for_each(|index| engine::item(&items, index).map(Slot::Value).map(push))
            }
            Step::Deferred(expr) => {
                push(Slot::Deferred(expr));
                Ok(())
            }
        }
    }

    pub fn evaluate(&self, expr: Expr) -> Result<Value> {
        let (ctx, syntax) = (&self.machine.ctx, self.syntax);
        match expr {
            Expr::Undefined => Ok(self.machine.undefined()),
            Expr::Null => Ok(Value::new_null(ctx.clone())),
            Expr::Bool(flag) => Ok(Value::new_bool(ctx.clone(), flag)),
            Expr::Number(number) => Ok(Value::new_number(ctx.clone(), number)),
            Expr::Text(text) => engine::string(ctx, syntax.text(text)),
            Expr::Name(slot) => self.name(slot as usize),
            Expr::Parameter(index) => Ok(self.parameters[index as usize].clone()),
            Expr::Global(name) => self.global(syntax.text(name)),
            Expr::Composite(index) => self.composite(index),
            Expr::Constant(index) => self.machine.constants.get(index)?.into_value(ctx),
            Expr::Member(object, name) => {
                engine::member(&self.evaluate(syntax.at(object))?, syntax.text(name))
            }
            Expr::Call(parts) => self.call(syntax.list(parts)),
            Expr::Array(items) => self.arguments(syntax.list(items))?.into_array(),
            Expr::Object(entries) => self.object(syntax.list(entries).as_chunks().0),
            Expr::Operation(operator, operands) => {
                self.operation(usize::from(operator), syntax.list(operands))
            }
            Expr::Choice(parts) => self.evaluate(self.choose(parts)?),
            Expr::Logical(goes_on_if, List(first, _)) => match self.evaluate(syntax.at(first))? {
                left if engine::is_truthy(&left) == goes_on_if => self.evaluate(syntax.at(first + 1)),
                left => Ok(left),
            },
            Expr::Guard(value, written) => {
                self.evaluate(syntax.at(value)).or_else(|_| self.swallow(value, written))
            }
            Expr::Markup(_) => self.machine.stand_in_for(self.draw(expr)?),
            Expr::Item(body, count) => self.item(body, count),
            Expr::Script(script, arguments) | Expr::Handler(script, arguments) => {
                let function = syntax.scripts[script as usize].function(self.machine)?;
                self.arguments(syntax.list(arguments))?.call(function, None)
            }
        }
    }

    fn name(&self, slot: usize) -> Result<Value> {
        let deferred = match self.machine.slots.borrow().get(slot) {
            Some(Slot::Value(value)) => return Ok(value.clone()),
            Some(Slot::Deferred(expr)) => *expr,
            // A program can keep an `{#each}`'s function, and call it before a later render has come this far.
            None => return Ok(self.machine.undefined()),
        };
        let function = self.evaluate(deferred)?;
        self.machine.slots.borrow_mut()[slot] = Slot::Value(function.clone());
        Ok(function)
    }

    /// No global holds `undefined`. The message is the engine's, which cuts a long name.
    fn global(&self, name: &str) -> Result<Value> {
        let ctx = &self.machine.ctx;
        match engine::member(&ctx.globals(), name)? {
            value if value.is_undefined() => {
                Err(Exception::throw_reference(ctx, &format!("{name:.63} is not defined")))
            }
            value => Ok(value),
        }
    }

    fn operation(&self, operator: usize, operands: &[Expr]) -> Result<Value> {
        let left = self.evaluate(operands[0])?;
        let right =
            operands.get(1).map_or_else(|| Ok(self.machine.undefined()), |&right| self.evaluate(right))?;
        match operators::shortcut(operator, &left, &right) {
            Some(value) => Ok(value),
            None => engine::call(&self.machine.operators[operator], None, &[left, right]),
        }
    }

    fn call(&self, parts: &[Expr]) -> Result<Value> {
        let (callee, receiver) = match parts[0] {
            Expr::Member(object, name) => {
                let receiver = self.evaluate(self.syntax.at(object))?;
                (engine::member(&receiver, self.syntax.text(name))?, Some(receiver))
            }
            callee => (self.evaluate(callee)?, None),
        };
        self.arguments(&parts[1..])?.call(&callee, receiver.as_ref())
    }

    fn object(&self, entries: &[[Expr; 2]]) -> Result<Value> {
        let object = Object::new(self.machine.ctx.clone())?.into_value();
        for &[name, value] in entries {
            let key = Key::new(&self.machine.ctx, self.syntax.as_text(name).unwrap_or_default())?;
            engine::define(&object, &key, &self.evaluate(value)?)?;
        }
        Ok(object)
    }

    pub(super) fn choose(&self, List(test, _): List) -> Result<Expr> {
        let holds = engine::is_truthy(&self.evaluate(self.syntax.at(test))?);
        Ok(self.syntax.at(test + if holds { 1 } else { 2 }))
    }

    pub(super) fn arguments(&self, exprs: &[Expr]) -> Result<Arguments<'a>> {
        let mut arguments = Arguments::new(&self.machine.ctx);
        for &expr in exprs {
            arguments.push(&self.evaluate(expr)?);
        }
        Ok(arguments)
    }

    /// Reports the pending exception and gives the guard's other value, unless `catch` would not catch it.
    pub(super) fn swallow(&self, guarded: u32, written: Span) -> Result<Value> {
        let thrown = self.machine.ctx.catch();
        if thrown.is_uncatchable_error() {
            return Err(self.machine.ctx.throw(thrown));
        }
        let expression = self.syntax.text(written);
        self.machine.note.call::<_, ()>((
            "swallowed",
            thrown,
            &expression[..expression.floor_char_boundary(2048)],
        ))?;
        self.evaluate(self.syntax.at(guarded + 1))
    }

    /// A list's `map` may call the function at any time, so the engine holds the outer loops' parameters for it.
    fn item(&self, body: u32, count: u8) -> Result<Value> {
        let known = self.plan.items.borrow().get(&body).cloned();
        let outer = self.parameters.len();
        let function = known.map_or_else(|| self.make_item(body, count, outer), Ok)?;
        if outer == 0 {
            return Ok(function);
        }
        engine::call(&self.machine.operators[ENCLOSE], None, &[&[function], self.parameters].concat())
    }

    fn make_item(&self, body: u32, count: u8, outer: usize) -> Result<Value> {
        let function = self.machine.function(self.plan, move |run, [value, index, enclosed, _]| {
            if !run.machine.is_running(run.plan) {
                return Err(machine::throw_replaced(&run.machine.ctx));
            }
            let own = [value, index].into_iter().take(count.into()).map(Ok);
            let parameters: Vec<_> =
                (0..outer as u32).map(|at| engine::item(&enclosed, at)).chain(own).collect::<Result<_>>()?;
            Run { parameters: &parameters, ..run }.evaluate(run.syntax.at(body))
        })?;
        self.plan.items.borrow_mut().insert(body, function.clone());
        Ok(function)
    }
}

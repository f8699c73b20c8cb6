//! Runs a program in the compiler's spelling without having QuickJS compile all of it.
//!
//! QuickJS compiles every function before it runs any, at about 100 ns a byte, and a stream gives a new program at
//! each tick. But most of a program is elements, guards, literals and names. A plan holds those as a tree of
//! expressions, and leaves to QuickJS only the rest, such as callbacks, in pieces that are kept by their text. The
//! next plan takes over all that stands before the first change.
//!
//! Names are passed to those pieces by value. So a program that assigns to a declared name gets no plan, nor does one
//! in another spelling or with a syntax error. It is compiled whole, and behaves the same, but for what
//! docs/runtime.md lists.

mod constants;
mod drawn;
mod engine;
mod expr;
mod library;
mod machine;
pub(super) mod operators;
mod parse;
mod planner;
mod run;
mod scripts;
mod syntax;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rquickjs::{Object, Result};
use rustc_hash::FxHashMap;

use self::drawn::Built;
pub(super) use self::drawn::{Callable, Drawn, Leaf};
use self::engine::Value;
pub(super) use self::expr::{Expr, Markup};
use self::expr::{Span, Step};
pub(super) use self::library::Libraries;
use self::library::Library;
pub(super) use self::machine::Machine;
use self::machine::Slot;
pub(super) use self::planner::Planner;
pub(super) use self::run::Run;
use self::syntax::{Mark, Syntax};

/// A program that is ready to run, for as long as this is held.
pub(super) struct Plan {
    machine: Rc<Machine>,
    syntax: Syntax,
    head: Rc<Head>,
    tree: Expr,
    /// The root's.
    key: Span,
    /// The values of the given names, once it is loaded.
    given: RefCell<Vec<Value>>,
    /// An array of the library's functions, once one is needed.
    composites: OnceCell<Value>,
    /// The function of each `{#each}` that has run, by its body.
    items: RefCell<FxHashMap<u32, Value>>,
    /// The static elements that have been drawn, by their ids.
    built: RefCell<FxHashMap<u32, Rc<Built>>>,
}

/// All that stands before the tree.
struct Head {
    /// How many of the kernel's arguments have names: `DIL`, `__dil`, `GenUI`, and perhaps the guard.
    given: usize,
    library: Rc<Library>,
    /// Its script, in this realm.
    loaded_library: OnceCell<Value>,
    /// The names of the slots after the given ones.
    declares: Vec<Span>,
    steps: Vec<Step>,
    length: usize,
    mark: Mark,
}

impl Run<'_> {
    /// The program's body, which ends in `DIL.render(__dil.jsx(root,{key}))`.
    fn load(self, given: [Value; 4]) -> Result<Value> {
        self.plan.given.replace(given[..self.plan.head.given].to_vec());
        let props = Object::new(self.machine.ctx.clone())?;
        props.set("key", self.syntax.text(self.plan.key))?;
        let root = self.machine.function(self.plan, |run, _| run.render())?;
        call_method(&given[0], "render", &[call_method(&given[1], "jsx", &[root, props.into_value()])?])
    }

    fn render(self) -> Result<Value> {
        let (given, composites) =
            (self.plan.given.borrow().clone(), self.plan.head.library.declares.len() as u32);
        let composites = (0..composites).map(|index| Slot::Deferred(Expr::Composite(index)));
        self.machine.slots.borrow_mut().splice(.., given.into_iter().map(Slot::Value).chain(composites));
        self.machine.begin_render(self.plan)?;
        self.plan.head.steps.iter().try_for_each(|&step| self.step(step))?;
        self.evaluate(self.plan.tree)
    }

    fn composite(&self, index: u32) -> Result<Value> {
        let Head { library, loaded_library, .. } = &*self.plan.head;
        let (bytecode, arguments) = library.script.as_ref().expect("it declares this one");
        let load = || engine::item(&scripts::functions(&self.machine.ctx, bytecode)?, 0);
        let declare = || self.arguments(arguments)?.call(engine::once(loaded_library, load)?, None);
        engine::item(engine::once(&self.plan.composites, declare)?, index)
    }
}

fn call_method(facade: &Value, name: &str, values: &[Value]) -> Result<Value> {
    engine::call(&engine::member(facade, name)?, Some(facade), values)
}

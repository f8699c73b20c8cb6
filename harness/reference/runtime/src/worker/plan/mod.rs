//! Runs a program in the compiler's spelling without having QuickJS compile all of it.
//!
//! QuickJS compiles every function before it runs any, at about 100 ns a byte, and a stream gives a new program at
//! each tick. But most of a program is elements, guards, literals and names. A plan holds those as a tree of
//! expressions, and leaves to QuickJS only the rest, such as handlers, in pieces that are kept by their text. The
//! next plan takes over all that stands before the first change.
//!
//! Names are passed to those pieces by value. So a program that assigns to a declared name gets no plan, nor does one
//! in another spelling or with a syntax error. It is compiled whole, and behaves the same.

mod engine;
mod expr;
mod machine;
pub(super) mod markup;
pub(super) mod operators;
mod parse;
mod scripts;

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rquickjs::{Ctx, Result};

use self::engine::{Key, Value};
use self::expr::{Expr, Step};
pub(super) use self::machine::Machine;
use self::parse::{Children, Names, Parser};
use self::scripts::{Batches, Scripts};
use super::Types;
use super::compiler::Compiler;
use super::realm::Realm;
use crate::Limits;

/// The names that every program has, by slot. The last exists only if the program declares it.
const GIVEN: [&str; 4] = ["DIL", "__dil", "GenUI", "__dilSafe"];

const GUARD: &str =
    "function __dilSafe(evaluate,failureValue){try{return evaluate()}catch{return failureValue}}";
const ROOT: &str = "DIL.render(__dil.jsx(()=>{";
const FIRST_STATEMENT: &str = "const __dilConstants=DIL.useConstants();";

/// A program that is ready to run, for as long as this is held.
pub(super) struct Plan {
    code: Rc<str>,
    head: Rc<Head>,
    tree: Expr,
    /// The call of `DIL.render`.
    start: Expr,
    /// The slots that are filled once: the given names, and the composites.
    base: RefCell<Vec<Value>>,
}

/// All that stands before the tree.
struct Head {
    given: usize,
    library: Option<Step>,
    /// `DIL.useConstants()`
    constants: Expr,
    steps: Vec<Step>,
    length: usize,
}

/// Makes one session's plans.
pub(super) struct Planner {
    machine: Rc<Machine>,
    scripts: Scripts,
    /// What the last program leaves for the next.
    code: Rc<str>,
    head: Option<(Rc<Head>, Names)>,
    children: Children,
}

impl Planner {
    pub fn new(realm: &Realm, limits: &Limits) -> Self {
        let machine = Rc::new(Machine::new(realm, limits.memory_bytes));
        Self {
            machine,
            scripts: Scripts::default(),
            code: Rc::default(),
            head: None,
            children: Children::default(),
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The plan, and the body for the kernel's `load`. Nothing if the program must be compiled whole.
    ///
    /// `meanwhile` may be called while scripts compile on another thread.
    pub fn plan(
        &mut self,
        code: &str,
        types: &Types,
        compiler: &Compiler,
        limits: &Limits,
        meanwhile: impl FnOnce(),
    ) -> Option<(Rc<Plan>, Value)> {
        let unchanged = common_prefix(self.code.as_bytes(), code.as_bytes());

        self.code = code.into();
        self.head.take_if(|(head, _)| head.length > unchanged);
        // What follows a child decides how it is read.
        self.children.retain(|_, (end, _)| *end < unchanged);
        self.children.reserve((code.len() - unchanged) / 64);

        let planned = self.parse(code, types, compiler, limits, meanwhile).and_then(|plan| {
            let body = self.machine.function(Rc::downgrade(&plan), Plan::load).ok()?;
            Some((plan, body))
        });
        if planned.is_none() {
            // The heap may have been full.
            self.machine.ctx.catch();
            (self.head, self.children) = Default::default();
        }
        self.scripts.sweep();
        planned
    }

    fn parse(
        &mut self,
        code: &str,
        types: &Types,
        compiler: &Compiler,
        limits: &Limits,
        meanwhile: impl FnOnce(),
    ) -> Option<Rc<Plan>> {
        let scripts = Batches::new(&mut self.scripts, &self.machine.ctx, compiler, limits);
        let mut parser = Parser::new(code, &self.machine, types, scripts, &mut self.children);
        parser.has_guard = parser.cursor.eat(GUARD);
        let head = match self.head.take() {
            Some((head, names)) => {
                parser.names = names;
                parser.seek(head.length);
                head
            }
            None => Rc::new(Head::parse(&mut parser)?),
        };
        let tree = parser.tree()?;
        let key = epilogue(&mut parser)?;
        parser.scripts.finish(meanwhile)?;
        self.head = Some((Rc::clone(&head), parser.names));

        let ctx = &self.machine.ctx;
        let props =
            Expr::Object(vec![(Key::new(ctx, "key").ok()?, Expr::Literal(engine::string(ctx, key).ok()?))]);
        let (render, jsx) = (method(ctx, "DIL", "render")?, method(ctx, "__dil", "jsx")?);
        let mut is_whole = true;
        let plan = Rc::new_cyclic(|plan: &Weak<Plan>| {
            let root = self.machine.function(plan.clone(), Plan::render).ok().map(Expr::Literal);
            is_whole = root.is_some();
            let start = Expr::Call(render, vec![Expr::Call(jsx, root.into_iter().chain([props]).collect())]);
            Plan { code: Rc::clone(&self.code), head, tree, start, base: RefCell::default() }
        });
        is_whole.then_some(plan)
    }
}

impl Head {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let given = GIVEN.len() - usize::from(!parser.has_guard);
        parser.names.extend(GIVEN.into_iter().map(Box::from).zip(0..given));
        let functions =
            parser.statements(ROOT).filter(|_| parser.cursor.rest.starts_with(FIRST_STATEMENT))?;
        let mut library = None;
        if !functions.is_empty() {
            let (function, arguments, count) = parser.library(&functions)?;
            let script = parser.scripts.library(&function)?;
            library = Some(Step::Many(Expr::Script(script, arguments), count));
        }
        let statements = parser.statements("return ")?;
        let constants = Expr::Call(method(&parser.machine.ctx, "DIL", "useConstants")?, Vec::new());
        Some(Self { given, library, constants, steps: parser.steps(statements), length: parser.at() })
    }
}

fn method(ctx: &Ctx<'static>, facade: &str, name: &str) -> Option<Box<Expr>> {
    let slot = GIVEN.iter().position(|given| *given == facade)?;
    Some(Box::new(Expr::Member(Box::new(Expr::Name(slot)), Key::new(ctx, name).ok()?)))
}

/// The root's key. One comment may follow the program.
fn epilogue<'a>(parser: &mut Parser<'a>) -> Option<&'a str> {
    let cursor = &mut parser.cursor;
    cursor.expect(";},{\"key\":")?;
    let key = cursor.string().filter(|_| cursor.eat("}));"))?;
    let rest = cursor.rest.trim_ascii();
    let is_comment = || {
        rest.strip_prefix("/*")
            .and_then(|rest| rest.split_once("*/"))
            .is_some_and(|(_, after)| after.is_empty())
    };
    (rest.is_empty() || is_comment()).then_some(key)
}

impl Plan {
    fn load(machine: &Machine, plan: &Self, given: [Value; 4]) -> Result<Value> {
        machine.slots.replace(given.into_iter().take(plan.head.given).collect());
        plan.head.library.iter().try_for_each(|library| machine.run(library))?;
        plan.base.replace(machine.slots.borrow().clone());
        machine.evaluate(&plan.start)
    }

    fn render(machine: &Machine, plan: &Self, _: [Value; 4]) -> Result<Value> {
        machine.slots.borrow_mut().clone_from(&plan.base.borrow());
        machine.begin_render(&plan.code, machine.evaluate(&plan.head.constants)?);
        plan.head.steps.iter().try_for_each(|step| machine.run(step))?;
        machine.evaluate(&plan.tree)
    }
}

fn common_prefix(old: &[u8], new: &[u8]) -> usize {
    const STRIDE: usize = 64;
    let strides =
        old.as_chunks::<STRIDE>().0.iter().zip(new.as_chunks().0).take_while(|(old, new)| old == new);
    let same = strides.count() * STRIDE;
    same + old[same..].iter().zip(&new[same..]).take_while(|(old, new)| old == new).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worker::intl::Region;
    use crate::worker::realm::Engine;

    /// The scripts that are compiled for a root with this body, or nothing if it gets no plan.
    fn scripts(body: &str) -> Option<Vec<String>> {
        let engine = Engine::new(Vec::new()).unwrap();
        let realm = Realm::new(&engine, Region::parse("en-US", "UTC").unwrap()).unwrap();
        let (limits, types) = (Limits::default(), ["box".into()].into_iter().collect());
        let mut planner = Planner::new(&realm, &limits);
        let code = format!("{GUARD}\n\n{ROOT}{FIRST_STATEMENT}{body};}},{{\"key\":\"body:0\"}}));");
        let _plan = planner.plan(&code, &types, &engine.compiler, &limits, || {})?;
        Some(planner.scripts.texts())
    }

    #[test]
    fn only_what_is_not_plain_is_compiled() {
        let body = r#"const [n,set] = DIL.useState([1],{key:"n"})
            const a = __dilSafe(()=>({b:n.length>1?"s":null}),undefined)
            return __dil.jsx("box",{"gap":2,"onClick":()=>set(a)},__dilSafe(()=>((n).map((k)=>__dilSafe(()=>(`${k}`),null))),[]))"#;
        assert_eq!(scripts(body).unwrap(), ["(a,set,)=>()=>set(a)", "(k,)=>`${k}`"]);
    }

    #[test]
    fn more_children_than_a_call_takes_need_no_script() {
        let body =
            format!("return __dil.jsx(\"box\",null,[null{}])", ",__dil.jsx(\"box\",null)".repeat(70_000));
        assert_eq!(scripts(&body), Some(Vec::new()));
    }

    #[test]
    fn what_a_plan_cannot_run_gets_none() {
        for body in
            ["const a=__dilSafe(()=>(1),undefined)\nreturn [a++]", "return [1 2]", "if(1);return null"]
        {
            assert_eq!(scripts(body), None, "{body}");
        }
    }
}

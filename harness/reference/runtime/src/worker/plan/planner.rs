//! Makes each of a session's plans from its text, and from what the last one leaves.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::Plan;
use super::engine::Value;
use super::library::Libraries;
use super::machine::Machine;
use super::parse::Parser;
use super::scripts::{Batches, Scripts};
use super::syntax::Child;
use crate::Limits;
use crate::worker::Types;
use crate::worker::realm::{Engine, Realm};

pub(in crate::worker) struct Planner {
    machine: Rc<Machine>,
    libraries: Rc<Libraries>,
    types: Rc<Types>,
    scripts: Scripts,
    last: Option<Last>,
}

/// What a program leaves for the next.
struct Last {
    plan: Rc<Plan>,
    children: Vec<Child>,
    /// An element that is still open is read again each time, and its old parts stay behind. So once there are this
    /// many expressions, nothing is taken over.
    most_exprs: usize,
}

impl Planner {
    pub fn new(engine: &Engine, realm: &Realm, types: Rc<Types>, limits: Limits) -> Self {
        let machine = Rc::new(Machine::new(realm, Rc::clone(&engine.compiler), limits));
        Self {
            machine,
            libraries: Rc::clone(&engine.libraries),
            types,
            scripts: Scripts::default(),
            last: None,
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The plan, and the body for the kernel's `load`. Nothing if the program must be compiled whole.
    pub fn plan(&mut self, code: &str) -> Option<(Rc<Plan>, Value)> {
        self.last = self.read(code);
        self.scripts.sweep();
        let planned = self.last.as_ref().and_then(|Last { plan, .. }| {
            Some((Rc::clone(plan), self.machine.function(plan, |run, given| run.load(given)).ok()?))
        });
        if planned.is_none() {
            // The heap may have been full.
            self.machine.ctx.catch();
        }
        planned
    }

    fn read(&mut self, code: &str) -> Option<Last> {
        let scripts = Batches::new(&mut self.scripts, &self.machine);
        let last = self.last.take().and_then(|last| last.unchanged_in(code));
        let most_exprs = last.as_ref().map(|last| last.most_exprs);
        let mut parser = Parser::new(code, &self.types, scripts);
        let (head, built) = match last {
            Some(Last { plan, children, .. }) => {
                let kept = parser.resume(&plan.syntax, &plan.head, children);
                let mut built = plan.built.take();
                built.retain(|&id, _| id <= kept.exprs);
                (Rc::clone(&plan.head), built.into())
            }
            None => (Rc::new(parser.head(&self.libraries, &self.machine)?), RefCell::default()),
        };
        let (tree, key) = parser.root()?;
        let Parser { scripts, syntax, children, .. } = parser;
        scripts.finish()?;

        let most_exprs = most_exprs.unwrap_or(4 * syntax.exprs.len() + 4096);
        let plan = Rc::new(Plan {
            machine: Rc::clone(&self.machine),
            syntax,
            head,
            tree,
            key,
            given: RefCell::default(),
            composites: OnceCell::new(),
            items: RefCell::default(),
            built,
        });
        Some(Last { plan, children, most_exprs })
    }
}

impl Last {
    /// What of it the next program can take over, if that is at least the head.
    fn unchanged_in(mut self, code: &str) -> Option<Self> {
        let unchanged = common_prefix(self.plan.syntax.code.as_bytes(), code.as_bytes());
        // What follows a child decides how it is read.
        self.children.truncate(self.children.partition_point(|child| (child.written.1 as usize) < unchanged));
        (self.plan.head.length <= unchanged && self.plan.syntax.exprs.len() < self.most_exprs).then_some(self)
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
    use crate::worker::plan::parse::{FIRST_STATEMENT, GUARD, ROOT};

    fn with_planner<T>(work: impl FnOnce(&mut Planner) -> T) -> T {
        let engine = Engine::new(Vec::new()).unwrap();
        let realm = Realm::new(&engine, Region::parse("en-US", "UTC").unwrap()).unwrap();
        let types = Rc::new(["box".into()].into_iter().collect());
        work(&mut Planner::new(&engine, &realm, types, Limits::default()))
    }

    fn plan(planner: &mut Planner, body: &str) -> Option<Rc<Plan>> {
        let code = format!("{GUARD}\n\n{ROOT}{FIRST_STATEMENT}{body};}},{{\"key\":\"body:0\"}}));");
        Some(planner.plan(&code)?.0)
    }

    /// For a root with this body, the scripts that are compiled and those that are put off. Nothing if it gets no plan.
    fn scripts(body: &str) -> Option<[Vec<String>; 2]> {
        with_planner(|planner| {
            plan(planner, body).map(|_plan| [true, false].map(|flag| planner.scripts.texts(flag)))
        })
    }

    #[test]
    fn only_what_is_not_plain_is_compiled_and_handlers_are_put_off() {
        let body = r#"const [n,set] = DIL.useState([1],{key:"n"})
            const a = __dilSafe(()=>({b:n.length>1?"s":null}),undefined)
            function reset(){set([])}
            return __dil.jsx("box",{"gap":2,"onClick":()=>set(a)},__dilSafe(()=>((n).map((k)=>__dilSafe(()=>(`${k}`),null))),[]))"#;
        let [compiled, put_off] = scripts(body).unwrap();
        assert_eq!(compiled, ["(k,)=>`${k}`"]);
        assert_eq!(put_off, ["(a,set,)=>()=>set(a)", "(set,)=>function reset(){set([])}"]);
    }

    #[test]
    fn more_children_than_a_call_takes_need_no_script() {
        let body =
            format!("return __dil.jsx(\"box\",null,[null{}])", ",__dil.jsx(\"box\",null)".repeat(70_000));
        assert_eq!(scripts(&body), Some([Vec::new(), Vec::new()]));
    }

    #[test]
    fn what_a_plan_cannot_run_gets_none() {
        for body in [
            "const a=__dilSafe(()=>(1),undefined)\nreturn [a++]",
            "return [1 2]",
            "if(1);return null",
            "return __dil.jsx(\"box\",{\"onClick\":()=>{const a=1,a=2}})",
        ] {
            assert_eq!(scripts(body), None, "{body}");
        }
    }

    #[test]
    fn code_that_would_be_read_again_and_again_gets_none() {
        let nested = |open: &str, close: &str, depth| {
            format!("return [{}q{}]", open.repeat(depth), close.repeat(depth))
        };
        assert!(scripts(&nested("__dil.jsx(\"box\",null,", ").type", 2)).is_some());
        assert_eq!(scripts(&nested("(", "??1)", 50).replace('q', &"q".repeat(5000))), None);
        assert_eq!(scripts(&nested("[", "]=q", 2000)), None);
    }

    #[test]
    fn a_long_stream_leaves_little_behind() {
        let body = |count| format!("return {}null", "1<2?__dil.jsx(\"box\",null):".repeat(count));
        let sizes = |counts: std::ops::RangeInclusive<usize>| {
            with_planner(|planner| {
                counts.map(|count| plan(planner, &body(count)).unwrap().syntax.exprs.len()).max()
            })
        };
        assert!(sizes(1..=300).unwrap() < 8 * sizes(300..=300).unwrap());
    }
}

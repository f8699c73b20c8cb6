//! A program's constants, which come as JSON. Most are text that goes straight to the tree, or is in a closed tab. So
//! the engine is given only those that it needs, unless the program asks for them all.

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use dil_reconciler::Str;
use rquickjs::{Ctx, Function, Result};

use super::drawn::Leaf;
use super::engine::{self, Key, Value};
use super::expr::Span;

/// A session's constants. The kernel decides which count, since it goes back to the old ones if a program fails.
pub(in crate::worker) struct Sets {
    /// As of the last render or load.
    current: RefCell<Option<Rc<Constants>>>,
    /// A new program's, or the last good one's while that is on trial.
    other: RefCell<Option<Rc<Constants>>>,
    /// Gives the getter that the kernel holds now.
    ask_kernel: Function<'static>,
}

impl Sets {
    pub(super) fn new(ask_kernel: Function<'static>) -> Self {
        Self { current: RefCell::default(), other: RefCell::default(), ask_kernel }
    }

    /// Takes a new program's, and gives their getter for the kernel's `load`.
    pub fn add(&self, json: &str) -> Result<Value> {
        self.follow_kernel()?;
        let constants = Constants::new(self.ask_kernel.ctx(), json);
        self.other.borrow_mut().insert(constants).getter.clone().ok_or(rquickjs::Error::Exception)
    }

    pub(super) fn follow_kernel(&self) -> Result<()> {
        let getter = Some(self.ask_kernel.call(())?);
        if self.other.borrow().as_ref().is_some_and(|other| other.getter == getter) {
            self.current.swap(&self.other);
        }
        Ok(())
    }

    pub(super) fn current(&self) -> Option<Rc<Constants>> {
        self.current.borrow().clone()
    }

    pub fn get(&self, index: u32) -> Result<Leaf> {
        let undefined = || Ok(Leaf::Value(Value::new_undefined(self.ask_kernel.ctx().clone())));
        self.current().map_or_else(undefined, |constants| constants.get(index))
    }
}

/// One program's.
pub(super) struct Constants {
    ctx: Ctx<'static>,
    json: Box<str>,
    /// By index. They end at the first key that is not its own index.
    entries: Vec<(Span, OnceCell<Leaf>)>,
    /// What `DIL.useConstants()` gives. The program can change it, so once it exists nothing else counts.
    object: OnceCell<Value>,
    /// The function that gives that, by which the kernel holds these.
    getter: Option<Value>,
}

impl Constants {
    fn new(ctx: &Ctx<'static>, json: &str) -> Rc<Self> {
        let entries = entries(json);
        Rc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            let getter = Function::new(ctx.clone(), move || {
                this.upgrade().map(|this| this.object().cloned()).transpose()
            });
            let (ctx, json, getter) = (ctx.clone(), json.into(), getter.ok().map(Into::into));
            Self { ctx, json, entries, object: OnceCell::new(), getter }
        })
    }

    pub(super) fn get(&self, index: u32) -> Result<Leaf> {
        let Some((written, read)) = self.entries.get(index as usize).filter(|_| !self.are_exposed()) else {
            return engine::item(self.object()?, index).map(Leaf::Value);
        };
        let read = engine::once(read, || {
            let json = written.of(&self.json);
            text(json).map_or_else(|| self.ctx.json_parse(json).map(Leaf::Value), |text| Ok(Leaf::Text(text)))
        });
        read.cloned()
    }

    /// Whether the program can change them.
    pub(super) fn are_exposed(&self) -> bool {
        self.object.get().is_some()
    }

    /// It has the same objects in it that the program may have seen already.
    fn object(&self) -> Result<&Value> {
        engine::once(&self.object, || {
            let object = self.ctx.json_parse(&*self.json)?;
            for (index, (_, read)) in self.entries.iter().enumerate() {
                if let Some(Leaf::Value(value)) = read.get() {
                    engine::define(&object, &Key::new(&self.ctx, &index.to_string())?, value)?;
                }
            }
            Ok(object)
        })
    }
}

fn text(json: &str) -> Option<Str> {
    let inside = json.strip_prefix('"')?.strip_suffix('"')?;
    if inside.contains('\\') { serde_json::from_str(json).ok() } else { Some(inside.into()) }
}

/// The number that a key is the one spelling of.
#[inline(always)]
pub(super) fn index_of(key: &str) -> Option<u32> {
    key.parse().ok().filter(|_| key == "0" || !key.starts_with(['0', '+']))
}

/// The lines of `json` are by turns `,"7":` and a value.
fn entries(json: &str) -> Vec<(Span, OnceCell<Leaf>)> {
    let mut breaks = memchr::memchr_iter(b'\n', json.as_bytes());
    let mut entries = Vec::with_capacity(breaks.clone().count() / 2);
    let mut key_start = 0;
    while let Some((key_end, value_end)) = breaks.next().zip(breaks.next()) {
        let key = &json[key_start + 2..key_end - 2];
        if index_of(key) != Some(entries.len() as u32) {
            break;
        }
        entries.push((Span(key_end as u32 + 1, value_end as u32), OnceCell::new()));
        key_start = value_end + 1;
    }
    entries
}

//! One session's JavaScript engine: its own heap, limits and frozen built-ins, and the kernel in it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use rquickjs::context::intrinsic::{
    Date, Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler, TypedArrays, WeakRef,
};
use rquickjs::{Context, Ctx, Function, Object, Persistent, Result, Runtime, Value};

use super::bytecode::Bytecode;
use super::compiler::Compiler;
use super::freeze::freeze_from;
use super::intl::Region;
use super::plan::{Libraries, operators};
use super::{Defence, plain};

use crate::{KERNEL, Limits, PRELUDE};

/// How many unhandled rejections are reported for one input.
const MOST_REJECTIONS: usize = 100;

/// Without `Eval`, every route from a string to code throws. `Promise` cannot be left out: QuickJS would abort.
type Intrinsics = (Date, RegExpCompiler, RegExp, Json, Proxy, MapSet, TypedArrays, Promise, WeakRef);

/// What the realms of one worker have in common.
pub(super) struct Engine {
    pub compiler: Rc<Compiler>,
    pub libraries: Rc<Libraries>,
    /// Gives `createKernel`, `createPrelude` and the operators.
    boot: Bytecode,
    missing: Vec<Defence>,
    /// Only without [`Defence::Isolation`].
    shared: OnceCell<Context>,
}

impl Engine {
    pub fn new(missing: Vec<Defence>) -> std::result::Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let compiler = Rc::new(Compiler::new()?);
        let script = format!(
            "(()=>{{{KERNEL}{PRELUDE}return{{createKernel,createPrelude,operators:{}}}}})()",
            operators::script()
        );
        let boot = compiler.compile(script, false, &Limits::default())?;
        Ok(Self { compiler, libraries: Rc::default(), boot, missing, shared: OnceCell::new() })
    }

    pub fn has(&self, defence: Defence) -> bool {
        !self.missing.contains(&defence)
    }
}

/// The kernel's interface, which guest/kernel/kernel.js documents.
pub(super) struct Kernel {
    pub element_tag: Value<'static>,
    pub messenger_tag: Value<'static>,

    pub fragment: Value<'static>,
    pub load: Function<'static>,
    pub trigger: Function<'static>,
    pub receive: Function<'static>,
    pub advance: Function<'static>,
    pub begin_render: Function<'static>,
    pub root: Function<'static>,
    pub constants: Function<'static>,
    pub enter: Function<'static>,
    pub resolve: Function<'static>,
    pub commit: Function<'static>,
    pub abort: Function<'static>,
    pub note: Function<'static>,
    pub report: Function<'static>,
}

/// A promise, and why it was rejected.
type Rejection = (Persistent<Value<'static>>, Persistent<Value<'static>>);

/// Its values are `'static` so that they can be kept between requests. Whoever keeps one must drop it before the
/// realm, and never pass it to another.
pub(super) struct Realm {
    pub kernel: Kernel,
    pub operators: Vec<Value<'static>>,
    pub ctx: Ctx<'static>,
    deadline: Rc<Cell<Option<Instant>>>,
    rejections: Rc<RefCell<Vec<Rejection>>>,
    /// Last, so that it is dropped after every value.
    context: Context,
}

impl Realm {
    pub fn new(engine: &Engine, region: Region) -> Result<Self> {
        let context = match engine.shared.get() {
            Some(shared) => shared.clone(),
            None if engine.has(Defence::NoEval) => Context::custom::<Intrinsics>(&Runtime::new()?)?,
            None => Context::custom::<(Intrinsics, Eval)>(&Runtime::new()?)?,
        };
        if !engine.has(Defence::Isolation) {
            engine.shared.get_or_init(|| context.clone());
        }
        // Set-up makes no garbage.
        context.runtime().set_gc_threshold(usize::MAX);
        // SAFETY: the context outlives every value made from this, as the type's documentation demands, and only
        // this thread ever touches its runtime.
        let ctx = unsafe { Ctx::from_raw(context.as_raw()) };

        let boot: Object = engine.boot.run(&ctx)?.get()?;
        let call =
            |object: &Object<'static>, name: &str| object.get::<_, Function>(name)?.call::<_, Value>(());
        let prelude: Object = call(&boot, "createPrelude")?.get()?;
        let defences = Object::new(ctx.clone())?;
        defences.set("frozen", engine.has(Defence::FrozenFacades))?;
        defences.set("gated", engine.has(Defence::ActionGate))?;
        let kernel: Object =
            boot.get::<_, Function>("createKernel")?.call((defences, plain::function(&ctx)?))?;

        // Built-ins are added here: after this they are listed and frozen.
        region.install(&ctx)?;
        call(&kernel, "installClock")?;

        let hidden = engine.has(Defence::Freeze).then(|| call(&prelude, "prepareToFreeze")).transpose()?;
        if engine.has(Defence::AllowList) {
            call(&prelude, "removeGlobals")?;
        }
        if let Some(hidden) = hidden {
            freeze_from(&ctx, vec![hidden, ctx.globals().into()])?;
        }

        let kernel = Kernel::new(&kernel)?;
        let operators = boot.get("operators")?;
        Ok(Self { kernel, operators, ctx, deadline: Rc::default(), rejections: Rc::default(), context })
    }

    /// No guest code may run before this.
    pub fn impose(&self, limits: &Limits) {
        let runtime = self.context.runtime();
        // A small program never needs the cycle collector.
        runtime.set_gc_threshold(limits.memory_bytes.min(16 << 20) / 2);
        runtime.set_memory_limit(limits.memory_bytes);
        runtime.set_max_stack_size(limits.stack_bytes);
        let deadline = Rc::clone(&self.deadline);
        runtime.set_interrupt_handler(Some(Box::new(move || is_past(&deadline))));

        let rejections = Rc::downgrade(&self.rejections);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, is_handled| {
                let Some(rejections) = rejections.upgrade() else { return };
                let (mut rejections, promise) = (rejections.borrow_mut(), Persistent::save(&ctx, promise));
                if is_handled {
                    rejections.retain(|(each, _)| *each != promise);
                } else if rejections.len() < MOST_REJECTIONS {
                    rejections.push((promise, Persistent::save(&ctx, reason)));
                }
            },
        )));
    }

    /// The engine polls this now and then. It is the watchdog that enforces it.
    pub fn set_deadline(&self, deadline: Option<Instant>) {
        self.deadline.set(deadline);
    }

    pub fn is_past_deadline(&self) -> bool {
        is_past(&self.deadline)
    }

    /// Runs promise jobs until there are none.
    pub fn run_jobs(&self) -> Result<()> {
        while let Err(failure) = self.ctx.drain_jobs() {
            self.note("rejection", failure.into_value(&self.ctx)?)?;
        }
        Ok(())
    }

    /// Reports the rejections that nothing has handled.
    pub fn note_rejections(&self) -> Result<()> {
        self.rejections
            .take()
            .into_iter()
            .try_for_each(|(_, reason)| self.note("rejection", reason.restore(&self.ctx)?))
    }

    /// Reports what the guest threw, unless it ends the realm.
    pub fn note(&self, kind: &str, thrown: Value<'static>) -> Result<()> {
        self.kernel.note.call((kind, self.survivable(thrown)?))
    }

    /// An error that cannot be caught skipped the kernel's own clean-up too, so it is thrown on.
    pub fn survivable(&self, thrown: Value<'static>) -> Result<Value<'static>> {
        if thrown.is_uncatchable_error() { Err(self.ctx.throw(thrown)) } else { Ok(thrown) }
    }
}

fn is_past(deadline: &Cell<Option<Instant>>) -> bool {
    deadline.get().is_some_and(|deadline| deadline < Instant::now())
}

impl Kernel {
    fn new(kernel: &Object<'static>) -> Result<Self> {
        Ok(Self {
            element_tag: kernel.get("ELEMENT")?,
            messenger_tag: kernel.get("MESSENGER")?,

            fragment: kernel.get("Fragment")?,
            load: kernel.get("load")?,
            trigger: kernel.get("trigger")?,
            receive: kernel.get("receive")?,
            advance: kernel.get("advance")?,
            begin_render: kernel.get("beginRender")?,
            root: kernel.get("root")?,
            constants: kernel.get("constants")?,
            enter: kernel.get("enter")?,
            resolve: kernel.get("resolve")?,
            commit: kernel.get("commit")?,
            abort: kernel.get("abort")?,
            note: kernel.get("note")?,
            report: kernel.get("report")?,
        })
    }
}

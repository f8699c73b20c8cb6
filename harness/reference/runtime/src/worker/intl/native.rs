//! Functions written in Rust that may hold JavaScript values.
//!
//! The collector cannot see a value inside a Rust closure, so a cycle through one is never freed and the engine
//! aborts when it is dropped. A [`Native`] keeps its values where they are traced, and its closure holds none.

use rquickjs::class::{ClassKind, JsCell, JsClass, Readable, Trace, Tracer};
use rquickjs::function::{Constructor, Params};
use rquickjs::object::Property;
use rquickjs::{Class, Ctx, Exception, Function, JsLifetime, Object, Result, Value};

/// One call of a [`Native`].
pub(super) struct Call<'a, 'js> {
    pub params: Params<'a, 'js>,
    /// The values that the function was made with.
    pub held: &'a [Value<'js>],
}

impl<'js> Call<'_, 'js> {
    pub fn ctx(&self) -> &Ctx<'js> {
        self.params.ctx()
    }

    /// An argument, or `undefined`.
    pub fn arg(&self, index: usize) -> Value<'js> {
        self.params.arg(index).unwrap_or_else(|| Value::new_undefined(self.ctx().clone()))
    }

    pub fn args(&self) -> Vec<Value<'js>> {
        (0..self.params.len()).map(|index| self.arg(index)).collect()
    }

    pub fn held_function(&self, index: usize) -> &Function<'js> {
        self.held[index].as_function().expect("this value was held as a function")
    }
}

type Body = Box<dyn for<'a, 'js> Fn(&Call<'a, 'js>) -> Result<Value<'js>>>;

struct Native<'js> {
    held: Vec<Value<'js>>,
    body: Body,
}

// SAFETY: `Changed` is this type with only the `'js` lifetime replaced, and the closure is `'static`.
unsafe impl<'js> JsLifetime<'js> for Native<'js> {
    type Changed<'to> = Native<'to>;
}

impl<'js> Trace<'js> for Native<'js> {
    fn trace<'a>(&self, tracer: Tracer<'a, 'js>) {
        self.held.trace(tracer);
    }
}

impl<'js> JsClass<'js> for Native<'js> {
    const NAME: &'static str = "Function";
    const KIND: ClassKind = ClassKind::Callable;
    type Mutable = Readable;

    fn constructor(_: &Ctx<'js>) -> Result<Option<Constructor<'js>>> {
        Ok(None)
    }

    fn call<'a>(this: &JsCell<'js, Self>, params: Params<'a, 'js>) -> Result<Value<'js>> {
        let native = this.borrow();
        (native.body)(&Call { params, held: &native.held })
    }
}

pub(super) fn function<'js>(
    ctx: &Ctx<'js>,
    name: &str,
    held: Vec<Value<'js>>,
    body: impl for<'a, 'b> Fn(&Call<'a, 'b>) -> Result<Value<'b>> + 'static,
) -> Result<Function<'js>> {
    let native =
        Class::instance_proto(Native { held, body: Box::new(body) }, Function::prototype(ctx.clone()))?;
    native.into_value().get::<Function>()?.with_name(name)
}

/// Defines a property as built-in ones are: writable, configurable and not enumerable.
pub(super) fn define<'js>(target: &Object<'js>, name: &str, value: impl rquickjs::IntoJs<'js>) -> Result<()> {
    target.prop(name, Property::from(value).writable().configurable())
}

pub(super) fn method<'js>(
    target: &Object<'js>,
    name: &str,
    held: Vec<Value<'js>>,
    body: impl for<'a, 'b> Fn(&Call<'a, 'b>) -> Result<Value<'b>> + 'static,
) -> Result<()> {
    define(target, name, function(target.ctx(), name, held, body)?)
}

/// Makes a function the constructor of a prototype's objects.
pub(super) fn link_constructor<'js>(constructor: &Function<'js>, prototype: &Object<'js>) -> Result<()> {
    constructor.set_constructor(true);
    constructor.prop("prototype", Property::from(prototype.clone()))?;
    define(prototype, "constructor", constructor.clone())
}

/// The prototype of a global class.
pub(super) fn prototype_of<'js>(ctx: &Ctx<'js>, class: &str) -> Result<Object<'js>> {
    ctx.globals().get::<_, Object>(class)?.get("prototype")
}

/// Turns a refusal by `dil_intl` into a JavaScript exception.
pub(super) trait OrThrow<T> {
    fn or_throw(self, ctx: &Ctx<'_>) -> Result<T>;
}

impl<T> OrThrow<T> for dil_intl::Result<T> {
    fn or_throw(self, ctx: &Ctx<'_>) -> Result<T> {
        self.map_err(|error| match error {
            dil_intl::Error::Range(message) => Exception::throw_range(ctx, &message),
            dil_intl::Error::Type(message) => Exception::throw_type(ctx, &message),
        })
    }
}

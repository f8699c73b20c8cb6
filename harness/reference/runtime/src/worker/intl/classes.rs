//! The `Intl` object and its classes.

use std::rc::Rc;

use dil_intl::{Defaults, Locale};
use rquickjs::atom::PredefinedAtom;
use rquickjs::class::{JsClass, Readable, Trace, Tracer};
use rquickjs::function::{Constructor, This};
use rquickjs::object::{Accessor, Property};
use rquickjs::{ArrayBuffer, Class, Ctx, Exception, Function, IntoJs, JsLifetime, Object, Result, Value};

use super::convert::{self, float, number, parts_to_js, text};
use super::formatters::{Formatter, Formatters, Kind};
use super::native::{self, Call, OrThrow};

/// About what a formatter takes outside the engine, in bytes.
const FORMATTER_BYTES: usize = 4096;

/// A class: its name, what it formats, its method that comes bound to the instance, and its other methods.
type Description = (&'static str, Kind, Option<&'static str>, &'static [&'static str]);

const CLASSES: [Description; 6] = [
    ("NumberFormat", Kind::Number, Some("format"), &["formatToParts", "formatRange"]),
    ("DateTimeFormat", Kind::Date(Defaults::Any), Some("format"), &["formatToParts", "formatRange"]),
    ("Collator", Kind::Collator, Some("compare"), &[]),
    ("PluralRules", Kind::Plural, None, &["select"]),
    ("ListFormat", Kind::List, None, &["format", "formatToParts"]),
    ("RelativeTimeFormat", Kind::RelativeTime, None, &["format", "formatToParts"]),
];

struct Instance<'js> {
    kind: Kind,
    formatter: Rc<Formatter>,
    /// Takes as much of the engine's heap as the formatter takes outside it, so that the heap's limit bounds both.
    ballast: Value<'js>,
}

// SAFETY: `Changed` is this type with only the `'js` lifetime replaced.
unsafe impl<'js> JsLifetime<'js> for Instance<'js> {
    type Changed<'to> = Instance<'to>;
}

impl<'js> Trace<'js> for Instance<'js> {
    fn trace<'a>(&self, tracer: Tracer<'a, 'js>) {
        self.ballast.trace(tracer);
    }
}

impl<'js> JsClass<'js> for Instance<'js> {
    const NAME: &'static str = "Intl";
    type Mutable = Readable;

    fn constructor(_: &Ctx<'js>) -> Result<Option<Constructor<'js>>> {
        Ok(None)
    }
}

pub(super) fn install(ctx: &Ctx<'_>, formatters: &Rc<Formatters>) -> Result<()> {
    let intl = tagged_object(ctx, "Intl")?;
    for class in CLASSES {
        native::define(&intl, class.0, constructor(ctx, class, formatters.clone())?)?;
    }
    native::method(&intl, "getCanonicalLocales", Vec::new(), |call| canonical_tags(call, |_| true))?;
    native::define(&ctx.globals(), "Intl", intl)
}

fn tagged_object<'js>(ctx: &Ctx<'js>, tag: &str) -> Result<Object<'js>> {
    let object = Object::new(ctx.clone())?;
    object.prop(PredefinedAtom::SymbolToStringTag, Property::from(tag).configurable())?;
    Ok(object)
}

fn canonical_tags<'js>(call: &Call<'_, 'js>, keep: fn(&Locale) -> bool) -> Result<Value<'js>> {
    let mut canonical = Vec::new();
    for tag in convert::tags(&call.arg(0))? {
        let locale = Locale::parse(&tag).or_throw(call.ctx())?;
        if keep(&locale) && !canonical.contains(&locale.to_string()) {
            canonical.push(locale.to_string());
        }
    }
    canonical.into_js(call.ctx())
}

fn constructor<'js>(ctx: &Ctx<'js>, class: Description, formatters: Rc<Formatters>) -> Result<Function<'js>> {
    let (name, kind, bound, methods) = class;
    let prototype = tagged_object(ctx, &format!("Intl.{name}"))?;
    for method in methods.iter().copied().chain(["resolvedOptions"]) {
        native::method(&prototype, method, Vec::new(), move |call| {
            invoke(kind, method, &call.params.this(), call)
        })?;
    }
    if let Some(method) = bound {
        let bind = move |This(instance): This<Value<'js>>| {
            formatter_of(&instance, kind, method)?;
            let ctx = instance.ctx().clone();
            native::function(&ctx, "", vec![instance], move |call| invoke(kind, method, &call.held[0], call))
        };
        prototype.prop(method, Accessor::new_get(bind).configurable())?;
    }

    let constructor = native::function(ctx, name, vec![prototype.clone().into_value()], move |call| {
        // The three oldest classes, which are those with a bound method, may be called without `new`.
        let prototype = match call.params.this().as_object() {
            Some(new_target) if call.params.is_constructor() => new_target.get("prototype")?,
            _ if bound.is_some() => call.held[0].get()?,
            _ => {
                return Err(Exception::throw_type(
                    call.ctx(),
                    &format!("Intl.{name} must be called with new"),
                ));
            }
        };
        let formatter = formatters.get(kind, &call.arg(0), &call.arg(1))?;
        let ballast = ArrayBuffer::new_copy(call.ctx().clone(), [0_u8; FORMATTER_BYTES])?.into_value();
        Ok(Class::instance_proto(Instance { kind, formatter, ballast }, prototype)?.into_value())
    })?;
    native::link_constructor(&constructor, &prototype)?;
    native::method(&constructor, "supportedLocalesOf", Vec::new(), |call| {
        canonical_tags(call, Locale::is_supported)
    })?;
    Ok(constructor)
}

fn formatter_of(this: &Value<'_>, kind: Kind, method: &str) -> Result<Rc<Formatter>> {
    let instance = this.as_object().and_then(Class::<Instance>::from_object);
    let Some(instance) = instance.filter(|instance| instance.borrow().kind == kind) else {
        return Err(Exception::throw_type(
            this.ctx(),
            &format!("{method} was called on an object of another class"),
        ));
    };
    Ok(instance.borrow().formatter.clone())
}

fn invoke<'js>(kind: Kind, method: &str, this: &Value<'js>, call: &Call<'_, 'js>) -> Result<Value<'js>> {
    let ctx = call.ctx();
    let formatter = formatter_of(this, kind, method)?;
    let (first, second) = (call.arg(0), call.arg(1));
    if method == "formatRange" && (first.is_undefined() || second.is_undefined()) {
        return Err(Exception::throw_type(ctx, "formatRange needs a start and an end"));
    }
    match (&*formatter, method) {
        (_, "resolvedOptions") => convert::resolved_to_js(ctx, formatter.resolved()),
        (Formatter::Number(format), "format") => format.format(number(&first)?).into_js(ctx),
        (Formatter::Number(format), "formatRange") => {
            format.format_range(number(&first)?, number(&second)?).or_throw(ctx)?.into_js(ctx)
        }
        (Formatter::Number(format), _) => parts_to_js(ctx, format.parts(number(&first)?), None),
        (Formatter::Date(format), "format") => format.format(time(&first)?).or_throw(ctx)?.into_js(ctx),
        (Formatter::Date(format), "formatRange") => {
            format.format_range(float(&first)?, float(&second)?).or_throw(ctx)?.into_js(ctx)
        }
        (Formatter::Date(format), _) => parts_to_js(ctx, format.parts(time(&first)?).or_throw(ctx)?, None),
        (Formatter::Collator(collator), _) => {
            (collator.compare(&text(&first)?, &text(&second)?) as i32).into_js(ctx)
        }
        (Formatter::Plural(rules), _) => rules.select(float(&first)?).into_js(ctx),
        (Formatter::List(format), "format") => format.format(&strings(first)?).into_js(ctx),
        (Formatter::List(format), _) => parts_to_js(ctx, format.parts(&strings(first)?), None),
        (Formatter::RelativeTime(format), "format") => {
            format.format(float(&first)?, &text(&second)?).or_throw(ctx)?.into_js(ctx)
        }
        (Formatter::RelativeTime(format), _) => {
            let unit = text(&second)?;
            parts_to_js(
                ctx,
                format.parts(float(&first)?, &unit).or_throw(ctx)?,
                Some(unit.trim_end_matches('s')),
            )
        }
    }
}

/// A time to format. None means now, by the clock that the guest sees.
fn time(value: &Value<'_>) -> Result<f64> {
    if !value.is_undefined() {
        return float(value);
    }
    value.ctx().globals().get::<_, Object>("Date")?.get::<_, Function>("now")?.call(())
}

/// The items of an iterable of strings.
fn strings(iterable: Value<'_>) -> Result<Vec<String>> {
    let ctx = iterable.ctx().clone();
    if iterable.is_undefined() {
        return Ok(Vec::new());
    }
    let list: Object =
        ctx.globals().get::<_, Object>("Array")?.get::<_, Function>("from")?.call((iterable,))?;
    convert::texts(&list, |item| {
        if item.is_string() {
            text(&item)
        } else {
            Err(Exception::throw_type(&ctx, "A list's items must be strings"))
        }
    })
}

//! The `toLocale…String` methods and `localeCompare`. The engine's own ignore their arguments.

use std::rc::Rc;

use dil_intl::Defaults;
use rquickjs::function::This;
use rquickjs::{Ctx, Exception, Function, IntoJs, Object, Result, Value};

use super::convert::{self, text};
use super::formatters::{Formatter, Formatters, Kind};
use super::native::{self, OrThrow, prototype_of};

const DATE_METHODS: [(&str, Defaults); 3] = [
    ("toLocaleString", Defaults::DateAndTime),
    ("toLocaleDateString", Defaults::Date),
    ("toLocaleTimeString", Defaults::Time),
];

pub(super) fn install(ctx: &Ctx<'_>, formatters: &Rc<Formatters>) -> Result<()> {
    for class in ["Number", "BigInt"] {
        for_numbers(&prototype_of(ctx, class)?, formatters.clone())?;
    }
    for (name, defaults) in DATE_METHODS {
        for_dates(&prototype_of(ctx, "Date")?, name, defaults, formatters.clone())?;
    }
    for_strings(&prototype_of(ctx, "String")?, formatters.clone())?;
    for_arrays(&prototype_of(ctx, "Array")?)
}

fn for_numbers(prototype: &Object<'_>, formatters: Rc<Formatters>) -> Result<()> {
    native::method(prototype, "toLocaleString", vec![prototype.get("valueOf")?], move |call| {
        let this = call.params.this();
        let value = if this.is_number() { this } else { call.held_function(0).call((This(this),))? };
        let formatter = formatters.get(Kind::Number, &call.arg(0), &call.arg(1))?;
        let Formatter::Number(format) = &*formatter else {
            unreachable!("a formatter is of the kind asked for")
        };
        format.format(convert::number(&value)?).into_js(call.ctx())
    })
}

fn for_dates(
    prototype: &Object<'_>,
    name: &str,
    defaults: Defaults,
    formatters: Rc<Formatters>,
) -> Result<()> {
    native::method(prototype, name, vec![prototype.get("getTime")?], move |call| {
        let time: f64 = call.held_function(0).call((This(call.params.this()),))?;
        if time.is_nan() {
            return "Invalid Date".into_js(call.ctx());
        }
        let formatter = formatters.get(Kind::Date(defaults), &call.arg(0), &call.arg(1))?;
        let Formatter::Date(format) = &*formatter else {
            unreachable!("a formatter is of the kind asked for")
        };
        format.format(time).or_throw(call.ctx())?.into_js(call.ctx())
    })
}

fn for_strings(prototype: &Object<'_>, formatters: Rc<Formatters>) -> Result<()> {
    native::method(prototype, "localeCompare", Vec::new(), move |call| {
        let this = call.params.this();
        if this.type_of().is_void() {
            return Err(Exception::throw_type(call.ctx(), "localeCompare was called on null or undefined"));
        }
        let (left, right) = (text(&this)?, text(&call.arg(0))?);
        let formatter = formatters.get(Kind::Collator, &call.arg(1), &call.arg(2))?;
        let Formatter::Collator(collator) = &*formatter else {
            unreachable!("a formatter is of the kind asked for")
        };
        (collator.compare(&left, &right) as i32).into_js(call.ctx())
    })
}

fn for_arrays(prototype: &Object<'_>) -> Result<()> {
    native::method(prototype, "toLocaleString", vec![prototype.ctx().globals().get("Object")?], |call| {
        let items = convert::texts(&call.params.this().get()?, |item| {
            if item.type_of().is_void() {
                return Ok(String::new());
            }
            let boxed: Object = call.held_function(0).call((item.clone(),))?;
            let method: Function = boxed.get("toLocaleString")?;
            text(&method.call::<_, Value>((This(item), call.arg(0), call.arg(1)))?)
        })?;
        items.join(",").into_js(call.ctx())
    })
}

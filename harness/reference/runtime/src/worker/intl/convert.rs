//! Values between the guest and `dil_intl`.
//!
//! What is copied out of the engine no longer counts against its heap limit, so every copy is bounded here.

use dil_intl::{Number, Options, Part};
use rquickjs::convert::Coerced;
use rquickjs::{Array, Ctx, Exception, IntoJs, Object, Result, Value};

/// The longest language tag or value of an option, in bytes.
const WORD_BYTES: usize = 255;
/// The most language tags in one request.
const TAGS: usize = 32;
/// The most items in a list that is formatted, and the most bytes in them.
const LIST_ITEMS: usize = 1 << 16;
const LIST_BYTES: usize = 1 << 22;

/// Every option that a formatter reads. The rest are left in the engine.
const OPTION_NAMES: &[&str] = &[
    "maximumFractionDigits",
    "minimumFractionDigits",
    "style",
    "currency",
    "notation",
    "month",
    "day",
    "year",
    "weekday",
    "hour",
    "minute",
    "second",
    "timeZone",
    "hour12",
    "caseFirst",
    "collation",
    "compactDisplay",
    "currencyDisplay",
    "currencySign",
    "dateStyle",
    "dayPeriod",
    "era",
    "fractionalSecondDigits",
    "hourCycle",
    "ignorePunctuation",
    "maximumSignificantDigits",
    "minimumIntegerDigits",
    "minimumSignificantDigits",
    "numberingSystem",
    "numeric",
    "roundingIncrement",
    "roundingMode",
    "roundingPriority",
    "sensitivity",
    "signDisplay",
    "timeStyle",
    "timeZoneName",
    "trailingZeroDisplay",
    "type",
    "unit",
    "unitDisplay",
    "usage",
    "useGrouping",
];

/// JavaScript's `ToString`. A lone surrogate becomes U+FFFD.
pub(super) fn text(value: &Value<'_>) -> Result<String> {
    value.get::<Coerced<rquickjs::String>>()?.0.to_string_lossy()
}

/// JavaScript's `ToNumber`.
pub(super) fn float(value: &Value<'_>) -> Result<f64> {
    value.as_number().map_or_else(|| Ok(value.get::<Coerced<f64>>()?.0), Ok)
}

/// A number to format. A BigInt or a string of digits keeps every digit.
pub(super) fn number(value: &Value<'_>) -> Result<Number> {
    if value.is_string() || value.is_big_int() {
        if let Some(exact) = Number::exact(text(value)?.trim()) {
            return Ok(exact);
        }
        if value.is_big_int() {
            return Err(Exception::throw_range(value.ctx(), "The BigInt has too many digits to format"));
        }
    }
    float(value).map(Number::from)
}

fn word(value: &Value<'_>) -> Result<String> {
    let word = text(value)?;
    if word.len() > WORD_BYTES {
        let message = format!("A language tag or an option is longer than {WORD_BYTES} bytes");
        return Err(Exception::throw_range(value.ctx(), &message));
    }
    Ok(word)
}

/// A `locales` argument: one tag, or a list of them.
pub(super) fn tags(value: &Value<'_>) -> Result<Vec<String>> {
    let ctx = value.ctx();
    if value.is_string() {
        return Ok(vec![word(value)?]);
    }
    if value.is_null() {
        return Err(Exception::throw_type(ctx, "The locales cannot be null"));
    }
    let Some(list) = value.as_object() else { return Ok(Vec::new()) };
    let length = float(&list.get("length")?)? as usize;
    if length > TAGS {
        return Err(Exception::throw_range(ctx, &format!("There are more than {TAGS} language tags")));
    }
    let tag = |index| match list.get::<_, Value>(index as u32)? {
        item if item.is_string() || item.is_object() => word(&item),
        _ => Err(Exception::throw_type(ctx, "A language tag must be a string")),
    };
    (0..length).map(tag).collect()
}

/// An `options` argument. Only its own enumerable properties are read, which is far quicker than asking for each.
pub(super) fn options(value: &Value<'_>) -> Result<Options> {
    let mut options = Options::new();
    if value.is_null() {
        return Err(Exception::throw_type(value.ctx(), "The options cannot be null"));
    }
    let Some(object) = value.as_object() else { return Ok(options) };
    for key in object.keys::<rquickjs::Atom>() {
        let key = key?;
        let spelling = key.to_js_string()?.to_cstring()?;
        let Some(name) = OPTION_NAMES.iter().find(|name| name.as_bytes() == spelling.as_bytes()) else {
            continue;
        };
        let value: Value = object.get(key)?;
        if let Some(number) = value.as_number() {
            options.set(*name, number);
        } else if let Some(flag) = value.as_bool() {
            options.set(*name, flag);
        } else if value.is_null() {
            options.set(*name, dil_intl::Value::Null);
        } else if !value.is_undefined() {
            options.set(*name, word(&value)?);
        }
    }
    Ok(options)
}

/// The items of an array-like object, each turned to text by `to_text`.
pub(super) fn texts<'js>(
    list: &Object<'js>,
    to_text: impl Fn(Value<'js>) -> Result<String>,
) -> Result<Vec<String>> {
    let too_long = || {
        let message = format!("A list to format has more than {LIST_ITEMS} items or {LIST_BYTES} bytes");
        Exception::throw_range(list.ctx(), &message)
    };
    let length = float(&list.get("length")?)? as usize;
    if length > LIST_ITEMS {
        return Err(too_long());
    }
    let mut bytes = 0;
    let item = |index| {
        let text = to_text(list.get(index as u32)?)?;
        bytes += text.len();
        if bytes > LIST_BYTES { Err(too_long()) } else { Ok(text) }
    };
    (0..length).map(item).collect()
}

pub(super) fn resolved_to_js<'js>(ctx: &Ctx<'js>, options: &Options) -> Result<Value<'js>> {
    let object = Object::new(ctx.clone())?;
    for (name, value) in options.iter() {
        match value {
            dil_intl::Value::Null => object.set(name, rquickjs::Null),
            dil_intl::Value::Bool(flag) => object.set(name, *flag),
            dil_intl::Value::Number(number) => object.set(name, *number),
            dil_intl::Value::Text(text) => object.set(name, text.as_ref()),
            dil_intl::Value::List(items) => object.set(name, items.clone()),
        }?;
    }
    Ok(object.into_value())
}

/// `unit`, if any, is named by each part but the literals.
pub(super) fn parts_to_js<'js>(ctx: &Ctx<'js>, parts: Vec<Part>, unit: Option<&str>) -> Result<Value<'js>> {
    let array = Array::new(ctx.clone())?;
    for (index, part) in parts.into_iter().enumerate() {
        let object = Object::new(ctx.clone())?;
        object.set("type", part.kind)?;
        object.set("value", part.value)?;
        if let Some(unit) = unit.filter(|_| part.kind != "literal") {
            object.set("unit", unit)?;
        }
        array.set(index, object)?;
    }
    array.into_js(ctx)
}

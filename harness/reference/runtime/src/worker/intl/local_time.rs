//! `Date`'s local time, in the session's zone. The engine knows only the machine's.
//!
//! Each method shifts the time by the zone's offset and leaves the calendar to the engine's UTC method.

use std::rc::Rc;

use dil_intl::{Defaults, Options, TimeZone};
use rquickjs::function::{Args, Rest, This};
use rquickjs::{Ctx, Function, IntoJs, Object, Result, Value, qjs};

use super::convert::{float, text};
use super::formatters::{Formatter, Formatters, Kind};
use super::native::{self, Call, OrThrow};

const FIELDS: [&str; 8] = ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"];

/// The names of zones that the engine's parser knows.
const ZONE_WORDS: [&str; 18] = [
    "Z", "UT", "UTC", "GMT", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT", "WET", "WEST", "CET",
    "CEST", "EET", "EEST",
];

pub(super) fn install(ctx: &Ctx<'_>, formatters: &Rc<Formatters>) -> Result<()> {
    let original: Object = ctx.globals().get("Date")?;
    let prototype: Object = original.get("prototype")?;
    // Each method holds `getTime`, then the UTC method that does its work, then `setTime`.
    let held = |utc_method: &str| {
        ["getTime", utc_method, "setTime"].map(|name| prototype.get(name)).into_iter().collect::<Result<_>>()
    };

    for field in FIELDS {
        let session = formatters.clone();
        native::method(&prototype, &format!("get{field}"), held(&format!("getUTC{field}"))?, move |call| {
            on_local_copy(call, &session.zone, Vec::new())
        })?;
        if field != "Day" {
            let session = formatters.clone();
            native::method(
                &prototype,
                &format!("set{field}"),
                held(&format!("setUTC{field}"))?,
                move |call| set_local(call, &session.zone, call.args()),
            )?;
        }
    }
    let session = formatters.clone();
    native::method(&prototype, "getYear", held("getUTCFullYear")?, move |call| {
        (float(&on_local_copy(call, &session.zone, Vec::new())?)? - 1900.0).into_js(call.ctx())
    })?;
    let session = formatters.clone();
    native::method(&prototype, "setYear", held("setUTCFullYear")?, move |call| {
        let year = float(&call.arg(0))?.trunc();
        let year = if (0.0..100.0).contains(&year) { year + 1900.0 } else { year };
        set_local(call, &session.zone, vec![year.into_js(call.ctx())?])
    })?;
    let session = formatters.clone();
    native::method(&prototype, "getTimezoneOffset", held("getTime")?, move |call| {
        let time = this_time(call)?;
        ((time - to_local(time, &session.zone)) / 60_000.0).into_js(call.ctx())
    })?;
    for name in ["toString", "toDateString", "toTimeString"] {
        let session = formatters.clone();
        native::method(&prototype, name, held("toUTCString")?, move |call| {
            describe(call, &session, name)?.into_js(call.ctx())
        })?;
    }

    let session = formatters.clone();
    let parse = native::function(ctx, "parse", vec![original.get("parse")?], move |call| {
        let written = text(&call.arg(0))?;
        let engine_parse = |written: &str| call.held_function(0).call::<_, f64>((written,));
        match utc_suffix(&written) {
            Some(suffix) => to_utc(engine_parse(&(written + suffix))?, &session.zone),
            None => engine_parse(&written)?,
        }
        .into_js(call.ctx())
    })?;
    let session = formatters.clone();
    let held = vec![original.clone().into_value(), original.get("UTC")?, parse.clone().into_value()];
    let date = native::function(ctx, "Date", held, move |call| construct(call, &session.zone))?;
    native::link_constructor(&date, &prototype)?;
    native::define(&date, "parse", parse)?;
    for name in ["now", "UTC"] {
        native::define(&date, name, original.get::<_, Value>(name)?)?;
    }
    native::define(&ctx.globals(), "Date", date)
}

fn to_local(utc: f64, zone: &TimeZone) -> f64 {
    utc + f64::from(zone.offset_seconds(utc as i64)) * 1000.0
}

fn to_utc(local: f64, zone: &TimeZone) -> f64 {
    if local.is_nan() { local } else { zone.to_utc(local as i64) as f64 }
}

fn this_time(call: &Call<'_, '_>) -> Result<f64> {
    call.held_function(0).call((This(call.params.this()),))
}

/// Calls the UTC method on a new date, whose UTC fields are the local fields of `this`.
fn on_local_copy<'js>(call: &Call<'_, 'js>, zone: &TimeZone, args: Vec<Value<'js>>) -> Result<Value<'js>> {
    let local = to_local(this_time(call)?, zone);
    // SAFETY: the context is alive, and the new value's one reference passes to `Value`.
    let copy =
        unsafe { Value::from_raw(call.ctx().clone(), qjs::JS_NewDate(call.ctx().as_raw().as_ptr(), local)) };
    if copy.is_exception() {
        return Err(rquickjs::Error::Exception);
    }
    call.held_function(1).call((This(copy), Rest(args)))
}

fn set_local<'js>(call: &Call<'_, 'js>, zone: &TimeZone, args: Vec<Value<'js>>) -> Result<Value<'js>> {
    let time = to_utc(float(&on_local_copy(call, zone, args)?)?, zone);
    call.held_function(2).call((This(call.params.this()), time))
}

/// `Thu Mar 05 2026 09:04:07 GMT+0100 (Central European Standard Time)`, or the half that `method` gives.
fn describe(call: &Call<'_, '_>, session: &Formatters, method: &str) -> Result<String> {
    let written = text(&on_local_copy(call, &session.zone, Vec::new())?)?;
    let [weekday, day, month, year, clock, _] = written.split(' ').collect::<Vec<_>>()[..] else {
        return Ok(written);
    };
    let date = format!("{} {month} {day} {year}", weekday.trim_end_matches(','));
    if method == "toDateString" {
        return Ok(date);
    }
    let time = this_time(call)?;
    let request = (Kind::Date(Defaults::Any), Vec::new(), Options::new().with("timeZoneName", "long"));
    let formatter = session.find(request).or_throw(call.ctx())?;
    let Formatter::Date(format) = &*formatter else { unreachable!("a formatter is of the kind asked for") };
    let parts = format.parts(time).or_throw(call.ctx())?;
    let name = parts.iter().find(|part| part.kind == "timeZoneName").map_or("", |part| &part.value);
    let minutes = session.zone.offset_seconds(time as i64) / 60;
    let sign = if minutes < 0 { '-' } else { '+' };
    let clock = format!("{clock} GMT{sign}{:02}{:02} ({name})", minutes.abs() / 60, minutes.abs() % 60);
    Ok(if method == "toTimeString" { clock } else { format!("{date} {clock}") })
}

/// `Date(…)`. It holds the engine's `Date`, its `Date.UTC`, and our `Date.parse`.
fn construct<'js>(call: &Call<'_, 'js>, zone: &TimeZone) -> Result<Value<'js>> {
    let ctx = call.ctx();
    let original = call.held[0].as_constructor().expect("the engine's Date is a constructor");
    if !call.params.is_constructor() {
        return text(&original.construct(())?)?.into_js(ctx);
    }
    let mut args = Args::new(ctx.clone(), 1);
    args.this(call.params.this())?;
    match call.params.len() {
        0 => {}
        1 => match primitive(call.arg(0))? {
            written if written.is_string() => {
                args.push_arg(call.held_function(2).call::<_, f64>((written,))?)?
            }
            time => args.push_arg(time)?,
        },
        _ => args.push_arg(to_utc(call.held_function(1).call((Rest(call.args()),))?, zone))?,
    }
    original.construct_args(args)
}

/// What the constructor takes an object for. A date stands for itself.
fn primitive(value: Value<'_>) -> Result<Value<'_>> {
    // SAFETY: `value` is alive, and the call only reads its class.
    let is_date = unsafe { qjs::JS_IsDate(value.as_raw()) };
    let Some(object) = value.as_object().filter(|_| !is_date) else { return Ok(value) };
    let plain: Value = object.get::<_, Function>("valueOf")?.call((This(object.clone()),))?;
    if plain.is_object() { text(&value)?.into_js(value.ctx()) } else { Ok(plain) }
}

/// What to add to a date in local time to have it read as UTC. `None` if it is not in local time.
fn utc_suffix(written: &str) -> Option<&'static str> {
    // An ISO date with no time is in UTC.
    let lengths = written
        .trim_start_matches(['+', '-'])
        .split('-')
        .map(|digits| if digits.bytes().all(|byte| byte.is_ascii_digit()) { digits.len() } else { 0 });
    if matches!(lengths.take(4).collect::<Vec<_>>()[..], [4 | 6] | [4 | 6, 2] | [4 | 6, 2, 2]) {
        return None;
    }
    let uncommented = written.split('(').next().unwrap_or(written);
    let mut words = uncommented.split(|c: char| !c.is_ascii_alphabetic());
    let has_name = words.any(|word| ZONE_WORDS.iter().any(|zone| zone.eq_ignore_ascii_case(word)));
    let has_offset = uncommented.split_once(':').is_some_and(|(_, time)| time.contains(['+', '-']));
    let is_iso = written.contains('T') && !written.contains(' ');
    (!has_name && !has_offset).then_some(if is_iso { "Z" } else { " GMT" })
}

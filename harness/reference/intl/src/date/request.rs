//! Which fields a date format shows: ECMA-402's `CreateDateTimeFormat`, up to the choice of a pattern.

use crate::{Error, Options, Result};

/// Who asks for the format, which decides what it shows when the options name no field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Defaults {
    /// `Intl.DateTimeFormat`: the date, unless any field is named.
    Any,
    /// `toLocaleString`: the date and the time, unless any field is named.
    DateAndTime,
    /// `toLocaleDateString`: the date, unless a field of the date is named.
    Date,
    /// `toLocaleTimeString`: the time, unless a field of the time is named.
    Time,
}

/// An option's values, with the width in a pattern that each stands for.
type Widths = &'static [(&'static str, u8)];

const NAMED: Widths = &[("short", 3), ("long", 4), ("narrow", 5)];
const NUMBERED: Widths = &[("numeric", 1), ("2-digit", 2)];
const MONTH: Widths = &[("numeric", 1), ("2-digit", 2), ("short", 3), ("long", 4), ("narrow", 5)];

/// The options that name a field, in the order of `resolvedOptions()`.
pub(super) const COMPONENTS: [(&str, Widths); 9] = [
    ("weekday", NAMED),
    ("era", NAMED),
    ("year", NUMBERED),
    ("month", MONTH),
    ("day", NUMBERED),
    ("dayPeriod", NAMED),
    ("hour", NUMBERED),
    ("minute", NUMBERED),
    ("second", NUMBERED),
];

/// The values of `timeZoneName`, with the letter and width of each in a pattern.
pub(super) const ZONE_NAMES: [(&str, (char, u8)); 6] = [
    ("short", ('z', 1)),
    ("long", ('z', 4)),
    ("shortOffset", ('O', 1)),
    ("longOffset", ('O', 4)),
    ("shortGeneric", ('v', 1)),
    ("longGeneric", ('v', 4)),
];

const STYLES: &[&str] = &["full", "long", "medium", "short"];

/// The width of each field, or 0 for one that is not shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fields {
    pub weekday: u8,
    pub era: u8,
    pub year: u8,
    pub month: u8,
    pub day: u8,
    pub day_period: u8,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    pub fraction: u8,
    pub zone: Option<(char, u8)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Request {
    Fields(Fields),
    Styles { date: Option<&'static str>, time: Option<&'static str> },
}

impl Request {
    pub(super) fn resolve(options: &Options, defaults: Defaults) -> Result<Self> {
        let [weekday, era, year, month, day, day_period, hour, minute, second] =
            COMPONENTS.map(|(name, widths)| pick(options, name, widths).map(Option::unwrap_or_default));
        let mut fields = Fields {
            weekday: weekday?,
            era: era?,
            year: year?,
            month: month?,
            day: day?,
            day_period: day_period?,
            hour: hour?,
            minute: minute?,
            second: second?,
            fraction: options.integer("fractionalSecondDigits", 1, 3)?.unwrap_or(0) as u8,
            zone: pick(options, "timeZoneName", &ZONE_NAMES)?,
        };
        let (date, time) = (options.choice("dateStyle", STYLES)?, options.choice("timeStyle", STYLES)?);
        if date.is_some() || time.is_some() {
            let fault = match defaults {
                _ if fields != Fields::default() => {
                    "dateStyle and timeStyle cannot go with options for single fields"
                }
                Defaults::Date if time.is_some() => "toLocaleDateString does not take timeStyle",
                Defaults::Time if date.is_some() => "toLocaleTimeString does not take dateStyle",
                _ => return Ok(Self::Styles { date, time }),
            };
            return Err(Error::Type(fault.into()));
        }

        let has_date = fields.weekday + fields.year + fields.month + fields.day > 0;
        let has_time = fields.day_period + fields.hour + fields.minute + fields.second + fields.fraction > 0;
        let has_none = !has_date && !has_time;
        let (adds_date, adds_time) = match defaults {
            Defaults::Any => (has_none, false),
            Defaults::DateAndTime => (has_none, has_none),
            Defaults::Date => (!has_date, false),
            Defaults::Time => (false, !has_time),
        };
        if adds_date {
            (fields.year, fields.month, fields.day) = (1, 1, 1);
        }
        if adds_time {
            (fields.hour, fields.minute, fields.second) = (1, 1, 1);
        }
        Ok(Self::Fields(fields))
    }
}

fn pick<T: Copy>(options: &Options, name: &str, values: &[(&'static str, T)]) -> Result<Option<T>> {
    let names: Vec<_> = values.iter().map(|(name, _)| *name).collect();
    let chosen = options.choice(name, &names)?;
    Ok(values.iter().find(|(name, _)| Some(*name) == chosen).map(|(_, value)| *value))
}

//! The pattern for a request, as ICU's pattern generator would choose it.
//!
//! ICU4X does not carry CLDR's patterns by skeleton, only a long, a medium and a short one for each set of fields.
//! So the nearest of those is taken and its fields are set to the widths asked for. Where that is not the locale's
//! pattern for the skeleton, `data/date-patterns.tsv` has it.

use icu_calendar::Gregorian;
use icu_datetime::fieldsets::builder::{DateFields, FieldSetBuilder, ZoneStyle};
use icu_datetime::options::{Length, TimePrecision, YearStyle};
use icu_datetime::pattern::DateTimePattern;
use icu_datetime::preferences::HourCycle;
use icu_datetime::provider::Baked;
use icu_datetime::provider::fields::FieldLength;
use icu_datetime::provider::pattern::{GenericPatternItem, PatternItem, runtime};
use icu_datetime::provider::semantic_skeletons::DatetimePatternsGlueV1;
use icu_datetime::{DateTimeFormatterPreferences, FixedCalendarDateTimeFormatter};

use super::request::{Fields, Request};
use crate::{Error, Locale, Result, data};

const CORRECTIONS: &str = include_str!("../../data/date-patterns.tsv");

/// A time in 2020. ICU4X shortens the year only when it is recent.
const SAMPLE_TIME: i64 = 1_600_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Literal(char),
    /// A letter of UTS 35, and how often it is repeated.
    Field(char, u8),
}

pub(super) type Pattern = Vec<Token>;

/// The option that a pattern letter belongs to, which is also the kind of its part.
pub(super) fn component(letter: char) -> &'static str {
    match letter {
        'G' => "era",
        'y' => "year",
        'M' | 'L' => "month",
        'd' => "day",
        'E' | 'c' | 'e' => "weekday",
        'a' | 'b' | 'B' => "dayPeriod",
        'h' | 'H' | 'K' | 'k' => "hour",
        'm' => "minute",
        's' => "second",
        'S' => "fractionalSecond",
        _ => "timeZoneName",
    }
}

/// Where a component is in a pattern, with its letter and width.
pub(super) fn find(pattern: &[Token], name: &str) -> Option<(usize, char, u8)> {
    pattern.iter().enumerate().find_map(|(index, token)| match *token {
        Token::Field(letter, width) if component(letter) == name => Some((index, letter, width)),
        _ => None,
    })
}

/// Changes a component's letter and width, if the pattern has it.
fn adjust(pattern: &mut [Token], name: &str, change: impl FnOnce(char, u8) -> (char, u8)) {
    if let Some((index, letter, width)) = find(pattern, name) {
        let (letter, width) = change(letter, width);
        pattern[index] = Token::Field(letter, width);
    }
}

fn width(length: FieldLength) -> u8 {
    match length {
        FieldLength::Two => 2,
        FieldLength::Three => 3,
        FieldLength::Four => 4,
        FieldLength::Five => 5,
        FieldLength::Six => 6,
        _ => 1,
    }
}

fn tokens(pattern: DateTimePattern) -> Pattern {
    let to_token = |item| match item {
        PatternItem::Literal(character) => Token::Literal(character),
        PatternItem::Field(field) => Token::Field(field.symbol.into(), width(field.length)),
    };
    runtime::Pattern::from(pattern).items.iter().map(to_token).collect()
}

fn spaced(first: Pattern, second: Pattern) -> Pattern {
    let space = (!first.is_empty() && !second.is_empty()).then_some(Token::Literal(' '));
    first.into_iter().chain(space).chain(second).collect()
}

/// Adds a field that has no place in the pattern, as ICU does in English.
fn appended(pattern: Pattern, name: &str, field: Token) -> Pattern {
    let label = format!(" ({name}: ");
    pattern.into_iter().chain(label.chars().map(Token::Literal)).chain([field, Token::Literal(')')]).collect()
}

/// The key of a date's fields in the table of corrections, such as `yMMMEd`.
fn skeleton(fields: Fields) -> String {
    let weekday = if fields.weekday == 4 { 4 } else { fields.weekday.min(1) };
    let counts = [
        ("G", fields.era.min(1)),
        ("y", fields.year.min(1)),
        ("M", fields.month),
        ("E", weekday),
        ("d", fields.day),
    ];
    counts.map(|(letter, count)| letter.repeat(count.into())).concat()
}

pub(super) struct Generator<'a> {
    locale: &'a Locale,
    ancestry: Vec<String>,
    /// The hour's letter: `K`, `h`, `H` or `k`, for `h11`, `h12`, `h23` or `h24`.
    hour: char,
    /// The one that the locale prefers.
    usual_hour: char,
    decimal: &'a str,
}

impl<'a> Generator<'a> {
    /// `hour` is the hour's letter, if the caller has chosen one. `decimal` goes before a fraction of a second.
    pub(super) fn new(locale: &'a Locale, hour: Option<char>, decimal: &'a str) -> Result<Self> {
        let mut builder = FieldSetBuilder::new();
        builder.time_precision = Some(TimePrecision::Minute);
        let usual_hour = find(&from_icu(locale, builder, None)?, "hour").map_or('H', |(_, letter, _)| letter);
        Ok(Self {
            locale,
            ancestry: locale.ancestry(),
            hour: hour.unwrap_or(usual_hour),
            usual_hour,
            decimal,
        })
    }

    pub(super) fn pattern(&self, request: Request) -> Result<Pattern> {
        let mut pattern = match request {
            Request::Fields(fields) => self.for_fields(fields)?,
            Request::Styles { date, time } => {
                let date_pattern = date.map(|style| self.date_style(style)).transpose()?.unwrap_or_default();
                let time_pattern = time.map(|style| self.time_style(style)).transpose()?.unwrap_or_default();
                self.join(date_pattern, time_pattern, date.unwrap_or("short"))?
            }
        };
        adjust(&mut pattern, "hour", |_, width| (self.hour, width));
        Ok(pattern)
    }

    fn is_twelve_hour(&self) -> bool {
        matches!(self.hour, 'h' | 'K')
    }

    fn has_usual_clock(&self) -> bool {
        self.is_twelve_hour() == matches!(self.usual_hour, 'h' | 'K')
    }

    /// The locale's row in the table of corrections.
    pub(super) fn look_up(&self, key: &str) -> Option<&'static str> {
        data::look_up(CORRECTIONS, &self.ancestry, key)
    }

    fn correction(&self, key: &str) -> Option<Pattern> {
        let text = self.look_up(key)?;
        Some(tokens(text.parse().expect("the table's patterns are well formed")))
    }

    fn date_style(&self, style: &str) -> Result<Pattern> {
        if let Some(pattern) = self.correction(&format!("date-{style}")) {
            return Ok(pattern);
        }
        let (fields, length) = match style {
            "full" => (DateFields::YMDE, Length::Long),
            "long" => (DateFields::YMD, Length::Long),
            "medium" => (DateFields::YMD, Length::Medium),
            _ => (DateFields::YMD, Length::Short),
        };
        self.icu_date(fields, length, false)
    }

    fn time_style(&self, style: &str) -> Result<Pattern> {
        if let Some(pattern) = self.correction(&format!("time-{style}")).filter(|_| self.has_usual_clock()) {
            return Ok(pattern);
        }
        let zone = match style {
            "full" => Some(('z', 4)),
            "long" => Some(('z', 1)),
            _ => None,
        };
        // A style's hour stays padded when it is put on the other clock.
        let usual = Self { hour: self.usual_hour, ancestry: self.ancestry.clone(), ..*self };
        let fields =
            Fields { hour: 1, minute: 1, second: (style != "short").into(), zone, ..Fields::default() };
        let hour = find(&usual.time(fields)?, "hour").map_or(1, |(_, _, width)| width);
        self.time(Fields { hour, ..fields })
    }

    fn for_fields(&self, fields: Fields) -> Result<Pattern> {
        // A weekday alone with a time has patterns of its own.
        if fields.hour > 0 && fields.era + fields.year + fields.month + fields.day == 0 {
            return self.time(fields);
        }
        let style = match fields.month {
            4 if fields.weekday > 0 => "full",
            4 => "long",
            3 => "medium",
            _ => "short",
        };
        self.join(self.date(fields)?, self.time(Fields { weekday: 0, ..fields })?, style)
    }

    fn join(&self, date: Pattern, time: Pattern, style: &str) -> Result<Pattern> {
        if date.is_empty() || time.is_empty() {
            return Ok(spaced(date, time));
        }
        let key = match style {
            "full" | "long" => "ldt",
            "medium" => "mdt",
            _ => "sdt",
        };
        let usual = data::load::<DatetimePatternsGlueV1>(&Baked, self.locale, key)?;
        let corrected: Option<runtime::GenericPattern> = self
            .look_up(&format!("join-{style}"))
            .map(|text| text.parse().expect("the table's patterns are well formed"));
        let glue = corrected.as_ref().unwrap_or(&usual.get().pattern);
        let expand = |item| match item {
            GenericPatternItem::Placeholder(0) => time.clone(),
            GenericPatternItem::Placeholder(_) => date.clone(),
            GenericPatternItem::Literal(character) => vec![Token::Literal(character)],
        };
        Ok(glue.items.iter().flat_map(expand).collect())
    }

    fn date(&self, fields: Fields) -> Result<Pattern> {
        let Fields { era, year, month, day, weekday, .. } = fields;
        let set = match (year > 0, month > 0, day > 0, weekday > 0) {
            (false, false, false, false) if era == 0 => return Ok(Vec::new()),
            (false, false, false, false) => return Ok(vec![Token::Field('G', era)]),
            (true, true, true, true) => DateFields::YMDE,
            (true, true, true, false) => DateFields::YMD,
            (true, true, false, false) => DateFields::YM,
            (true, false, false, false) => DateFields::Y,
            (false, true, true, true) => DateFields::MDE,
            (false, true, true, false) => DateFields::MD,
            (false, true, false, false) => DateFields::M,
            (false, false, true, true) => DateFields::DE,
            (false, false, true, false) => DateFields::D,
            (false, false, false, true) => DateFields::E,
            // No locale has a pattern for a set with a gap in it.
            _ => {
                let rest = spaced(
                    self.date(Fields { day: 0, weekday: 0, ..fields })?,
                    self.date(Fields { weekday, ..Fields::default() })?,
                );
                return Ok(if day > 0 { appended(rest, "day", Token::Field('d', day)) } else { rest });
            }
        };
        let exact = self.correction(&skeleton(fields));
        let is_exact = exact.is_some();
        let mut pattern = exact.map_or_else(|| self.nearest_date(set, fields), Ok)?;
        if era > 0 && find(&pattern, "era").is_none() {
            pattern = spaced(vec![Token::Field('G', era)], pattern);
        }
        adjust(&mut pattern, "era", |letter, _| (letter, era));
        adjust(&mut pattern, "year", |letter, _| (letter, year));
        adjust(&mut pattern, "weekday", |letter, _| (letter, weekday));
        if is_exact {
            return Ok(pattern);
        }
        // A locale may pad a day or month that is asked for as `numeric`. Without a weekday, asking for the other
        // in two digits matches the locale's short date instead, whose fields take the widths asked for.
        let keeps_padding = month <= 2 && (weekday > 0 || (month <= 1 && day <= 1));
        let padded =
            |width: u8, asked: u8| if keeps_padding && width <= 2 { width.max(asked) } else { asked };
        adjust(&mut pattern, "day", |letter, width| (letter, padded(width, day)));
        // Japanese and Chinese write a named month as a number and a word.
        adjust(&mut pattern, "month", |letter, width| {
            (letter, if month >= 3 && width < 3 { width } else { padded(width, month) })
        });
        Ok(pattern)
    }

    fn nearest_date(&self, set: DateFields, fields: Fields) -> Result<Pattern> {
        let month = match fields.month {
            2 => 1,
            5 => 3,
            width => width,
        };
        let plain = Fields { month, day: fields.day.min(1), ..fields };
        let candidates = [plain, Fields { weekday: plain.weekday.min(3), ..plain }];
        if let Some(pattern) = candidates.into_iter().find_map(|fields| self.correction(&skeleton(fields))) {
            return Ok(pattern);
        }
        let has_era = fields.era > 0 && fields.year > 0;
        match fields.month {
            0 if set == DateFields::Y => self.icu_date(set, Length::Long, has_era),
            0..=2 => self.icu_date(set, Length::Short, has_era),
            4 => self.icu_date(set, Length::Long, has_era),
            _ => {
                // Some locales' medium date is all digits, and then the long one has the order for a name.
                let medium = self.icu_date(set, Length::Medium, has_era)?;
                let is_named = find(&medium, "month").is_some_and(|(_, _, width)| width >= 3);
                if is_named { Ok(medium) } else { self.icu_date(set, Length::Long, has_era) }
            }
        }
    }

    fn icu_date(&self, set: DateFields, length: Length, has_era: bool) -> Result<Pattern> {
        let mut builder = FieldSetBuilder::new();
        builder.date_fields = Some(set);
        builder.length = Some(length);
        builder.year_style = has_era.then_some(YearStyle::WithEra);
        from_icu(self.locale, builder, None)
    }

    /// The time of day, with any weekday and zone.
    fn time(&self, fields: Fields) -> Result<Pattern> {
        let Fields { weekday, day_period, hour, minute, second, fraction, zone, .. } = fields;
        let mut pattern = if hour > 0 { self.with_hour(fields)? } else { without_hour(fields) };
        if minute == 0 && second > 0 && hour > 0 {
            pattern = appended(pattern, "second", Token::Field('s', 1));
        }
        if fraction > 0 {
            let digits = Token::Field('S', fraction);
            match find(&pattern, "second") {
                Some((index, ..)) => {
                    pattern.splice(
                        index + 1..index + 1,
                        self.decimal.chars().map(Token::Literal).chain([digits]),
                    );
                }
                None => pattern = spaced(pattern, vec![digits]),
            }
        }
        adjust(&mut pattern, "weekday", |letter, _| (letter, weekday));
        if day_period > 0 {
            adjust(&mut pattern, "dayPeriod", |_, _| ('B', day_period));
        }
        if let Some(zone) = zone {
            adjust(&mut pattern, "timeZoneName", |_, _| zone);
        }
        Ok(pattern)
    }

    fn with_hour(&self, fields: Fields) -> Result<Pattern> {
        let Fields { weekday, hour, minute, second, zone, .. } = fields;
        let (precision, units) = match (minute, second) {
            (0, _) => (TimePrecision::Hour, ""),
            (_, 0) => (TimePrecision::Minute, "m"),
            _ => (TimePrecision::Second, "ms"),
        };
        let (cycle, letter) =
            if self.is_twelve_hour() { (HourCycle::H12, "h") } else { (HourCycle::H23, "H") };
        let skeleton = [if weekday > 0 { "E" } else { "" }, letter, units, zone.map_or("", |_| "v")].concat();
        let mut builder = FieldSetBuilder::new();
        builder.length = Some(Length::Short);
        builder.time_precision = Some(precision);
        builder.date_fields = (weekday > 0).then_some(DateFields::E);
        builder.zone_style = zone.map(|_| ZoneStyle::SpecificShort);
        let mut pattern =
            self.correction(&skeleton).map_or_else(|| from_icu(self.locale, builder, Some(cycle)), Ok)?;

        // With two-digit minutes, ICU matches the locale's standard time, whose hour then takes the width asked
        // for. Otherwise it matches a skeleton, whose hour can only grow.
        let is_standard =
            minute == 2 && second != 1 && weekday == 0 && zone.is_none() && self.has_usual_clock();
        adjust(&mut pattern, "hour", |letter, width| {
            (letter, if is_standard { hour } else { width.max(hour) })
        });
        Ok(pattern)
    }
}

fn without_hour(fields: Fields) -> Pattern {
    let clock = match (fields.minute > 0, fields.second > 0) {
        (true, true) => vec![Token::Field('m', 2), Token::Literal(':'), Token::Field('s', 2)],
        (true, false) => vec![Token::Field('m', 1)],
        (false, true) => vec![Token::Field('s', 1)],
        (false, false) => Vec::new(),
    };
    let period = (fields.day_period > 0).then_some(Token::Field('B', fields.day_period));
    let zone = fields.zone.map(|(letter, width)| Token::Field(letter, width));
    spaced(spaced(clock, period.into_iter().collect()), zone.into_iter().collect())
}

fn from_icu(locale: &Locale, builder: FieldSetBuilder, cycle: Option<HourCycle>) -> Result<Pattern> {
    let mut preferences = DateTimeFormatterPreferences::from(&locale.icu().id);
    preferences.hour_cycle = cycle;
    let set = builder.build_composite().map_err(Error::no_data)?;
    let formatter =
        FixedCalendarDateTimeFormatter::<Gregorian, _>::try_new(preferences, set).map_err(Error::no_data)?;
    Ok(tokens(formatter.format(&super::zoned(SAMPLE_TIME, 0, icu_time::TimeZone::UNKNOWN)).pattern()))
}

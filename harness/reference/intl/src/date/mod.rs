//! `Intl.DateTimeFormat`, in the Gregorian calendar.

mod pattern;
mod request;

use icu_calendar::Gregorian;
use icu_datetime::fieldsets::enums::CompositeFieldSet;
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_locale_core::extensions::unicode::key;
use icu_time::zone::models::AtTime;
use icu_time::zone::{UtcOffset, ZoneNameTimestamp};
use icu_time::{TimeZoneInfo, ZonedDateTime};
use writeable::TryWriteable;

use self::pattern::{Generator, Token, component, find};
pub use self::request::Defaults;
use self::request::{COMPONENTS, Request, ZONE_NAMES};
use crate::number::Numerals;
use crate::parts::{LITERAL, Sink};
use crate::{Error, Locale, Options, Part, Result, TimeZone};

/// The furthest that a JavaScript date can be from 1970, in milliseconds.
const TIME_LIMIT: f64 = 8.64e15;

const HOUR_CYCLES: [(&str, char); 4] = [("h11", 'K'), ("h12", 'h'), ("h23", 'H'), ("h24", 'k')];

/// CLDR has this before AM and PM. V8 writes a plain space for it, since pages parse its dates.
const NARROW_SPACE: char = '\u{202f}';

type Zoned = ZonedDateTime<Gregorian, TimeZoneInfo<AtTime>>;

#[derive(Debug)]
enum Piece {
    Literal(char),
    Number {
        letter: char,
        width: u8,
    },
    /// A field that ICU4X names, as a pattern of that field alone.
    /// `renames` is `ICU4X's=V8's|…`.
    Name {
        kind: &'static str,
        pattern: DateTimePattern,
        renames: &'static str,
    },
    /// A part of the day, from `starts`, which is `hour=name|…`.
    Period {
        starts: &'static str,
        noon: &'static str,
    },
}

/// Formats dates and times.
///
/// ```
/// # use dil_intl::{DateTimeFormat, Defaults, Locale, Options, TimeZone};
/// let options = Options::new().with("month", "long").with("day", "numeric");
/// let format = DateTimeFormat::new(&Locale::parse("de")?, &TimeZone::default(), &options, Defaults::Any)?;
/// assert_eq!(format.format(86_400_000.0)?, "2. Januar");
/// # Ok::<(), dil_intl::Error>(())
/// ```
#[derive(Debug)]
pub struct DateTimeFormat {
    pieces: Vec<Piece>,
    names: FixedCalendarDateTimeNames<Gregorian, CompositeFieldSet>,
    numerals: Numerals,
    zone: TimeZone,
    zone_id: icu_time::TimeZone,
    resolved: Options,
}

impl DateTimeFormat {
    /// `new Intl.DateTimeFormat(locale, options)`. `zone` is the one for options that have no `timeZone`.
    pub fn new(locale: &Locale, zone: &TimeZone, options: &Options, defaults: Defaults) -> Result<Self> {
        let numerals = Numerals::new(locale, options, None)?;
        let hour = hour_letter(locale, options)?;
        let zone =
            options.text("timeZone").map_or_else(|| Ok(zone.clone()), |name| TimeZone::parse(&name))?;
        let request = Request::resolve(options, defaults)?;
        let generator = Generator::new(locale, hour, &numerals.decimal)?;
        let tokens = generator.pattern(request)?;

        let numbered = locale.overridden(key!("nu"), options, "numberingSystem")?;
        let mut names = FixedCalendarDateTimeNames::try_new(numbered.icu().into()).map_err(Error::no_data)?;
        let mut to_piece = |token: &Token| match *token {
            Token::Literal(character) => {
                Ok(Piece::Literal(if character == NARROW_SPACE { ' ' } else { character }))
            }
            Token::Field(letter, width)
                if "ydhHKkmsS".contains(letter) || ("ML".contains(letter) && width < 3) =>
            {
                Ok(Piece::Number { letter, width })
            }
            Token::Field('B', width) if let Some(starts) = generator.look_up("periods") => {
                let noon = generator.look_up(if width == 5 { "noon-narrow" } else { "noon" });
                Ok(Piece::Period { starts, noon: noon.unwrap_or_default() })
            }
            Token::Field(letter, width) => {
                let pattern = letter.to_string().repeat(width.into()).parse().map_err(Error::no_data)?;
                names.include_for_pattern(&pattern).map_err(Error::no_data)?;
                let renames = generator.look_up(&format!("rename-{letter}")).unwrap_or_default();
                Ok(Piece::Name { kind: component(letter), pattern, renames })
            }
        };
        let pieces = tokens.iter().map(&mut to_piece).collect::<Result<_>>()?;

        let mut resolved = locale
            .resolved(&[key!("hc"), key!("nu")])
            .with("calendar", "gregory")
            .with("numberingSystem", numerals.system.clone())
            .with("timeZone", zone.name().to_owned());
        describe(&tokens, request, &mut resolved);
        let zone_id = icu_time::TimeZone::from_iana_id(zone.name());
        Ok(Self { pieces, names, numerals, zone, zone_id, resolved })
    }

    /// `format(time)`, for milliseconds since 1970. A time that no JavaScript date can hold is refused.
    pub fn format(&self, time: f64) -> Result<String> {
        self.write(time, String::with_capacity(32))
    }

    /// `formatToParts(time)`.
    pub fn parts(&self, time: f64) -> Result<Vec<Part>> {
        self.write(time, Vec::new())
    }

    /// `formatRange(start, end)`, with both ends written in full.
    pub fn format_range(&self, start: f64, end: f64) -> Result<String> {
        let (start, end) = (self.format(start)?, self.format(end)?);
        Ok(if start == end { start } else { format!("{start} – {end}") })
    }

    /// `resolvedOptions()`.
    pub fn resolved(&self) -> &Options {
        &self.resolved
    }

    fn write<S: Sink>(&self, time: f64, mut sink: S) -> Result<S> {
        if !(-TIME_LIMIT..=TIME_LIMIT).contains(&time) {
            return Err(Error::Range("Invalid time value".into()));
        }
        let moment = zoned(time as i64, self.zone.offset_seconds(time as i64), self.zone_id);
        for piece in &self.pieces {
            match piece {
                Piece::Literal(character) => sink.put_char(LITERAL, *character),
                Piece::Number { letter, width } => {
                    self.numerals.write_padded(
                        component(*letter),
                        number(&moment, *letter, *width),
                        *width,
                        &mut sink,
                    );
                }
                Piece::Period { starts, noon } => {
                    let is_shown_zero = |unit| {
                        number(&moment, unit, 1) == 0
                            || !self
                                .pieces
                                .iter()
                                .any(|piece| matches!(piece, Piece::Number { letter, .. } if *letter == unit))
                    };
                    let hour = number(&moment, 'H', 1);
                    let current =
                        pairs(starts).rfind(|(start, _)| start.parse().is_ok_and(|start: u32| start <= hour));
                    let is_noon = hour == 12 && is_shown_zero('m') && is_shown_zero('s');
                    sink.put("dayPeriod", if is_noon { noon } else { current.map_or("", |(_, name)| name) });
                }
                Piece::Name { kind, pattern, renames } => {
                    let name = self.names.with_pattern_unchecked(pattern).format(&moment);
                    let name = name.try_write_to_string().map_err(|(cause, _)| Error::no_data(cause))?;
                    let name = pairs(renames).find(|(old, _)| *old == name).map_or(&*name, |(_, new)| new);
                    name.chars().for_each(|c| sink.put_char(kind, if c == NARROW_SPACE { ' ' } else { c }));
                }
            }
        }
        Ok(sink)
    }
}

fn pairs(row: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    row.split('|').filter_map(|pair| pair.split_once('='))
}

fn zoned(time: i64, offset_seconds: i32, zone: icu_time::TimeZone) -> Zoned {
    let offset = UtcOffset::from_seconds_unchecked(offset_seconds);
    let local = ZonedDateTime::from_epoch_milliseconds_and_utc_offset(time, offset);
    let when = ZoneNameTimestamp::from_epoch_seconds(time.div_euclid(1000));
    let zone = zone.with_offset(Some(offset)).with_zone_name_timestamp(when);
    ZonedDateTime { date: local.date.to_calendar(Gregorian), time: local.time, zone }
}

fn number(moment: &Zoned, letter: char, width: u8) -> u32 {
    let hour = u32::from(moment.time.hour.number());
    match letter {
        'y' if width == 2 => moment.date.era_year().year.unsigned_abs() % 100,
        'y' => moment.date.era_year().year.unsigned_abs(),
        'M' | 'L' => moment.date.month().ordinal.into(),
        'd' => moment.date.day_of_month().0.into(),
        'K' => hour % 12,
        'h' => (hour + 11) % 12 + 1,
        'H' => hour,
        'k' => (hour + 23) % 24 + 1,
        'm' => moment.time.minute.number().into(),
        's' => moment.time.second.number().into(),
        _ => moment.time.subsecond.number() / 10_u32.pow(9 - u32::from(width)),
    }
}

/// The hour's letter, if `hour12`, `hourCycle` or the locale's `-u-hc-` chooses one, in that order.
fn hour_letter(locale: &Locale, options: &Options) -> Result<Option<char>> {
    let cycle = options.choice("hourCycle", &HOUR_CYCLES.map(|(name, _)| name))?.map(str::to_owned);
    let cycle = cycle.or_else(|| locale.keyword(key!("hc")));
    Ok(match options.flag("hour12") {
        // Japan alone counts a twelve-hour clock from 0.
        Some(true) if locale.icu().id.language.as_str() == "ja" => Some('K'),
        Some(true) => Some('h'),
        Some(false) => Some('H'),
        None => {
            HOUR_CYCLES.iter().find(|(name, _)| Some(*name) == cycle.as_deref()).map(|(_, letter)| *letter)
        }
    })
}

/// Adds what the pattern shows to resolved options.
fn describe(tokens: &[Token], request: Request, resolved: &mut Options) {
    let hour = find(tokens, "hour").map(|(_, letter, _)| letter);
    if let Some((cycle, letter)) = HOUR_CYCLES.into_iter().find(|(_, letter)| Some(*letter) == hour) {
        resolved.set("hourCycle", cycle);
        resolved.set("hour12", matches!(letter, 'h' | 'K'));
    }
    let fields = match request {
        Request::Fields(fields) => fields,
        Request::Styles { date, time } => {
            date.into_iter().for_each(|style| resolved.set("dateStyle", style));
            time.into_iter().for_each(|style| resolved.set("timeStyle", style));
            return;
        }
    };
    for (name, widths) in COMPONENTS {
        let width = find(tokens, name).filter(|(_, letter, _)| *letter != 'a').map(|(_, _, width)| width);
        if let Some((value, _)) = widths.iter().find(|(_, known)| Some(*known) == width) {
            resolved.set(name, *value);
        }
    }
    if fields.fraction > 0 {
        resolved.set("fractionalSecondDigits", i16::from(fields.fraction));
    }
    if let Some((value, _)) = ZONE_NAMES.iter().find(|(_, field)| Some(*field) == fields.zone) {
        resolved.set("timeZoneName", *value);
    }
}

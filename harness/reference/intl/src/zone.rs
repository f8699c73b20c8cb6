//! Time zones, from a copy of the IANA database that is built in: no result depends on the machine's.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZoneDatabase};

use crate::{Error, Result};

/// The Gregorian calendar, and so each zone's last rule, repeats after 400 years.
const CYCLE_MS: i64 = 146_097 * 86_400_000;

/// A time zone. Times are milliseconds since 1970, as in JavaScript.
///
/// ```
/// let zone = dil_intl::TimeZone::parse("america/new_york")?;
/// assert_eq!((zone.name(), zone.offset_seconds(0)), ("America/New_York", -5 * 3600));
/// assert_eq!(zone.to_utc(0), 5 * 3_600_000);
/// # Ok::<(), dil_intl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TimeZone {
    name: String,
    rules: jiff::tz::TimeZone,
}

impl Default for TimeZone {
    /// UTC.
    fn default() -> Self {
        Self { name: "UTC".to_owned(), rules: jiff::tz::TimeZone::UTC }
    }
}

impl TimeZone {
    /// Reads an IANA name, in any case, or an offset such as `+05:30`.
    pub fn parse(name: &str) -> Result<Self> {
        if ["UTC", "GMT", "Etc/UTC", "Etc/GMT"].iter().any(|alias| alias.eq_ignore_ascii_case(name)) {
            return Ok(Self::default());
        }
        let named = || {
            let rules = TimeZoneDatabase::bundled().get(name).ok()?;
            Some(Self { name: rules.iana_name()?.to_owned(), rules })
        };
        Self::fixed(name)
            .or_else(named)
            .ok_or_else(|| Error::Range(format!("Invalid time zone specified: {name}")))
    }

    fn fixed(name: &str) -> Option<Self> {
        let (sign, hours, minutes) = match *name.as_bytes() {
            [sign, a, b] => (sign, [a, b], *b"00"),
            [sign, a, b, c, d] | [sign, a, b, b':', c, d] => (sign, [a, b], [c, d]),
            _ => return None,
        };
        let below = |limit: u32, [tens, ones]: [u8; 2]| {
            let number = char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?;
            (number < limit).then_some(number as i32)
        };
        let (hours, minutes) = (below(24, hours)?, below(60, minutes)?);
        let seconds = match sign {
            b'+' => hours * 3600 + minutes * 60,
            b'-' => -(hours * 3600 + minutes * 60),
            _ => return None,
        };
        let name = format!("{}{hours:02}:{minutes:02}", if seconds < 0 { '-' } else { '+' });
        Some(Self { name, rules: Offset::from_seconds(seconds).ok()?.to_time_zone() })
    }

    /// Its name, in the database's case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How far its clocks are ahead of UTC at an instant.
    pub fn offset_seconds(&self, utc: i64) -> i32 {
        self.rules.to_offset(within_database(utc)).seconds()
    }

    /// The instant at which its clocks show `local`. A time that they skip or repeat takes the offset from
    /// before the change, as in JavaScript.
    pub fn to_utc(&self, local: i64) -> i64 {
        let civil = Offset::UTC.to_datetime(within_database(local));
        let offset = match self.rules.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        };
        local.saturating_sub(i64::from(offset.seconds()) * 1000)
    }
}

/// A whole second with the same offset as `time`, in the years that jiff takes: JavaScript's go on to 275,760.
fn within_database(time: i64) -> Timestamp {
    let time = if time > 2 * CYCLE_MS { CYCLE_MS + time % CYCLE_MS } else { time.max(-2 * CYCLE_MS) };
    Timestamp::from_second(time.div_euclid(1000)).expect("800 years from 1970 is within jiff's range")
}

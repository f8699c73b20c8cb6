//! `Intl.RelativeTimeFormat`.

use icu_experimental::relativetime::provider::*;
use icu_locale_core::extensions::unicode::key;
use icu_pattern::PatternItem;
use icu_provider::DataPayload;
use icu_provider::marker::ErasedMarker;

use crate::data::{self, Experimental};
use crate::number::{Digits, Grouping, Magnitude, Numerals};
use crate::parts::{LITERAL, Sink};
use crate::plural::cardinal_rules;
use crate::{Error, Locale, Number, Options, Part, Result};

type Patterns = DataPayload<ErasedMarker<RelativeTimePatternData<'static>>>;

/// Says how far away a time is.
///
/// ```
/// # use dil_intl::{Locale, Options, RelativeTimeFormat};
/// let format = RelativeTimeFormat::new(&Locale::default(), &Options::new().with("numeric", "auto"))?;
/// assert_eq!(format.format(-1.0, "day")?, "yesterday");
/// assert_eq!(format.format(3.0, "hours")?, "in 3 hours");
/// # Ok::<(), dil_intl::Error>(())
/// ```
#[derive(Debug)]
pub struct RelativeTimeFormat {
    locale: Locale,
    style: &'static str,
    prefers_words: bool,
    digits: Digits,
    numerals: Numerals,
    plurals: icu_plurals::PluralRules,
    resolved: Options,
}

impl RelativeTimeFormat {
    /// `new Intl.RelativeTimeFormat(locale, options)`.
    pub fn new(locale: &Locale, options: &Options) -> Result<Self> {
        let style = options.choice_or_first("style", &["long", "short", "narrow"])?;
        let numeric = options.choice_or_first("numeric", &["always", "auto"])?;
        let numerals = Numerals::new(locale, options, None)?;
        let resolved = locale
            .resolved(&[key!("nu")])
            .with("style", style)
            .with("numeric", numeric)
            .with("numberingSystem", numerals.system.clone());
        Ok(Self {
            locale: locale.clone(),
            style,
            prefers_words: numeric == "auto",
            digits: Digits::resolve(&Options::new(), (0, 3), false)?,
            numerals,
            plurals: cardinal_rules(locale)?,
            resolved,
        })
    }

    /// `format(amount, unit)`. The unit is one of `second` to `year`, singular or plural.
    pub fn format(&self, amount: f64, unit: &str) -> Result<String> {
        self.write(amount, unit, String::new())
    }

    /// `formatToParts(amount, unit)`. In JavaScript, each part but the literals also names the unit.
    pub fn parts(&self, amount: f64, unit: &str) -> Result<Vec<Part>> {
        self.write(amount, unit, Vec::new())
    }

    /// `resolvedOptions()`.
    pub fn resolved(&self) -> &Options {
        &self.resolved
    }

    fn write<S: Sink>(&self, amount: f64, unit: &str, mut sink: S) -> Result<S> {
        let Magnitude::Finite(value) = Number::from(amount.abs()).0 else {
            return Err(Error::Range(format!("A relative time must be finite, not {amount}")));
        };
        let patterns = self.patterns(unit)?;
        let patterns = patterns.get();
        // ICU takes an amount within half a hundredth of a whole number as that number.
        let is_whole = (amount - amount.round()).abs() < 0.005 && amount.abs() < 2.1;
        if let Some(word) =
            patterns.get_relative(amount.round() as i8).filter(|_| self.prefers_words && is_whole)
        {
            sink.put(LITERAL, word);
            return Ok(sink);
        }
        let value = self.digits.apply(value);
        let direction = if amount.is_sign_negative() { &patterns.past } else { &patterns.future };
        for item in direction.get((&value).into(), &self.plurals).iter() {
            match item {
                PatternItem::Literal(text) => sink.put(LITERAL, text),
                PatternItem::Placeholder(_) => self.numerals.write(&value, Grouping::Auto, &mut sink),
            }
        }
        Ok(sink)
    }

    fn patterns(&self, unit: &str) -> Result<Patterns> {
        macro_rules! by_style {
            ($long:ty, $short:ty, $narrow:ty) => {
                match self.style {
                    "long" => data::load::<$long>(&Experimental, &self.locale, "")?.cast(),
                    "short" => data::load::<$short>(&Experimental, &self.locale, "")?.cast(),
                    _ => data::load::<$narrow>(&Experimental, &self.locale, "")?.cast(),
                }
            };
        }
        Ok(match unit.strip_suffix('s').unwrap_or(unit) {
            "second" => by_style!(
                DatetimeRelativeSecondLongV1,
                DatetimeRelativeSecondShortV1,
                DatetimeRelativeSecondNarrowV1
            ),
            "minute" => by_style!(
                DatetimeRelativeMinuteLongV1,
                DatetimeRelativeMinuteShortV1,
                DatetimeRelativeMinuteNarrowV1
            ),
            "hour" => by_style!(
                DatetimeRelativeHourLongV1,
                DatetimeRelativeHourShortV1,
                DatetimeRelativeHourNarrowV1
            ),
            "day" => {
                by_style!(DatetimeRelativeDayLongV1, DatetimeRelativeDayShortV1, DatetimeRelativeDayNarrowV1)
            }
            "week" => by_style!(
                DatetimeRelativeWeekLongV1,
                DatetimeRelativeWeekShortV1,
                DatetimeRelativeWeekNarrowV1
            ),
            "month" => by_style!(
                DatetimeRelativeMonthLongV1,
                DatetimeRelativeMonthShortV1,
                DatetimeRelativeMonthNarrowV1
            ),
            "quarter" => by_style!(
                DatetimeRelativeQuarterLongV1,
                DatetimeRelativeQuarterShortV1,
                DatetimeRelativeQuarterNarrowV1
            ),
            "year" => by_style!(
                DatetimeRelativeYearLongV1,
                DatetimeRelativeYearShortV1,
                DatetimeRelativeYearNarrowV1
            ),
            _ => return Err(Error::Range(format!("Invalid unit of relative time: {unit}"))),
        })
    }
}

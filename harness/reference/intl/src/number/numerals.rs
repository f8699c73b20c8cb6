//! A locale's digits, separators and signs.

use fixed_decimal::Decimal;
use icu_decimal::provider::{Baked, DecimalDigitsV1, DecimalSymbolsV1, GroupingSizes};
use icu_experimental::dimension::provider::currency::symbols::CurrencyDecimalSymbolsV1;
use icu_locale_core::extensions::unicode::key;

use crate::data::{self, Experimental};
use crate::parts::Sink;
use crate::{Locale, Options, Result};

/// When to separate groups of digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grouping {
    Never,
    /// As the locale prefers: Spanish leaves four digits whole.
    Auto,
    /// Only if the first group has two digits.
    Min2,
    Always,
}

#[derive(Debug)]
pub(crate) struct Numerals {
    /// The name of the numbering system, such as `latn`.
    pub system: String,
    pub minus: String,
    pub plus: String,
    pub decimal: String,
    group: String,
    pub sizes: GroupingSizes,
    digits: [char; 10],
}

impl Numerals {
    /// Some locales separate digits differently in amounts of money, so `currency` is the code of any in use.
    pub(crate) fn new(locale: &Locale, options: &Options, currency: Option<&str>) -> Result<Self> {
        let digits_of = |system: &str| data::load::<DecimalDigitsV1>(&Baked, &Locale::parse("und")?, system);
        let asked = locale.overridden(key!("nu"), options, "numberingSystem")?.keyword(key!("nu"));
        let asked = asked.filter(|system| digits_of(system).is_ok());
        let symbols_of = |system: &str| data::load::<DecimalSymbolsV1>(&Baked, locale, system);
        let symbols = currency
            .filter(|_| asked.is_none())
            .and_then(|code| data::load::<CurrencyDecimalSymbolsV1>(&Experimental, locale, code).ok())
            .map(|symbols| symbols.cast())
            .or_else(|| symbols_of(asked.as_deref()?).ok())
            .map_or_else(|| symbols_of(""), Ok)?;
        let symbols = symbols.get();
        let system = asked.unwrap_or_else(|| symbols.numsys().to_owned());
        Ok(Self {
            digits: *digits_of(&system)?.get(),
            system,
            minus: symbols.minus_sign_prefix().to_owned(),
            plus: symbols.plus_sign_prefix().to_owned(),
            decimal: symbols.decimal_separator().to_owned(),
            group: symbols.grouping_separator().to_owned(),
            sizes: symbols.grouping_sizes,
        })
    }

    /// Writes a number without its sign.
    pub(crate) fn write(&self, value: &Decimal, grouping: Grouping, sink: &mut impl Sink) {
        let magnitudes = value.absolute.magnitude_range();
        let primary = i16::from(self.sizes.primary);
        let secondary = if self.sizes.secondary == 0 { primary } else { self.sizes.secondary.into() };
        let first_group = *magnitudes.end() + 1 - primary;
        let is_grouped = primary > 0
            && match grouping {
                Grouping::Never => false,
                Grouping::Auto => first_group >= self.sizes.min_grouping.into(),
                Grouping::Min2 => first_group >= 2,
                Grouping::Always => true,
            };
        for magnitude in magnitudes.rev() {
            if magnitude == -1 {
                sink.put("decimal", &self.decimal);
            }
            let digit = self.digits[usize::from(value.absolute.digit_at(magnitude))];
            sink.put_char(if magnitude < 0 { "fraction" } else { "integer" }, digit);
            if is_grouped && magnitude >= primary && (magnitude - primary) % secondary == 0 {
                sink.put("group", &self.group);
            }
        }
    }

    /// Writes a whole number, ungrouped, with zeros before it to make `width` digits.
    pub(crate) fn write_padded(&self, kind: &'static str, number: u32, width: u8, sink: &mut impl Sink) {
        let length = number.checked_ilog10().map_or(1, |log| log + 1).max(width.into());
        for place in (0..length).rev() {
            sink.put_char(kind, self.digits[(number / 10_u32.pow(place) % 10) as usize]);
        }
    }
}

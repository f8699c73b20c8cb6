//! Scaling by a power of ten: compact, scientific and engineering notation.

use fixed_decimal::Decimal;
use icu_decimal::provider::{Baked, DecimalCompactLongV1, DecimalCompactShortV1};
use icu_pattern::SinglePlaceholderPattern;
use icu_plurals::PluralRules;
use icu_provider::DataPayload;

use super::Digits;
use crate::{Locale, Result, data};

#[derive(Debug)]
pub(super) enum Notation {
    Standard,
    /// The exponent is a multiple of `step`: 1 for scientific notation, 3 for engineering.
    Exponential {
        step: i16,
    },
    Compact(DataPayload<DecimalCompactShortV1>),
}

impl Notation {
    /// From the `notation` and `compactDisplay` options.
    pub(super) fn new(locale: &Locale, notation: &str, compact_display: &str) -> Result<Self> {
        Ok(match (notation, compact_display) {
            ("standard", _) => Self::Standard,
            ("scientific", _) => Self::Exponential { step: 1 },
            ("engineering", _) => Self::Exponential { step: 3 },
            (_, "short") => Self::Compact(data::load(&Baked, locale, "")?),
            _ => Self::Compact(data::load::<DecimalCompactLongV1>(&Baked, locale, "")?.cast()),
        })
    }

    /// The digits to show, and the power of ten that they are multiplied by.
    pub(super) fn scale(&self, value: Decimal, digits: &Digits) -> (Decimal, i16) {
        if matches!(self, Self::Standard) || value.absolute.is_zero() {
            return (digits.apply(value), 0);
        }
        let at_magnitude = |magnitude| {
            let exponent = self.exponent(magnitude);
            let mut scaled = value.clone();
            scaled.absolute.multiply_pow10(-exponent);
            (digits.apply(scaled), exponent)
        };
        let magnitude = value.absolute.nonzero_magnitude_start();
        let (shown, exponent) = at_magnitude(magnitude);
        // 999,999 rounds to 1000K, which is 1M.
        let has_carried =
            !shown.absolute.is_zero() && shown.absolute.nonzero_magnitude_start() + exponent > magnitude;
        if has_carried { at_magnitude(magnitude + 1) } else { (shown, exponent) }
    }

    fn exponent(&self, magnitude: i16) -> i16 {
        match self {
            Self::Standard => 0,
            Self::Exponential { step } => magnitude - magnitude.rem_euclid(*step),
            Self::Compact(patterns) => {
                let entry =
                    patterns.get().0.iter().take_while(|entry| i16::from(entry.sized) <= magnitude).last();
                entry.map_or(0, |entry| (entry.sized - entry.variable.get_default().0.get()).into())
            }
        }
    }

    /// The pattern, such as `{0}K`, for a result of [`Self::scale`] in compact notation.
    pub(super) fn compact_pattern(
        &self,
        shown: &Decimal,
        exponent: i16,
        plurals: &PluralRules,
    ) -> Option<&SinglePlaceholderPattern> {
        let Self::Compact(patterns) = self else { return None };
        let magnitude = shown.absolute.nonzero_magnitude_start() + exponent;
        let entry = patterns.get().0.iter().take_while(|entry| i16::from(entry.sized) <= magnitude).last()?;
        Some(entry.variable.get(shown.into(), plurals).1)
    }
}

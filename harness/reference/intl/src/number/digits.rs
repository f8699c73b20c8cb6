//! How many digits to show, and how to round to them: ECMA-402's `SetNumberFormatDigitOptions` and
//! `FormatNumericToString`.

use fixed_decimal::{Decimal, RoundingIncrement, SignedRoundingMode, UnsignedRoundingMode};

use crate::{Error, Options, Result};

const MODES: [(&str, SignedRoundingMode); 9] = [
    ("halfExpand", SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand)),
    ("halfTrunc", SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfTrunc)),
    ("halfEven", SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfEven)),
    ("halfCeil", SignedRoundingMode::HalfCeil),
    ("halfFloor", SignedRoundingMode::HalfFloor),
    ("expand", SignedRoundingMode::Unsigned(UnsignedRoundingMode::Expand)),
    ("trunc", SignedRoundingMode::Unsigned(UnsignedRoundingMode::Trunc)),
    ("ceil", SignedRoundingMode::Ceil),
    ("floor", SignedRoundingMode::Floor),
];

const INCREMENTS: [i16; 15] = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];

/// The least and the most digits of some kind.
type Counts = (i16, i16);

#[derive(Clone, Copy, Debug)]
enum Precision {
    Fraction(Counts),
    Significant(Counts),
    /// Both, with the finer winning, or else the coarser.
    Contest {
        fraction: Counts,
        significant: Counts,
        finer_wins: bool,
    },
}

#[derive(Debug)]
pub(crate) struct Digits {
    least_integer: i16,
    precision: Precision,
    increment: i16,
    mode: (&'static str, SignedRoundingMode),
    strips_integer_zeros: bool,
}

impl Digits {
    pub(crate) fn resolve(options: &Options, mut default_fraction: Counts, is_compact: bool) -> Result<Self> {
        let least_integer = options.integer("minimumIntegerDigits", 1, 21)?.unwrap_or(1);
        let increment = options.integer("roundingIncrement", 1, 5000)?.unwrap_or(1);
        if !INCREMENTS.contains(&increment) {
            return Err(Error::Range(format!("roundingIncrement must be one of {INCREMENTS:?}")));
        }
        let mode = options.choice("roundingMode", &MODES.map(|(name, _)| name))?;
        let mode = MODES.into_iter().find(|(name, _)| Some(*name) == mode).unwrap_or(MODES[0]);
        let priority =
            options.choice_or_first("roundingPriority", &["auto", "morePrecision", "lessPrecision"])?;
        let zeros = options.choice_or_first("trailingZeroDisplay", &["auto", "stripIfInteger"])?;
        if increment != 1 {
            default_fraction.1 = default_fraction.0;
        }

        let has = |names: [&str; 2]| names.iter().any(|name| options.get(name).is_some());
        let precision = if priority != "auto" {
            let (significant, fraction) = (significant(options)?, fraction(options, default_fraction)?);
            Precision::Contest { fraction, significant, finer_wins: priority == "morePrecision" }
        } else if has(["minimumSignificantDigits", "maximumSignificantDigits"]) {
            Precision::Significant(significant(options)?)
        } else if is_compact && !has(["minimumFractionDigits", "maximumFractionDigits"]) {
            Precision::Contest { fraction: (0, 0), significant: (1, 2), finer_wins: true }
        } else {
            Precision::Fraction(fraction(options, default_fraction)?)
        };
        match precision {
            _ if increment == 1 => {}
            Precision::Fraction((least, most)) if least == most => {}
            Precision::Fraction(_) => {
                return Err(Error::Range("roundingIncrement needs a fixed number of fraction digits".into()));
            }
            _ => return Err(Error::Type("roundingIncrement cannot go with significant digits".into())),
        }
        Ok(Self {
            least_integer,
            precision,
            increment,
            mode,
            strips_integer_zeros: zeros == "stripIfInteger",
        })
    }

    /// Rounds, and pads with the zeros that are to be shown.
    pub(crate) fn apply(&self, mut value: Decimal) -> Decimal {
        let leading = value.absolute.nonzero_magnitude_start();
        let (by_significance, (least, most)) = match self.precision {
            Precision::Fraction(counts) => (false, counts),
            Precision::Significant(counts) => (true, counts),
            Precision::Contest { fraction, significant, finer_wins } => {
                // Rounding may carry into a new leading digit, and the contest is judged after that.
                let rounded = value.clone().rounded_with_mode(leading + 1 - significant.1, self.mode.1);
                let is_finer = rounded.absolute.nonzero_magnitude_start() + 1 - significant.1 <= -fraction.1;
                if is_finer == finer_wins { (true, significant) } else { (false, fraction) }
            }
        };
        let last_shown = if by_significance {
            value.round_with_mode(leading + 1 - most, self.mode.1);
            value.absolute.nonzero_magnitude_start() + 1 - least
        } else {
            self.round_to_increment(&mut value, -most);
            -least
        };
        value.absolute.trim_start();
        value.absolute.trim_end();
        if !(self.strips_integer_zeros && value.absolute.nonzero_magnitude_end() >= 0) {
            value.absolute.pad_end(last_shown.min(0));
        }
        value.absolute.pad_start(self.least_integer);
        value
    }

    fn round_to_increment(&self, value: &mut Decimal, mut position: i16) {
        let mut increment = self.increment;
        while increment % 10 == 0 {
            increment /= 10;
            position += 1;
        }
        let multiple = match increment {
            1 => return value.round_with_mode(position, self.mode.1),
            2 => RoundingIncrement::MultiplesOf2,
            5 => RoundingIncrement::MultiplesOf5,
            _ => RoundingIncrement::MultiplesOf25,
        };
        value.round_with_mode_and_increment(position, self.mode.1, multiple);
    }

    /// Adds the counts of digits to resolved options.
    pub(crate) fn describe_counts(&self, resolved: &mut Options) {
        resolved.set("minimumIntegerDigits", self.least_integer);
        if let Precision::Fraction(counts) | Precision::Contest { fraction: counts, .. } = self.precision {
            resolved.set("minimumFractionDigits", counts.0);
            resolved.set("maximumFractionDigits", counts.1);
        }
        if let Precision::Significant(counts) | Precision::Contest { significant: counts, .. } =
            self.precision
        {
            resolved.set("minimumSignificantDigits", counts.0);
            resolved.set("maximumSignificantDigits", counts.1);
        }
    }

    /// Adds the way of rounding to resolved options.
    pub(crate) fn describe_rounding(&self, resolved: &mut Options) {
        let priority = match self.precision {
            Precision::Contest { finer_wins: true, .. } => "morePrecision",
            Precision::Contest { finer_wins: false, .. } => "lessPrecision",
            _ => "auto",
        };
        resolved.set("roundingIncrement", self.increment);
        resolved.set("roundingMode", self.mode.0);
        resolved.set("roundingPriority", priority);
        resolved
            .set("trailingZeroDisplay", if self.strips_integer_zeros { "stripIfInteger" } else { "auto" });
    }
}

fn significant(options: &Options) -> Result<Counts> {
    let least = options.integer("minimumSignificantDigits", 1, 21)?.unwrap_or(1);
    Ok((least, options.integer("maximumSignificantDigits", least, 21)?.unwrap_or(21)))
}

fn fraction(options: &Options, default: Counts) -> Result<Counts> {
    let least = options.integer("minimumFractionDigits", 0, 100)?;
    let most = options.integer("maximumFractionDigits", least.unwrap_or(0), 100)?;
    let least = least.unwrap_or(default.0.min(most.unwrap_or(default.0)));
    Ok((least, most.unwrap_or(default.1.max(least))))
}

//! `Intl.NumberFormat`.
//!
//! From the inside out, a formatted number is its digits, a compact word or an exponent, its sign and symbol, and
//! the name of a unit or currency.

mod affixes;
mod digits;
mod names;
mod notation;
mod numerals;

use fixed_decimal::{Decimal, FloatPrecision, Sign, SignDisplay};
use icu_experimental::dimension::currency::CurrencyType;
use icu_experimental::dimension::provider::currency::fractions::CurrencyFractionsV1;
use icu_locale_core::extensions::unicode::key;
use icu_pattern::PatternItem;
use icu_plurals::{PluralOperands, PluralRules};
use icu_provider::DataProvider;

use self::affixes::{Affixes, SignedAffixes};
pub(crate) use self::digits::Digits;
use self::names::{NUMBER, Name};
use self::notation::Notation;
pub(crate) use self::numerals::{Grouping, Numerals};
use crate::data::Experimental;
use crate::parts::Sink;
use crate::plural::cardinal_rules;
use crate::{Error, Locale, Options, Part, Result, Value};

/// A number to format: an `f64`, or exact decimal digits.
#[derive(Clone, Debug)]
pub struct Number(pub(crate) Magnitude);

#[derive(Clone, Debug)]
pub(crate) enum Magnitude {
    Finite(Decimal),
    Infinite(Sign),
    NotANumber,
}

impl Number {
    /// Reads decimal digits without rounding them, as for a BigInt or a numeric string.
    /// `None` if they are not such digits, or reach more than 10,000 places from the point.
    pub fn exact(digits: &str) -> Option<Self> {
        let value = Decimal::try_from_str(digits).ok()?;
        let places = value.absolute.magnitude_range();
        (*places.start() >= -10_000 && *places.end() <= 10_000).then_some(Self(Magnitude::Finite(value)))
    }
}

impl From<f64> for Number {
    fn from(number: f64) -> Self {
        // Whole numbers are the usual case, and need no search for their shortest digits.
        if number != 0.0 && f64::from(number as i32) == number {
            return Self(Magnitude::Finite((number as i32).into()));
        }
        Self(match Decimal::try_from_f64(number, FloatPrecision::RoundTrip) {
            Ok(value) => Magnitude::Finite(value),
            Err(_) if number.is_nan() => Magnitude::NotANumber,
            Err(_) => Magnitude::Infinite(if number < 0.0 { Sign::Negative } else { Sign::None }),
        })
    }
}

/// Formats numbers, amounts of money, percentages and measurements.
///
/// ```
/// # use dil_intl::{Locale, NumberFormat, Options};
/// let options = Options::new().with("style", "percent").with("maximumFractionDigits", 1);
/// assert_eq!(NumberFormat::new(&Locale::parse("pt-BR")?, &options)?.format(0.1234), "12,3%");
/// # Ok::<(), dil_intl::Error>(())
/// ```
#[derive(Debug)]
pub struct NumberFormat {
    is_percent: bool,
    digits: Digits,
    notation: Notation,
    grouping: Grouping,
    numerals: Numerals,
    sign_display: SignDisplay,
    affixes: SignedAffixes,
    /// Those of NaN and infinity, for a currency's symbol.
    affixes_of_words: Option<SignedAffixes>,
    name: Option<Name>,
    plurals: PluralRules,
    resolved: Options,
}

impl NumberFormat {
    /// `new Intl.NumberFormat(locale, options)`.
    pub fn new(locale: &Locale, options: &Options) -> Result<Self> {
        let style = Style::resolve(options)?;
        let notation =
            options.choice_or_first("notation", &["standard", "scientific", "engineering", "compact"])?;
        let is_compact = notation == "compact";
        let compact_display = options.choice_or_first("compactDisplay", &["short", "long"])?;
        let sign_display =
            options.choice_or_first("signDisplay", &["auto", "never", "always", "exceptZero", "negative"])?;
        let (grouping, use_grouping) = grouping(options, is_compact)?;
        let default_fraction = match &style {
            Style::Currency { code, .. } if notation == "standard" => {
                (minor_digits(code)?, minor_digits(code)?)
            }
            Style::Percent => (0, 0),
            _ => (0, 3),
        };
        let digits = Digits::resolve(options, default_fraction, is_compact)?;

        let currency = if let Style::Currency { code, .. } = &style { Some(code.as_str()) } else { None };
        let mut numerals = Numerals::new(locale, options, currency)?;
        // Indian English keeps accounts in thousands, but ICU4X has one grouping for a locale.
        if matches!(style, Style::Currency { sign: "accounting", display, .. } if display != "name" && !is_compact)
            && locale.ancestry().iter().any(|tag| tag == "en-IN")
        {
            numerals.sizes.secondary = numerals.sizes.primary;
        }
        let plurals = cardinal_rules(locale)?;
        let plain = SignedAffixes::plain(&numerals);
        let mut affixes_of_words = None;
        let (affixes, name) = match &style {
            Style::Decimal => (plain, None),
            Style::Percent if is_compact => (plain, Some(Name::unit(locale, "percent", "short", &plurals)?)),
            Style::Percent => (SignedAffixes::percent(locale, &numerals, "percentSign")?, None),
            Style::Currency { code, display: "name", .. } => (plain, Some(Name::currency(locale, code)?)),
            Style::Currency { code, display, sign } => {
                let symbol = affixes::currency_symbol(locale, code, display);
                let affixes = |meets_digits| {
                    SignedAffixes::currency(
                        locale,
                        &numerals,
                        &symbol,
                        *sign == "accounting" && !is_compact,
                        meets_digits,
                    )
                };
                affixes_of_words = Some(affixes(false)?);
                (affixes(true)?, None)
            }
            Style::Unit { unit, display } if unit == "percent" && *display != "long" && !is_compact => {
                (SignedAffixes::percent(locale, &numerals, "unit")?, None)
            }
            Style::Unit { unit, display } => (plain, Some(Name::unit(locale, unit, display, &plurals)?)),
        };

        // CLDR has no long compact patterns with a currency's symbol.
        let width = if affixes_of_words.is_some() { "short" } else { compact_display };
        let notation_data = Notation::new(locale, notation, width)?;

        let mut resolved = locale.resolved(&[key!("nu")]).with("numberingSystem", numerals.system.clone());
        style.describe(&mut resolved);
        digits.describe_counts(&mut resolved);
        resolved.set("useGrouping", use_grouping);
        resolved.set("notation", notation);
        if is_compact {
            resolved.set("compactDisplay", compact_display);
        }
        resolved.set("signDisplay", sign_display);
        digits.describe_rounding(&mut resolved);

        Ok(Self {
            is_percent: matches!(style, Style::Percent),
            digits,
            notation: notation_data,
            grouping,
            numerals,
            sign_display: match sign_display {
                "auto" => SignDisplay::Auto,
                "never" => SignDisplay::Never,
                "always" => SignDisplay::Always,
                "exceptZero" => SignDisplay::ExceptZero,
                _ => SignDisplay::Negative,
            },
            affixes,
            affixes_of_words,
            name,
            plurals,
            resolved,
        })
    }

    /// `format(number)`.
    pub fn format(&self, number: impl Into<Number>) -> String {
        self.write(number.into(), String::with_capacity(32))
    }

    /// `formatToParts(number)`.
    pub fn parts(&self, number: impl Into<Number>) -> Vec<Part> {
        self.write(number.into(), Vec::new())
    }

    /// `formatRange(start, end)`, with the same dash in every locale, and a unit or symbol on both numbers.
    pub fn format_range(&self, start: impl Into<Number>, end: impl Into<Number>) -> Result<String> {
        let (start, end) = (start.into(), end.into());
        if matches!(start.0, Magnitude::NotANumber) || matches!(end.0, Magnitude::NotANumber) {
            return Err(Error::Range("A range cannot start or end at NaN".into()));
        }
        let (start, end) = (self.format(start), self.format(end));
        let is_bare = |text: &str| text.starts_with(char::is_numeric) && text.ends_with(char::is_numeric);
        Ok(match is_bare(&start) && is_bare(&end) {
            _ if start == end => format!("~{start}"),
            true => format!("{start}–{end}"),
            false => format!("{start} – {end}"),
        })
    }

    /// `resolvedOptions()`.
    pub fn resolved(&self) -> &Options {
        &self.resolved
    }

    fn write<S: Sink>(&self, number: Number, mut sink: S) -> S {
        // What is not finite takes its sign and plural form from a stand-in.
        let (shown, exponent, word) = match number.0 {
            Magnitude::Finite(mut value) => {
                if self.is_percent {
                    value.absolute.multiply_pow10(2);
                }
                let (shown, exponent) = self.notation.scale(value, &self.digits);
                (shown, exponent, None)
            }
            Magnitude::Infinite(sign) => (Decimal::new(sign, 100_u8.into()), 0, Some(("infinity", "∞"))),
            Magnitude::NotANumber => (Decimal::from(0), 0, Some(("nan", "NaN"))),
        };
        let shown = shown.with_sign_display(self.sign_display);
        let affixes = word.and(self.affixes_of_words.as_ref()).unwrap_or(&self.affixes);
        let Affixes { before, after } = match shown.sign {
            Sign::None => &affixes.unsigned,
            Sign::Negative => &affixes.minus,
            Sign::Positive => &affixes.plus,
        };
        let write_signed = |sink: &mut S| {
            before.iter().for_each(|part| sink.put(part.kind, &part.value));
            match word {
                Some((kind, word)) => sink.put(kind, word),
                None => self.write_scaled(&shown, exponent, sink),
            }
            after.iter().for_each(|part| sink.put(part.kind, &part.value));
        };
        let Some(name) = &self.name else {
            write_signed(&mut sink);
            return sink;
        };
        let amount = match word {
            Some(_) => 100_u8.into(),
            None => {
                PluralOperands::from_significand_and_exponent(&shown.absolute, exponent.clamp(0, 255) as u8)
            }
        };
        for (index, text) in name.pattern(amount, &self.plurals).split(NUMBER).enumerate() {
            if index > 0 {
                write_signed(&mut sink);
            }
            sink.put_word(name.kind(), text);
        }
        sink
    }

    fn write_scaled(&self, shown: &Decimal, exponent: i16, sink: &mut impl Sink) {
        if let Some(pattern) = self.notation.compact_pattern(shown, exponent, &self.plurals) {
            for item in pattern.iter() {
                match item {
                    PatternItem::Literal(text) => sink.put_word("compact", text),
                    PatternItem::Placeholder(_) => self.numerals.write(shown, self.grouping, sink),
                }
            }
            return;
        }
        self.numerals.write(shown, self.grouping, sink);
        if let Notation::Exponential { .. } = self.notation {
            sink.put("exponentSeparator", "E");
            if exponent < 0 {
                sink.put_word("exponentMinusSign", &self.numerals.minus);
            }
            self.numerals.write_padded("exponentInteger", exponent.unsigned_abs().into(), 1, sink);
        }
    }
}

enum Style {
    Decimal,
    Percent,
    Currency { code: String, display: &'static str, sign: &'static str },
    Unit { unit: String, display: &'static str },
}

impl Style {
    /// The options of every style are checked, whichever is chosen.
    fn resolve(options: &Options) -> Result<Self> {
        let style = options.choice_or_first("style", &["decimal", "percent", "currency", "unit"])?;
        let missing = || Error::Type(format!("The {style} option is required with the {style} style"));
        let code = options.text("currency").map(|code| code.to_ascii_uppercase());
        if let Some(code) =
            code.as_ref().filter(|code| code.len() != 3 || !code.bytes().all(|c| c.is_ascii_uppercase()))
        {
            return Err(Error::Range(format!("Invalid currency code: {code}")));
        }
        let display =
            options.choice_or_first("currencyDisplay", &["symbol", "narrowSymbol", "code", "name"])?;
        let sign = options.choice_or_first("currencySign", &["standard", "accounting"])?;
        let unit = options.text("unit");
        unit.as_deref().map(names::check_unit).transpose()?;
        let unit_display = options.choice_or_first("unitDisplay", &["short", "narrow", "long"])?;
        Ok(match style {
            "decimal" => Self::Decimal,
            "percent" => Self::Percent,
            "currency" => Self::Currency { code: code.ok_or_else(missing)?, display, sign },
            _ => Self::Unit { unit: unit.ok_or_else(missing)?.into_owned(), display: unit_display },
        })
    }

    fn describe(&self, resolved: &mut Options) {
        match self {
            Self::Decimal => resolved.set("style", "decimal"),
            Self::Percent => resolved.set("style", "percent"),
            Self::Currency { code, display, sign } => {
                resolved.set("style", "currency");
                resolved.set("currency", code.clone());
                resolved.set("currencyDisplay", *display);
                resolved.set("currencySign", *sign);
            }
            Self::Unit { unit, display } => {
                resolved.set("style", "unit");
                resolved.set("unit", unit.clone());
                resolved.set("unitDisplay", *display);
            }
        }
    }
}

/// The `useGrouping` option, and the value that it resolves to.
fn grouping(options: &Options, is_compact: bool) -> Result<(Grouping, Value)> {
    let choice = match options.get("useGrouping") {
        Some(Value::Bool(true)) => Some("always"),
        Some(value) if !value.is_truthy() => return Ok((Grouping::Never, false.into())),
        _ => options.choice("useGrouping", &["auto", "min2", "always", "true", "false"])?,
    };
    Ok(match choice {
        Some("always") => (Grouping::Always, "always".into()),
        Some(choice) if choice == "min2" || (is_compact && choice != "auto") => {
            (Grouping::Min2, "min2".into())
        }
        None if is_compact => (Grouping::Min2, "min2".into()),
        _ => (Grouping::Auto, "auto".into()),
    })
}

/// How many digits follow the point in an amount of this currency.
fn minor_digits(code: &str) -> Result<i16> {
    let table = DataProvider::<CurrencyFractionsV1>::load(&Experimental, Default::default());
    let currency = CurrencyType::try_from_str(code).map_err(|_| Error::no_data(code))?;
    Ok(table.map_err(Error::no_data)?.payload.get().resolve(currency).digits.into())
}

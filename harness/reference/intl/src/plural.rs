//! `Intl.PluralRules`.

use icu_plurals::PluralCategory;

use crate::number::{Digits, Magnitude};
use crate::{Error, Locale, Number, Options, Result, Value};

/// Picks the form that a word takes after a number.
///
/// ```
/// # use dil_intl::{Locale, Options, PluralRules};
/// let ordinals = PluralRules::new(&Locale::default(), &Options::new().with("type", "ordinal"))?;
/// assert_eq!(ordinals.select(22.0), "two");
/// # Ok::<(), dil_intl::Error>(())
/// ```
#[derive(Debug)]
pub struct PluralRules {
    rules: icu_plurals::PluralRules,
    digits: Digits,
    resolved: Options,
}

impl PluralRules {
    /// `new Intl.PluralRules(locale, options)`.
    pub fn new(locale: &Locale, options: &Options) -> Result<Self> {
        let kind = options.choice_or_first("type", &["cardinal", "ordinal"])?;
        let rules = match kind {
            "cardinal" => cardinal_rules(locale)?,
            _ => icu_plurals::PluralRules::try_new_ordinal(locale.icu().into()).map_err(Error::no_data)?,
        };
        let digits = Digits::resolve(options, (0, 3), false)?;
        let mut resolved = locale.resolved(&[]).with("type", kind).with("notation", "standard");
        digits.describe_counts(&mut resolved);
        resolved.set("pluralCategories", Value::List(rules.categories().map(category_name).collect()));
        digits.describe_rounding(&mut resolved);
        Ok(Self { rules, digits, resolved })
    }

    /// `select(number)`: `zero`, `one`, `two`, `few`, `many` or `other`.
    pub fn select(&self, number: impl Into<Number>) -> &'static str {
        match number.into().0 {
            Magnitude::Finite(value) => category_name(self.rules.category_for(&self.digits.apply(value))),
            _ => "other",
        }
    }

    /// `resolvedOptions()`.
    pub fn resolved(&self) -> &Options {
        &self.resolved
    }
}

pub(crate) fn cardinal_rules(locale: &Locale) -> Result<icu_plurals::PluralRules> {
    icu_plurals::PluralRules::try_new_cardinal(locale.icu().into()).map_err(Error::no_data)
}

fn category_name(category: PluralCategory) -> &'static str {
    match category {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    }
}

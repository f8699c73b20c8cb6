//! The names of units and currencies, which change with the plural form of the number.

use std::borrow::Cow;

use icu_experimental::dimension::provider::currency::extended::CurrencyExtendedDataV1;
use icu_experimental::dimension::provider::currency::patterns::CurrencyPatternsDataV1;
use icu_experimental::dimension::provider::units::categorized_display_names::*;
use icu_experimental::dimension::provider::units::display_names::UnitsDisplayNames;
use icu_experimental::dimension::provider::units::essentials::UnitsEssentialsV1;
use icu_plurals::{PluralCategory, PluralOperands, PluralRules};
use icu_provider::DataPayload;
use icu_provider::marker::ErasedMarker;

use crate::data::{self, Experimental};
use crate::{Error, Locale, Result};

/// Where the number goes in a pattern.
pub(super) const NUMBER: &str = "{0}";

/// The units that ECMA-402 allows, alone or as `a-per-b`.
const UNITS: &str = "acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit \
    gigabyte gram hectare hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter microsecond \
    mile mile-scandinavian milliliter millimeter millisecond minute month nanosecond ounce percent petabyte pound \
    second stone terabit terabyte week yard year";

const EXTRA_UNITS: &str = include_str!("../../data/units.tsv");

#[derive(Debug)]
pub(super) enum Name {
    Currency {
        patterns: DataPayload<CurrencyPatternsDataV1>,
        names: Option<DataPayload<CurrencyExtendedDataV1>>,
        code: String,
    },
    Unit(DataPayload<ErasedMarker<UnitsDisplayNames<'static>>>),
    /// A unit from our own table.
    Extra {
        one: &'static str,
        other: &'static str,
    },
    /// A unit inside a pattern such as `{0} per hour`.
    Per(Box<Name>, String),
}

pub(super) fn check_unit(unit: &str) -> Result<()> {
    if unit.splitn(2, "-per-").all(|simple| UNITS.split(' ').any(|known| known == simple)) {
        Ok(())
    } else {
        Err(Error::Range(format!("Invalid unit: {unit}")))
    }
}

impl Name {
    pub(super) fn currency(locale: &Locale, code: &str) -> Result<Self> {
        Ok(Self::Currency {
            patterns: data::load(&Experimental, locale, "")?,
            names: data::load(&Experimental, locale, code).ok(),
            code: code.to_owned(),
        })
    }

    /// `width` is the `unitDisplay` option.
    pub(super) fn unit(locale: &Locale, unit: &str, width: &str, plurals: &PluralRules) -> Result<Self> {
        let mut locales = locale.ancestry();
        let from_icu = Self::from_icu(locale, &locales, unit, width);
        if from_icu.is_none() {
            locales.push("en".to_owned());
        }
        let extra = |key: &str| {
            let column = ["short", "narrow", "long"].iter().position(|known| *known == width)?;
            data::look_up(EXTRA_UNITS, &locales, key)?.split('\t').nth(column)
        };
        if let Some(forms) = extra(unit) {
            let (one, other) = forms.split_once('|').unwrap_or((forms, forms));
            return Ok(Self::Extra { one, other });
        }
        if let Some(name) = from_icu {
            return Ok(name);
        }
        let (numerator, denominator) = unit.split_once("-per-").ok_or_else(|| Error::no_data(unit))?;
        let per = match extra(&format!("per-{denominator}")) {
            Some(pattern) => pattern.to_owned(),
            None => {
                let singular = Self::unit(locale, denominator, width, plurals)?;
                let singular = singular.pattern(1_u8.into(), plurals).replace(NUMBER, "");
                let joins = data::load::<UnitsEssentialsV1>(&Experimental, locale, width)?;
                joins.get().per.replace("{1}", singular.trim())
            }
        };
        Ok(Self::Per(Box::new(Self::unit(locale, numerator, width, plurals)?), per))
    }

    /// ICU4X spreads units over tables by quantity, and by how usual each is in the locale.
    fn from_icu(locale: &Locale, ancestry: &[String], unit: &str, width: &str) -> Option<Self> {
        let key = format!("{width}-{unit}");
        // A table that lacks a locale's entry answers with an ancestor's, so the nearest of all answers wins.
        macro_rules! answers {
            ($($table:ty),*) => {
                [$(data::request::<$table>(&Experimental, locale, &key)
                    .map(|answer| (data::distance(ancestry, &answer), answer.payload.cast()))),*]
            };
        }
        let answers = answers!(
            UnitsNamesAreaCoreV1,
            UnitsNamesAreaExtendedV1,
            UnitsNamesAreaOutlierV1,
            UnitsNamesDurationCoreV1,
            UnitsNamesDurationExtendedV1,
            UnitsNamesDurationOutlierV1,
            UnitsNamesLengthCoreV1,
            UnitsNamesLengthExtendedV1,
            UnitsNamesLengthOutlierV1,
            UnitsNamesMassCoreV1,
            UnitsNamesMassExtendedV1,
            UnitsNamesMassOutlierV1,
            UnitsNamesVolumeCoreV1,
            UnitsNamesVolumeExtendedV1,
            UnitsNamesVolumeOutlierV1
        );
        answers
            .into_iter()
            .flatten()
            .min_by_key(|(distance, _)| *distance)
            .map(|(_, names)| Self::Unit(names))
    }

    /// The kind of part that the name is.
    pub(super) fn kind(&self) -> &'static str {
        if matches!(self, Self::Currency { .. }) { "currency" } else { "unit" }
    }

    /// The name for an amount, with [`NUMBER`] where the amount goes, if it is to be shown at all.
    pub(super) fn pattern(&self, amount: PluralOperands, plurals: &PluralRules) -> Cow<'static, str> {
        match self {
            Self::Currency { patterns, names, code } => {
                let name = names.as_ref().map_or(code.as_str(), |names| names.get().get(amount, plurals));
                patterns.get().get(amount, plurals).interpolate((NUMBER, name)).to_string().into()
            }
            Self::Unit(patterns) => {
                patterns.get().get(amount, plurals).interpolate([NUMBER]).to_string().into()
            }
            Self::Extra { one, .. } if plurals.category_for(amount) == PluralCategory::One => (*one).into(),
            Self::Extra { other, .. } => (*other).into(),
            Self::Per(unit, per) => per.replace(NUMBER, &unit.pattern(amount, plurals)).into(),
        }
    }
}

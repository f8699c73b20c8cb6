//! `Intl.Collator` and `localeCompare`.

use std::cmp::Ordering;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::extensions::unicode::key;

use crate::{Error, Locale, Options, Result};

/// Orders strings as a language's dictionaries do.
///
/// ```
/// # use dil_intl::{Collator, Locale, Options};
/// let collator = Collator::new(&Locale::default(), &Options::new().with("numeric", true))?;
/// assert!(collator.compare("item 9", "Item 10").is_lt());
/// # Ok::<(), dil_intl::Error>(())
/// ```
#[derive(Debug)]
pub struct Collator {
    collator: CollatorBorrowed<'static>,
    resolved: Options,
}

impl Collator {
    /// `new Intl.Collator(locale, options)`.
    pub fn new(locale: &Locale, options: &Options) -> Result<Self> {
        let usage = options.choice_or_first("usage", &["sort", "search"])?;
        let sensitivity = options.choice_or_first("sensitivity", &["variant", "base", "accent", "case"])?;
        options.choice("caseFirst", &["upper", "lower", "false"])?;
        let tailored = locale.overridden(key!("co"), options, "collation")?;
        let tailored = tailored.overridden(key!("kf"), options, "caseFirst")?;

        let mut preferences = CollatorPreferences::from(tailored.icu());
        if let Some(numeric) = options.flag("numeric") {
            preferences.numeric_ordering =
                Some(if numeric { CollationNumericOrdering::True } else { CollationNumericOrdering::False });
        }
        let mut settings = CollatorOptions::default();
        settings.strength = Some(match sensitivity {
            "base" | "case" => Strength::Primary,
            "accent" => Strength::Secondary,
            _ => Strength::Tertiary,
        });
        settings.case_level = Some(if sensitivity == "case" { CaseLevel::On } else { CaseLevel::Off });
        settings.alternate_handling = options
            .flag("ignorePunctuation")
            .map(|ignore| if ignore { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable });
        let collator = CollatorBorrowed::try_new(preferences, settings).map_err(Error::no_data)?;

        let found = collator.resolved_options();
        let case_first = match found.case_first {
            CollationCaseFirst::Upper => "upper",
            CollationCaseFirst::Lower => "lower",
            _ => "false",
        };
        let resolved = locale
            .resolved(&[key!("co"), key!("kf"), key!("kn")])
            .with("usage", usage)
            .with("sensitivity", sensitivity)
            .with("ignorePunctuation", found.alternate_handling == AlternateHandling::Shifted)
            .with("collation", preferences.collation_type.map_or("default", |kind| kind.as_str()))
            .with("numeric", found.numeric == CollationNumericOrdering::True)
            .with("caseFirst", case_first);
        Ok(Self { collator, resolved })
    }

    /// `compare(left, right)`.
    pub fn compare(&self, left: &str, right: &str) -> Ordering {
        self.collator.compare(left, right)
    }

    /// `resolvedOptions()`.
    pub fn resolved(&self) -> &Options {
        &self.resolved
    }
}

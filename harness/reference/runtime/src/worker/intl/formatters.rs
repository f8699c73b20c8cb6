//! A region's formatters. Each is built once, since a program asks for the same few in every render.

use std::cell::RefCell;
use std::rc::Rc;

use dil_intl::{
    Collator, DateTimeFormat, Defaults, ListFormat, Locale, NumberFormat, Options, PluralRules,
    RelativeTimeFormat, TimeZone,
};
use rquickjs::{Result, Value};
use rustc_hash::FxHashMap;

use super::convert;
use super::native::OrThrow;

/// How many formatters are kept. With more, it starts again.
const KEPT: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Number,
    Date(Defaults),
    Collator,
    Plural,
    List,
    RelativeTime,
}

#[allow(clippy::large_enum_variant, reason = "each is made once, and shared")]
pub(super) enum Formatter {
    Number(NumberFormat),
    Date(DateTimeFormat),
    Collator(Collator),
    Plural(PluralRules),
    List(ListFormat),
    RelativeTime(RelativeTimeFormat),
}

impl Formatter {
    pub fn resolved(&self) -> &Options {
        match self {
            Self::Number(format) => format.resolved(),
            Self::Date(format) => format.resolved(),
            Self::Collator(collator) => collator.resolved(),
            Self::Plural(rules) => rules.resolved(),
            Self::List(format) => format.resolved(),
            Self::RelativeTime(format) => format.resolved(),
        }
    }
}

type Request = (Kind, Vec<String>, Options);

pub(super) struct Formatters {
    pub locale: Locale,
    pub zone: TimeZone,
    kept: RefCell<FxHashMap<Request, Rc<Formatter>>>,
}

impl Formatters {
    pub fn new(locale: Locale, zone: TimeZone) -> Self {
        Self { locale, zone, kept: RefCell::default() }
    }

    /// The formatter for a call's `locales` and `options` arguments.
    pub fn get(&self, kind: Kind, locales: &Value<'_>, options: &Value<'_>) -> Result<Rc<Formatter>> {
        // Reading the arguments can run the guest's code, so it comes before the borrow.
        let request = (kind, convert::tags(locales)?, convert::options(options)?);
        self.find(request).or_throw(locales.ctx())
    }

    pub fn find(&self, request: Request) -> dil_intl::Result<Rc<Formatter>> {
        let mut kept = self.kept.borrow_mut();
        if let Some(formatter) = kept.get(&request) {
            return Ok(formatter.clone());
        }
        let formatter = Rc::new(self.build(&request)?);
        if kept.len() == KEPT {
            kept.clear();
        }
        kept.insert(request, formatter.clone());
        Ok(formatter)
    }

    fn build(&self, (kind, tags, options): &Request) -> dil_intl::Result<Formatter> {
        let asked = Locale::first_supported(tags)?;
        let locale = asked.as_ref().unwrap_or(&self.locale);
        Ok(match kind {
            Kind::Number => Formatter::Number(NumberFormat::new(locale, options)?),
            Kind::Date(defaults) => {
                Formatter::Date(DateTimeFormat::new(locale, &self.zone, options, *defaults)?)
            }
            Kind::Collator => Formatter::Collator(Collator::new(locale, options)?),
            Kind::Plural => Formatter::Plural(PluralRules::new(locale, options)?),
            Kind::List => Formatter::List(ListFormat::new(locale, options)?),
            Kind::RelativeTime => Formatter::RelativeTime(RelativeTimeFormat::new(locale, options)?),
        })
    }
}

//! The guest's locale and time zone: `Intl`, the `toLocale…String` methods, `localeCompare` and local time.
//!
//! All of it is native code on `dil_intl`, so a context compiles nothing for it and loads no data until it is used.

mod classes;
mod convert;
mod formatters;
mod local_time;
mod locale_methods;
mod native;

use std::rc::Rc;

use dil_intl::{Locale, TimeZone};
use rquickjs::{Ctx, Result};

use self::formatters::Formatters;

/// A default locale and time zone, with the formatters that have been built for them. Realms may share one.
#[derive(Clone)]
pub(super) struct Region(Rc<Formatters>);

impl Region {
    /// A language that there is no data for gives way to the default, as in a browser.
    pub fn parse(locale: &str, zone: &str) -> dil_intl::Result<Self> {
        let locale = Locale::first_supported(&[locale])?.unwrap_or_default();
        Ok(Self(Rc::new(Formatters::new(locale, TimeZone::parse(zone)?))))
    }

    /// Defines the built-ins, in a context that is not yet frozen.
    pub fn install(self, ctx: &Ctx<'_>) -> Result<()> {
        let Self(formatters) = self;
        classes::install(ctx, &formatters)?;
        locale_methods::install(ctx, &formatters)?;
        local_time::install(ctx, &formatters)
    }
}

//! Access to CLDR: ICU4X's tables, and ours in `data/` for what ICU4X leaves out or V8 has otherwise.

use icu_provider::prelude::*;

use crate::{Error, Locale, Result};

/// The tables of `icu_experimental` that this crate reads.
pub(crate) struct Experimental;

const _: () = {
    extern crate alloc;
    use std::result::Result;

    use icu_experimental_data::*;
    mod icu {
        pub use icu_decimal as decimal;
        pub use icu_experimental as experimental;
        pub use icu_plurals as plurals;
    }
    make_provider!(Experimental);
    impl_currency_decimal_symbols_v1!(Experimental);
    impl_currency_essentials_v1!(Experimental);
    impl_currency_extended_data_v1!(Experimental);
    impl_currency_fractions_v1!(Experimental);
    impl_currency_patterns_data_v1!(Experimental);
    impl_currency_symbols_v1!(Experimental);
    impl_decimal_percent_v1!(Experimental);
    impl_units_essentials_v1!(Experimental);
    impl_units_names_area_core_v1!(Experimental);
    impl_units_names_area_extended_v1!(Experimental);
    impl_units_names_area_outlier_v1!(Experimental);
    impl_units_names_duration_core_v1!(Experimental);
    impl_units_names_duration_extended_v1!(Experimental);
    impl_units_names_duration_outlier_v1!(Experimental);
    impl_units_names_length_core_v1!(Experimental);
    impl_units_names_length_extended_v1!(Experimental);
    impl_units_names_length_outlier_v1!(Experimental);
    impl_units_names_mass_core_v1!(Experimental);
    impl_units_names_mass_extended_v1!(Experimental);
    impl_units_names_mass_outlier_v1!(Experimental);
    impl_units_names_volume_core_v1!(Experimental);
    impl_units_names_volume_extended_v1!(Experimental);
    impl_units_names_volume_outlier_v1!(Experimental);
    impl_datetime_relative_second_long_v1!(Experimental);
    impl_datetime_relative_second_short_v1!(Experimental);
    impl_datetime_relative_second_narrow_v1!(Experimental);
    impl_datetime_relative_minute_long_v1!(Experimental);
    impl_datetime_relative_minute_short_v1!(Experimental);
    impl_datetime_relative_minute_narrow_v1!(Experimental);
    impl_datetime_relative_hour_long_v1!(Experimental);
    impl_datetime_relative_hour_short_v1!(Experimental);
    impl_datetime_relative_hour_narrow_v1!(Experimental);
    impl_datetime_relative_day_long_v1!(Experimental);
    impl_datetime_relative_day_short_v1!(Experimental);
    impl_datetime_relative_day_narrow_v1!(Experimental);
    impl_datetime_relative_week_long_v1!(Experimental);
    impl_datetime_relative_week_short_v1!(Experimental);
    impl_datetime_relative_week_narrow_v1!(Experimental);
    impl_datetime_relative_month_long_v1!(Experimental);
    impl_datetime_relative_month_short_v1!(Experimental);
    impl_datetime_relative_month_narrow_v1!(Experimental);
    impl_datetime_relative_quarter_long_v1!(Experimental);
    impl_datetime_relative_quarter_short_v1!(Experimental);
    impl_datetime_relative_quarter_narrow_v1!(Experimental);
    impl_datetime_relative_year_long_v1!(Experimental);
    impl_datetime_relative_year_short_v1!(Experimental);
    impl_datetime_relative_year_narrow_v1!(Experimental);
};

/// The entry of table `M` for a locale, or for its nearest ancestor that has one.
pub(crate) fn request<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &Locale,
    attributes: &str,
) -> Result<DataResponse<M>> {
    let attributes =
        DataMarkerAttributes::try_from_str(attributes).map_err(|_| Error::no_data(attributes))?;
    let locale = M::make_locale(locale.icu().into());
    let id = DataIdentifierBorrowed::for_marker_attributes_and_locale(attributes, &locale);
    // A missing entry is an answer here, which a debug build of ICU4X would otherwise print.
    let mut metadata = DataRequestMetadata::default();
    metadata.silent = true;
    provider.load(DataRequest { id, metadata }).map_err(Error::no_data)
}

/// The data of [`request`].
pub(crate) fn load<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &Locale,
    attributes: &str,
) -> Result<DataPayload<M>> {
    Ok(request(provider, locale, attributes)?.payload)
}

/// How many steps of `ancestry` lie between a locale and the one whose entry answered for it.
pub(crate) fn distance<M: DataMarker>(ancestry: &[String], answer: &DataResponse<M>) -> usize {
    answer.metadata.locale.map_or(0, |found| {
        let found = found.to_string();
        ancestry.iter().position(|tag| *tag == found).unwrap_or(ancestry.len())
    })
}

/// Looks in one of our tables, whose lines are a locale, a key and a value, with tabs between.
/// `locales` are tried in order.
pub(crate) fn look_up(table: &'static str, locales: &[String], key: &str) -> Option<&'static str> {
    locales.iter().find_map(|locale| {
        let start = format!("\n{locale}\t{key}\t");
        table[table.find(&start)? + start.len()..].lines().next()
    })
}

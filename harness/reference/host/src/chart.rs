//! What a `chart` or `pie-chart` says, apart from how it looks.

use std::borrow::Cow;

use dil_intl::{Locale, NumberFormat, Options};
use dil_reconciler::{NodeRef, Value};

use crate::props::{Component, Props, number};

pub(crate) struct Chart<'a> {
    pub rows: &'a [Value],
    /// The key of each row's category or x value.
    pub x_key: &'a str,
    pub x_label: Option<&'a str>,
    pub series: Vec<Series<'a>>,
    pub numbers: Numbers,
}

pub(crate) struct Series<'a> {
    /// The series as it was written.
    pub props: &'a Value,
    pub kind: &'a str,
    pub label: Cow<'a, str>,
    /// One for each row.
    pub values: Vec<Option<f64>>,
}

/// Writes numbers in the reader's locale.
pub(crate) struct Numbers {
    full: NumberFormat,
    compact: NumberFormat,
}

impl<'a> Chart<'a> {
    pub fn new(node: NodeRef<'a>, locale: &Locale) -> Self {
        static UNNAMED: Value = Value::Null;
        let rows = node.array("data");
        let axis = node.value("xAxis");
        let x_key = axis.and_then(|axis| axis.as_str().or(axis.string("dataKey"))).unwrap_or("name");
        let series = |props: &'a Value, key: &'a str| Series {
            props,
            kind: props.one_of("type", &["line", "area", "scatter"]).unwrap_or("bar"),
            label: props.label("label").unwrap_or(key.into()),
            values: rows.iter().map(|row| row.number(key)).collect(),
        };
        let mut all: Vec<_> = node
            .array("series")
            .iter()
            .filter_map(|each| Some(series(each, each.string("dataKey")?)))
            .collect();
        if all.is_empty() {
            let fields = rows.first().and_then(Value::as_object).unwrap_or_default().iter();
            let numeric = fields.filter(|(key, value)| **key != *x_key && value.as_f64().is_some());
            all.extend(numeric.map(|(key, _)| series(&UNNAMED, key)));
        }
        if node.name() == "pie-chart" {
            all.truncate(1);
        }
        Self {
            rows,
            x_key,
            x_label: axis.and_then(|axis| axis.string("label")),
            series: all,
            numbers: Numbers::new(locale),
        }
    }

    /// A row's category, or its x value as it was written.
    pub fn category(&self, row: usize) -> Cow<'a, str> {
        self.rows[row].label(self.x_key).unwrap_or_default()
    }

    /// The rows' x values, if all are numbers.
    pub fn x_values(&self) -> Option<Vec<f64>> {
        self.rows.iter().map(|row| row.value(self.x_key).and_then(number)).collect()
    }

    /// A series' value in a row, with its prefix and suffix.
    pub fn value(&self, series: &Series, row: usize) -> Option<String> {
        series.values[row].map(|value| series.with_units(self.numbers.full(value)))
    }
}

impl Series<'_> {
    pub fn prefix(&self) -> &str {
        self.props.string("valuePrefix").unwrap_or_default()
    }

    pub fn suffix(&self) -> &str {
        self.props.string("valueSuffix").unwrap_or_default()
    }

    /// A minus sign goes before a prefix such as `$`.
    pub fn with_units(&self, number: String) -> String {
        let (sign, digits) = number.strip_prefix('-').map_or(("", &*number), |digits| ("-", digits));
        format!("{sign}{}{digits}{}", self.prefix(), self.suffix())
    }
}

impl Numbers {
    fn new(locale: &Locale) -> Self {
        let format = |options: Options| {
            NumberFormat::new(locale, &options)
                .or_else(|_| NumberFormat::new(&Locale::default(), &options))
                .expect("the default locale formats numbers")
        };
        let full = Options::new()
            .with("maximumFractionDigits", 2)
            .with("maximumSignificantDigits", 3)
            .with("roundingPriority", "morePrecision");
        let compact = Options::new().with("notation", "compact").with("maximumSignificantDigits", 4);
        Self { full: format(full), compact: format(compact) }
    }

    pub fn full(&self, number: f64) -> String {
        self.full.format(number + 0.0)
    }

    pub fn compact(&self, number: f64) -> String {
        self.compact.format(number + 0.0)
    }
}

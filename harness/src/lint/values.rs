//! Strings that the compiler keeps, but that mean nothing to the host: unknown tokens and icons.

use std::ops::Range;

use dil_catalog::{Alternative, Catalog, Kind};

use super::{Finding, Subject, did_you_mean};

const LENGTH_KEYWORDS: [&str; 7] =
    ["auto", "none", "fit-content", "min-content", "max-content", "inherit", "initial"];

pub(super) fn written(subject: &Subject) -> Vec<Finding> {
    let catalog = subject.compiler.catalog();
    let strings = subject.located.strings.iter();
    strings
        .filter_map(|prop| judge(catalog, &prop.component, &prop.name, &prop.value, prop.span.clone()))
        .collect()
}

/// What is wrong with a string as the value of a native component's prop.
pub(super) fn judge(
    catalog: &Catalog,
    tag: &str,
    prop: &str,
    value: &str,
    span: Range<usize>,
) -> Option<Finding> {
    let component = catalog.component(tag).filter(|component| component.kind == Kind::Native)?;
    if (tag, prop) == ("icon", "name") {
        let message = format!("there is no icon `{value}`, so nothing is drawn");
        let help = "icons have Lucide's names, such as `circle-check`".to_owned();
        return (!dil_host::has_icon(value)).then(|| Finding::new("unknown_icon", span, message).help(help));
    }
    let alternatives = component.props.get(prop)?.accepts.alternatives();
    let sets = alternatives.iter().filter_map(|alternative| match alternative {
        Alternative::Token(set) => catalog.tokens().get(set),
        _ => None,
    });
    let tokens = || sets.clone().flatten().map(String::as_str);
    // CSS is too wide to check, but a bare word is a token or a keyword, or it is nothing.
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
    let admits = |alternative: &Alternative| match alternative {
        Alternative::String | Alternative::Border => true,
        Alternative::CssColor => {
            value.contains('(')
                || value.eq_ignore_ascii_case("currentcolor")
                || value == "inherit"
                || csscolorparser::parse(value).is_ok()
        }
        Alternative::Dimension | Alternative::Spacing | Alternative::Padding => {
            !is_word || LENGTH_KEYWORDS.contains(&value)
        }
        _ => false,
    };
    if value.is_empty() || alternatives.iter().any(admits) || tokens().any(|token| token == value) {
        return None;
    }
    let help = did_you_mean(value, tokens()).unwrap_or_else(|| match sets.clone().next() {
        Some(set) => format!(
            "use one of {}{}",
            set[..set.len().min(12)].join(", "),
            if set.len() > 12 { ", …" } else { "" }
        ),
        None => format!("write a number in braces, as `{prop}={{2}}`"),
    });
    Some(
        Finding::new("unknown_value", span, format!("`{value}` is no `{prop}` of `{tag}`, so it is ignored"))
            .help(help),
    )
}

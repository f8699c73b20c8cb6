//! The name that was probably meant.

/// What HTML, CSS and other toolkits call things that DIL has under another name.
const HABITS: &[(&str, &str)] = &[
    ("a", "link"),
    ("b", "bold"),
    ("column", "col"),
    ("div", "box"),
    ("em", "italic"),
    ("h1", "title"),
    ("h2", "title"),
    ("h3", "title"),
    ("hr", "divider"),
    ("i", "italic"),
    ("img", "image"),
    ("li", "list-item"),
    ("ol", "list"),
    ("p", "text"),
    ("span", "text"),
    ("strong", "bold"),
    ("switch", "checkbox"),
    ("tabs", "segmented-control"),
    ("td", "table-cell"),
    ("th", "table-cell"),
    ("tr", "table-row"),
    ("ul", "list"),
];

/// The one of `names` that is most like `written`, if any is much like it.
///
/// ```
/// assert_eq!(dil::lint::nearest("slidr", ["select", "slider"]), Some("slider"));
/// assert_eq!(dil::lint::nearest("space-between", ["start", "between"]), Some("between"));
/// assert_eq!(dil::lint::nearest("progress", ["pressable", "popover"]), None);
/// ```
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written: String = written.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        if HABITS.contains(&(&written, &name)) {
            return 1.0;
        }
        let is_last_word =
            name.len() > 2 && written.strip_suffix(&name).is_some_and(|rest| rest.ends_with('-'));
        strsim::normalized_damerau_levenshtein(&written, &name).max(if is_last_word { 0.7 } else { 0.0 })
    };
    let scored = names.into_iter().map(|name| (likeness(name), name));
    scored.filter(|(score, _)| *score >= 0.6).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

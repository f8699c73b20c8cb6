//! What a filter that matches no case was probably meant to be.

use std::collections::BTreeSet;

use super::Case;
use crate::lint::nearest;

/// For a pattern or an id.
pub(super) fn for_id(written: &str, cases: &[Case]) -> Option<String> {
    let ids = || cases.iter().map(|case| case.info.id.as_str());
    let is_of_capture = |id: &str| id.split('/').any(|part| part == "capture");
    if is_of_capture(written) && !ids().any(is_of_capture) {
        return Some("captures are not built in, so name their folder with --corpus".to_owned());
    }
    let rule_start = written.trim_end_matches('*');
    if rule_start.contains('.') && rules(cases).iter().any(|rule| rule.starts_with(rule_start)) {
        return Some(format!("for the cases about a rule, write --rule '{written}'"));
    }
    let parts: BTreeSet<_> = ids().flat_map(|id| id.split('/')).collect();
    if parts.contains(written) {
        return Some(format!("--case takes a whole id, so write `{written}` without it"));
    }
    nearest(written, parts.into_iter().chain(ids())).map(|name| format!("did you mean `{name}`?"))
}

/// For a rule.
pub(super) fn for_rule(written: &str, cases: &[Case]) -> Option<String> {
    let rules = rules(cases);
    let groups = rules.iter().filter_map(|rule| Some(rule.split_once('.')?.0));
    let meant = match written.contains('.') {
        true => nearest(written, rules.iter().copied())?.to_owned(),
        false => format!("{}.*", nearest(written, groups)?),
    };
    Some(format!("did you mean --rule '{meant}'?"))
}

fn rules(cases: &[Case]) -> BTreeSet<&str> {
    cases.iter().flat_map(|case| &case.info.rules).map(String::as_str).collect()
}

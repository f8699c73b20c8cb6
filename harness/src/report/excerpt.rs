//! Finds where two texts part. Programs are single long lines, which a diff by lines shows nothing of.

use crate::verdict::Difference;

/// How much of each text a log keeps before and after the place where they part, in characters.
const KEPT: (usize, usize) = (400, 1200);
/// The longest cause or place. An adapter's error message can be of any length.
const WORDS: usize = 600;

/// Two texts as what they start with, what only each has, and what they end with.
#[derive(Debug, PartialEq)]
pub(crate) struct Parting<'a> {
    pub(crate) before: &'a str,
    pub(crate) expected: &'a str,
    pub(crate) actual: &'a str,
    pub(crate) after: &'a str,
}

impl<'a> Parting<'a> {
    pub(crate) fn of(difference: &'a Difference) -> Self {
        let (expected, actual) = (&*difference.expected, &*difference.actual);
        let start = common(expected.chars(), actual.chars());
        let end = common(expected[start..].chars().rev(), actual[start..].chars().rev());
        let (middle, after) = expected[start..].split_at(expected.len() - start - end);
        Self {
            before: &expected[..start],
            expected: middle,
            actual: &actual[start..actual.len() - end],
            after,
        }
    }
}

/// The bytes that two runs of characters have in common before they differ.
fn common(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).map(|(left, _)| left.len_utf8()).sum()
}

/// The first characters of a text, with an ellipsis if there are more.
pub(crate) fn start(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((offset, _)) => format!("{}…", &text[..offset]),
        None => text.to_owned(),
    }
}

/// The last characters of a text, with an ellipsis if there are more.
pub(crate) fn end(text: &str, characters: usize) -> String {
    match text.char_indices().nth_back(characters) {
        Some((offset, dropped)) => format!("…{}", &text[offset + dropped.len_utf8()..]),
        None => text.to_owned(),
    }
}

/// Keeps only the surroundings of the place where the texts part, and says where that is if it is far in.
pub(crate) fn narrow(difference: Difference) -> Difference {
    let Parting { before, expected, actual, after } = Parting::of(&difference);
    let mut place = start(&difference.place, WORDS);
    // A difference from a run log is narrow already, and its place counts in the whole text.
    let is_placed = place.rsplit_once(", column ").is_some_and(|(_, column)| column.parse::<usize>().is_ok());
    if before.len() > 60 && !is_placed {
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let separator = if place.is_empty() { "" } else { ", " };
        place = format!("{place}{separator}line {}, column {column}", before.split('\n').count());
    }
    let [expected, actual] = [expected, actual].map(|own| {
        let rest = if own.chars().count() < KEPT.1 { start(after, KEPT.0) } else { String::new() };
        [end(before, KEPT.0), start(own, KEPT.1), rest].concat()
    });
    Difference { cause: start(&difference.cause, WORDS), place, expected, actual, check: difference.check }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lines_are_cut_round_the_place_where_they_part() {
        let line = |middle| format!("one\n{}{middle}{}", "é".repeat(5000), "z".repeat(5000));
        let narrow = narrow(Difference::new("bytes", "differs").between(line("aXa"), line("aa")));
        assert_eq!(super::narrow(narrow.clone()).place, narrow.place);
        assert_eq!(narrow.place, "line 2, column 5002");
        assert!(narrow.expected.len() < 2000);
        let parting = Parting::of(&narrow);
        assert_eq!((parting.expected, parting.actual), ("X", ""));
    }
}

//! Delta debugging. Each function gives the smallest input that it found for which `fails` holds.

/// Past this many pieces, trying every pair costs more than it gains.
const PAIRED_PIECES: usize = 120;

/// Whether a text may be cut between two characters.
type Boundary = fn(char, char) -> bool;

const LINE: Boundary = |before, _| before == '\n';
const TAG: Boundary = |before, after| matches!(before, '>' | '}' | '\n') || matches!(after, '<' | '{');
const WORD: Boundary = |before, after| !(before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric());

/// Removes runs of items, from the longest to single ones.
pub(super) fn list<T: Clone>(mut items: Vec<T>, fails: &mut dyn FnMut(&[T]) -> bool) -> Vec<T> {
    let mut width = items.len() / 2;
    while width > 0 {
        let mut end = items.len();
        while end > 0 {
            let start = end.saturating_sub(width);
            let rest = [&items[..start], &items[end..]].concat();
            if !rest.is_empty() && fails(&rest) {
                items = rest;
                end = start;
            } else {
                // Short runs are tried at every offset, since a construct may start anywhere.
                end = if width <= 4 { end - 1 } else { start };
            }
        }
        width = if width <= 4 { width - 1 } else { (width / 2).max(4) };
    }
    items
}

/// As [`list`], and also removes an opening tag or block with a closing one, with or without what they hold.
pub(super) fn markup(pieces: Vec<String>, fails: &mut dyn FnMut(&[String]) -> bool) -> Vec<String> {
    let mut pieces = list(pieces, fails);
    let starts =
        |piece: &str, marks: [&str; 2]| marks.iter().any(|mark| piece.trim_start().starts_with(mark));
    while pieces.len() <= PAIRED_PIECES {
        let pairs =
            (0..pieces.len()).flat_map(|open| (open + 1..pieces.len()).map(move |close| (open, close)));
        let mut smaller = pairs
            .filter(|&(open, close)| {
                starts(&pieces[close], ["</", "{/"]) && starts(&pieces[open], ["<", "{#"])
            })
            .filter(|&(open, _)| !starts(&pieces[open], ["</", "{/"]))
            .flat_map(|(open, close)| {
                let (before, inside, after) =
                    (&pieces[..open], &pieces[open + 1..close], &pieces[close + 1..]);
                [[before, after].concat(), [before, inside, after].concat()]
            });
        let Some(found) = smaller.find(|smaller| !smaller.is_empty() && fails(smaller)) else { break };
        pieces = list(found, fails);
    }
    pieces
}

/// Shrinks a source by lines, by tags and directives, and by words, until a round gains nothing.
/// Words stay whole, so that the result still reads as DIL.
pub(super) fn text(text: &str, fails: &mut dyn FnMut(&str) -> bool) -> String {
    by_boundaries(text, &[LINE, TAG, WORD], fails)
}

/// As [`text`], but not by words.
pub(super) fn tags(text: &str, fails: &mut dyn FnMut(&str) -> bool) -> String {
    by_boundaries(text, &[LINE, TAG], fails)
}

fn by_boundaries(text: &str, boundaries: &[Boundary], fails: &mut dyn FnMut(&str) -> bool) -> String {
    let mut text = text.to_owned();
    loop {
        let length = text.len();
        for &is_boundary in boundaries {
            text = markup(split(&text, is_boundary), &mut |pieces| fails(&pieces.concat())).concat();
        }
        if text.len() == length {
            return text;
        }
    }
}

/// Shrinks a cut text: first the cuts, then what is between them.
pub(super) fn chunks(chunks: Vec<String>, fails: &mut dyn FnMut(&[String]) -> bool) -> Vec<String> {
    let whole = chunks.concat();
    let cut_at = |cuts: &[usize]| -> Vec<String> {
        let starts = [0].into_iter().chain(cuts.iter().copied());
        starts
            .zip(cuts.iter().copied().chain([whole.len()]))
            .map(|(start, end)| whole[start..end].to_owned())
            .collect()
    };
    let mut end = 0;
    let ends = chunks.iter().map(|chunk| {
        end += chunk.len();
        end
    });
    let cuts: Vec<_> = ends.take(chunks.len().saturating_sub(1)).collect();
    let cuts = if fails(&cut_at(&[])) { Vec::new() } else { list(cuts, &mut |cuts| fails(&cut_at(cuts))) };

    let mut chunks = list(cut_at(&cuts), fails);
    for index in 0..chunks.len() {
        let with = |chunk: &str| [&chunks[..index], &[chunk.to_owned()], &chunks[index + 1..]].concat();
        chunks = with(&text(&chunks[index], &mut |chunk| fails(&with(chunk))));
    }
    chunks
}

fn split(text: &str, is_boundary: Boundary) -> Vec<String> {
    let characters: Vec<_> = text.chars().collect();
    characters.chunk_by(|&before, &after| !is_boundary(before, after)).map(String::from_iter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapper_goes_with_its_closing_tag() {
        let is_balanced = |text: &str| text.matches("<box>").count() == text.matches("</box>").count();
        let is_whole = |text: &str| text.matches('<').count() == text.matches("box>").count();
        let source = "Intro.\n<box>\n<box>one **bad** two</box>\n</box>\nEnd.";
        assert_eq!(
            text(source, &mut |text| text.contains("**bad**") && is_balanced(text) && is_whole(text)),
            "**bad**"
        );
    }

    #[test]
    fn only_the_cut_at_fault_stays() {
        let cut = ["one ", "two <", "b three ", "four"].map(str::to_owned).to_vec();
        let mut fails = |chunks: &[String]| {
            chunks.windows(2).any(|pair| pair[0].ends_with('<') && pair[1].starts_with('b'))
        };
        assert_eq!(chunks(cut, &mut fails), ["<", "b"]);
    }
}

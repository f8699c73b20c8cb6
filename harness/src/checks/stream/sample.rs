//! Where a source is cut: at every token, or at a seeded sample of them.

use dil_stream::Chunking;
use uuid::Uuid;

use crate::case::Source;
use crate::trial::Settings;

/// A sample is this many runs of neighbours, since a fault often needs two steps in a row.
const RUNS: usize = 12;
const RUN_LENGTH: usize = 4;

/// All the items if they are few or the run is exhaustive, else a sample that depends only on the source's id.
pub(super) fn sample<T: Copy>(items: Vec<T>, source: &Source, settings: Settings) -> Vec<T> {
    if settings.exhaustive || items.len() <= RUNS * RUN_LENGTH {
        return items;
    }
    let mut random =
        fastrand::Rng::with_seed(Uuid::new_v5(&Uuid::nil(), source.id.as_bytes()).as_u64_pair().0);
    let stretch = |run| &items[run * items.len() / RUNS..(run + 1) * items.len() / RUNS];
    let runs = (0..RUNS).map(stretch).flat_map(|stretch| {
        let start = random.u32(..=(stretch.len() - RUN_LENGTH) as u32) as usize;
        &stretch[start..start + RUN_LENGTH]
    });
    runs.copied().collect()
}

/// The source in chunks that end at tokens. A token that ends inside a character joins the next.
pub(super) fn chunks(source: &Source, settings: Settings) -> Vec<&str> {
    let text = &*source.text;
    let ends = Chunking::Tokens.cut(text).into_iter().scan(0, |end, token| {
        *end += token.len();
        Some(*end)
    });
    let ends = sample(
        ends.filter(|&end| end < text.len() && text.is_char_boundary(end)).collect(),
        source,
        settings,
    );
    let starts = [0].into_iter().chain(ends.iter().copied());
    starts.zip(ends.iter().copied().chain([text.len()])).map(|(start, end)| &text[start..end]).collect()
}

/// Names a prefix in a report.
pub(super) fn place(prefix: &str) -> String {
    let tail = &prefix[prefix.ceil_char_boundary(prefix.len().saturating_sub(24))..];
    format!("after {} characters (…{tail:?})", prefix.chars().count())
}

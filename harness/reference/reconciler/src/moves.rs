//! Which children must be placed, and where.

/// Plans the fewest placements that put a list in its new order, when they are made from left to right.
///
/// `sources` has each new child's index among the `survivors` in their old order, or `None` for a child that is
/// new. The result has the index to place each at, or `None` for one that stays.
pub(crate) fn plan(sources: &[Option<usize>], survivors: usize) -> Vec<Option<usize>> {
    let stays = longest_increasing(sources);
    // A survivor that has yet to move still takes up its old place, perhaps left of where others are put.
    let mut waiting = Counts(vec![0; survivors + 1]);
    for (source, _) in sources.iter().zip(&stays).filter(|(_, stays)| !**stays) {
        source.inspect(|&source| waiting.add(source, 1));
    }
    let mut last_staying = 0;
    let place = |(index, (source, stays)): (usize, (&Option<usize>, bool))| {
        match *source {
            Some(source) if stays => last_staying = source,
            Some(source) => waiting.add(source, -1),
            None => {}
        }
        (!stays).then(|| index + waiting.before(last_staying))
    };
    sources.iter().zip(stays).enumerate().map(place).collect()
}

/// Marks a longest increasing subsequence, by patience sorting.
fn longest_increasing(sources: &[Option<usize>]) -> Vec<bool> {
    let mut pile_tops: Vec<usize> = Vec::new();
    let mut previous = vec![None; sources.len()];
    for (index, source) in sources.iter().enumerate().filter(|(_, source)| source.is_some()) {
        let pile = pile_tops.partition_point(|&top| sources[top] < *source);
        previous[index] = pile.checked_sub(1).map(|left| pile_tops[left]);
        match pile_tops.get_mut(pile) {
            Some(top) => *top = index,
            None => pile_tops.push(index),
        }
    }
    let mut marks = vec![false; sources.len()];
    for index in std::iter::successors(pile_tops.last().copied(), |&index| previous[index]) {
        marks[index] = true;
    }
    marks
}

/// A Fenwick tree.
struct Counts(Vec<isize>);

impl Counts {
    fn add(&mut self, index: usize, amount: isize) {
        let mut at = index + 1;
        while let Some(count) = self.0.get_mut(at) {
            *count += amount;
            at += at & at.wrapping_neg();
        }
    }

    fn before(&self, mut index: usize) -> usize {
        let mut sum = 0;
        while index > 0 {
            sum += self.0[index];
            index &= index - 1;
        }
        sum.unsigned_abs()
    }
}

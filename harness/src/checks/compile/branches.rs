//! Brings hidden branches into view, by rewriting the conditions in a source.
//!
//! `{#if c}` becomes `{#if 1?1:c}` or `{#if 1?0:c}`, which is valid wherever `c` is, so its end need not be found.
//! Directives inside code are rewritten too, which does no harm: both sides get the same text.

/// The most rewritten sources for one case.
const VARIANTS: usize = 32;

/// A branch of an `{#if}`.
struct Branch {
    /// Where its condition starts. An `{:else}` has none.
    condition: Option<usize>,
    /// The branch before it in its block.
    previous: Option<usize>,
    /// The branch that its block stands in.
    parent: Option<usize>,
}

/// Sources that between them show every branch.
pub(super) fn forced(source: &str) -> Vec<String> {
    let branches = find(source);
    let mut is_shown = vec![false; branches.len()];
    let mut variants = Vec::new();
    while is_shown.contains(&false) && variants.len() < VARIANTS {
        let mut taken: Vec<Option<bool>> = vec![None; branches.len()];
        for (index, is_shown) in is_shown.iter_mut().enumerate().filter(|(_, is_shown)| !**is_shown) {
            let needs = needs(&branches, index);
            if needs.iter().all(|&(branch, value)| taken[branch] != Some(!value)) {
                needs.into_iter().for_each(|(branch, value)| taken[branch] = Some(value));
                *is_shown = true;
            }
        }
        let (mut variant, mut copied) = (String::new(), 0);
        for (condition, taken) in
            branches.iter().zip(taken).filter_map(|(each, taken)| each.condition.zip(taken))
        {
            variant.extend([&source[copied..condition], if taken { "1?1:" } else { "1?0:" }]);
            copied = condition;
        }
        variants.push(variant + &source[copied..]);
    }
    variants
}

/// Which branches must be taken, and which not, for this one to show.
fn needs(branches: &[Branch], index: usize) -> Vec<(usize, bool)> {
    let chain = |first, next: fn(&Branch) -> Option<usize>| {
        std::iter::successors(first, move |&each: &usize| next(&branches[each]))
    };
    let taken = chain(Some(index), |branch| branch.parent);
    let with_earlier = taken.flat_map(|taken| {
        let earlier = chain(branches[taken].previous, |branch| branch.previous);
        earlier.map(|each| (each, false)).chain([(taken, true)])
    });
    with_earlier.collect()
}

fn find(source: &str) -> Vec<Branch> {
    let mut branches = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (offset, _) in source.match_indices('{') {
        let rest = &source[offset..];
        let after = |directive: &str| rest.starts_with(directive).then_some(offset + directive.len());
        let (condition, previous) = if let Some(condition) = after("{#if ") {
            (Some(condition), None)
        } else if rest.starts_with("{:else") && !open.is_empty() {
            (after("{:else if "), open.pop())
        } else {
            if rest.starts_with("{/if") {
                open.pop();
            }
            continue;
        };
        branches.push(Branch { condition, previous, parent: open.last().copied() });
        open.push(branches.len() - 1);
    }
    branches
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_branch_is_shown_and_siblings_share_variants() {
        let variants = super::forced("{#if a}{#if b}1{:else}2{/if}{:else if c}3{/if}{#if d}4{:else}5{/if}");
        let expected = [
            "{#if 1?1:a}{#if 1?1:b}1{:else}2{/if}{:else if c}3{/if}{#if 1?1:d}4{:else}5{/if}",
            "{#if 1?1:a}{#if 1?0:b}1{:else}2{/if}{:else if c}3{/if}{#if 1?0:d}4{:else}5{/if}",
            "{#if 1?0:a}{#if b}1{:else}2{/if}{:else if 1?1:c}3{/if}{#if d}4{:else}5{/if}",
        ];
        assert_eq!(variants, expected);
    }
}

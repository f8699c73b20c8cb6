//! A check that holds an implementation against itself would pass one that always gives the same nonsense. These
//! ask that a program is real enough for such a check to mean something. Whether it is right is the ladder's matter.

use crate::checks::compile::{check_parses, first_tree};
use crate::protocol::{CompileRequest, Compiled};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

/// The program parses, and draws something if the reference's does.
pub(super) fn check_draws(
    trial: &mut Trial,
    request: &CompileRequest,
    given: &Compiled,
) -> Result<(), Fault> {
    check_parses(&given.code)?;
    let due = trial.reference.compile(request)?;
    if !is_same(&due, given) && first_tree(trial, given)?.is_empty() && !first_tree(trial, &due)?.is_empty() {
        return Err(Difference::new("substance", "the program draws nothing").into());
    }
    Ok(())
}

/// The programs of two prefixes draw different trees, if the reference's do. Gives whether these prefixes could tell.
pub(super) fn check_growth_is_drawn(
    trial: &mut Trial,
    prefixes: [&str; 2],
    given: [&Compiled; 2],
) -> Result<bool, Fault> {
    let [before, after] = prefixes.map(|prefix| trial.reference.compile(&CompileRequest::new(prefix, true)));
    let due = [before?, after?];
    if is_same(&due[0], given[0]) && is_same(&due[1], given[1]) {
        return Ok(true);
    }
    if first_tree(trial, &due[0])? == first_tree(trial, &due[1])? {
        return Ok(false);
    }
    if first_tree(trial, given[0])? == first_tree(trial, given[1])? {
        return Err(Difference::new("substance", "letters added to a run of text are not drawn").into());
    }
    Ok(true)
}

fn is_same(due: &Compiled, given: &Compiled) -> bool {
    (&due.code, &due.constants) == (&given.code, &given.constants)
}

//! The `json` and `ops` formats.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, anyhow};
use dil_runtime::ErrorKind;

use super::Format;
use crate::player::{Played, Player};
use crate::protocol::Action;
use crate::terminal;

/// Prints the first frame, then takes each step and prints its frame. What is printed is whole even after an error.
///
/// A step that names what is not there is a mistake in the script, unless the program had failed before it.
pub(super) fn print(
    player: &mut Player,
    first: Played,
    steps: &[Action],
    format: Format,
    out: &mut dyn Write,
) -> Result<()> {
    // serde_json makes many small writes, which are slow through `dyn Write`.
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let has_failed =
        |played: &Played| played.update.errors.iter().any(|error| error.kind != ErrorKind::Swallowed);
    let mut program_failed = has_failed(&first);
    let mut mistake = None;
    frame(player, &first, 0, format, &mut out)?;
    for (step, number) in steps.iter().zip(1..) {
        let played = match player.take(step) {
            Ok(played) => played,
            Err(error) => {
                mistake = Some(error.context(format!("cannot take step {number}")));
                break;
            }
        };
        frame(player, &played, number, format, &mut out)?;
        if let (Some(reason), false) = (&played.refusal, program_failed) {
            mistake.get_or_insert_with(|| anyhow!("cannot take step {number}: {reason}"));
        }
        program_failed |= has_failed(&played);
    }
    if format == Format::Json {
        out.write_all(b"\n]\n")?;
    }
    out.flush()?;
    mistake.map_or(Ok(()), Err)
}

fn frame(
    player: &Player,
    played: &Played,
    number: usize,
    format: Format,
    out: &mut impl Write,
) -> io::Result<()> {
    if format == Format::Json {
        out.write_all(if number == 0 { b"[\n" } else { b",\n" })?;
        return Ok(serde_json::to_writer(out, &player.frame_view(played))?);
    }
    let update = &played.update;
    let title = if number == 0 { "first render".to_owned() } else { format!("step {number}") };
    let plural = if update.ops.len() == 1 { "" } else { "s" };
    writeln!(out, "# {title}: {} operation{plural}", update.ops.len())?;
    let ops = update.ops.iter().map(ToString::to_string);
    let actions = update.actions.iter().map(|action| format!("# action: {} {}", action.kind, action.payload));
    let errors = update.errors.iter().map(ToString::to_string).chain(played.refusal.clone());
    ops.chain(actions)
        .chain(errors.map(|error| format!("# error: {error}")))
        .try_for_each(|line| writeln!(out, "{}", terminal::safe_line(&line)))
}

//! `dil test --accept`: writes goldens.

use std::fs;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use dil_compiler::Compiler;

use crate::case::Case;
use crate::commands::Status;
use crate::implementation::Reference;
use crate::report::terminal::plain;
use crate::terminal::safe_line;
use crate::trial::{Settings, Trial};

/// Writes each golden that has changed, unless the output is not what its case expects.
pub(super) fn accept(cases: &[Case], compiler: &Compiler, out: &mut dyn Write) -> Result<Status> {
    let (mut subject, mut reference) = (Reference::new(compiler.clone()), Reference::new(compiler.clone()));
    let (mut written, mut unchanged, mut refused) = (0, 0, 0);
    for case in cases {
        let Some(path) = &case.golden_path else { continue };
        let id = safe_line(&case.info.id);
        match case.check.golden(&mut Trial::new(&mut subject, &mut reference, Settings::default())) {
            Ok(None) => {}
            Ok(Some(golden)) if fs::read(path).is_ok_and(|old| old == golden.as_bytes()) => unchanged += 1,
            Ok(Some(golden)) => {
                let verb = if path.exists() { "changed" } else { "new" };
                (path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, golden)))
                    .with_context(|| format!("cannot write {}", path.display()))?;
                writeln!(out, "{verb} {id}")?;
                written += 1;
            }
            Err(fault) => {
                writeln!(out, "REFUSED {id}: {}", plain(&fault.into_difference()))?;
                refused += 1;
            }
        }
    }
    ensure!(written + unchanged + refused > 0, "none of these cases has a golden");
    writeln!(out, "{written} written, {unchanged} unchanged, {refused} refused")?;
    Ok(if refused == 0 { Status::Success } else { Status::ChecksFailed })
}

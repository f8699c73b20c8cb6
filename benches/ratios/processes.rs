//! The targets for a whole process.

use std::process::{Command, Stdio};

use crate::support::work::{DIL, time};
use crate::table::{Table, Target};

const COMPILE: Target =
    Target { work: "process: dil compile", baseline: "node -e 0", required: 0.25, aim: Some(0.125) };
const RENDER: Target = Target { work: "process: dil render", required: 0.5, aim: Some(0.25), ..COMPILE };

const SMALL_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/realistic/mortgage-calculator.dil.md");

pub fn measure(table: &mut Table) {
    let succeeds = |program, arguments: &[&str]| {
        Command::new(program)
            .args(arguments)
            .stdout(Stdio::null())
            .status()
            .is_ok_and(|status| status.success())
    };
    let node = || succeeds("node", &["-e", "0"]);
    if !node() {
        return eprintln!("Whole processes are left out: their baseline needs Node");
    }
    for (target, command) in [(COMPILE, "compile"), (RENDER, "render")] {
        table.time(target, "mortgage-calculator", |_| {
            [time(|| assert!(succeeds(DIL, &[command, SMALL_FILE]))), time(node)]
        });
    }
}

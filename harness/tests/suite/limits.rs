//! Input past a limit, given to each command in an address space of 2 GB.

use std::process::Command;

use crate::support::{DIL, write};

const COMPILING: [&str; 3] = ["compile", "stream", "render"];

/// Runs a shell command in which `$0` is `dil`, and asserts that it is refused in these words.
#[track_caller]
fn assert_refused(folder: &tempfile::TempDir, script: &str, words: &str) {
    // A limit on processor time stops a run that does not give up, and holds on a busy machine.
    let limited = format!("ulimit -v 2000000 2>/dev/null; ulimit -t 20; {script}");
    let output = Command::new("sh").args(["-c", &limited, DIL]).current_dir(folder).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{script}: {message}");
    assert!(message.contains(words) && message.len() < 1000, "{script}: {message}");
}

#[test]
fn deep_nesting_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let many = |text: &str| text.repeat(100_000);
    let sources = [
        many("<box>"),
        many("{#if a}"),
        format!("{{{}{}}}", many("["), many("]")),
        format!("{{{}1}}", "a=>".repeat(50_000)),
        many("> "),
        format!("{0}a{0}", many("*")),
    ];
    for (source, command) in sources.iter().zip(COMPILING.iter().cycle()) {
        write(folder.path().join("deep.dil.md"), source);
        assert_refused(&folder, &format!(r#""$0" {command} deep.dil.md"#), "nesting limit");
    }
}

#[test]
fn an_endless_pipe_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for command in COMPILING {
        assert_refused(&folder, &format!(r#"yes | "$0" {command} -"#), "8 MiB");
    }
    for command in ["replay -", "import - --out out"] {
        let start = r#"printf 'event: delta_encoding\ndata: "v1"\n\n'"#;
        assert_refused(&folder, &format!(r#"({start}; yes) | "$0" {command}"#), "lines");
        assert_refused(&folder, &format!(r#"({start}; cat /dev/zero) | "$0" {command}"#), "128 MiB");
    }
}

#[test]
fn a_patch_to_a_huge_index_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let log = "data: \"v1\"\n\ndata: {\"v\":[]}\n\ndata: {\"p\":\"/4000000000\",\"o\":\"add\",\"v\":1}\n\n";
    write(folder.path().join("log.sse"), log);
    assert_refused(&folder, r#""$0" replay log.sse"#, "4000000000");
}

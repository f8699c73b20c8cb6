//! `dil compile`, and through it the reading of input that all commands share.

use std::process::{Command, Stdio};

use crate::support::{DIL, dil, write};

const SOURCE: &str = "# Thé\n\nOne\ntwo\n";

#[test]
fn a_file_as_people_save_it_gives_the_same_output() {
    let clean = dil(["compile", "-"]).stdin(SOURCE).expect(0);
    assert_eq!(clean.json()["constants"]["0"], "Thé");
    let windows = format!("\u{feff}{}", SOURCE.replace('\n', "\r\n"));
    let variants = [
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        SOURCE.trim_end().into(),
    ];
    for bytes in variants {
        assert_eq!(dil(["compile", "-"]).stdin(bytes).expect(0).out, clean.out);
    }
}

#[test]
fn input_that_cannot_be_taken_is_refused_by_name() {
    dil(["compile", "-"]).stdin(*b"one\nTh\xe9").expect(2).says("standard input is not UTF-8 (line 2)");
    dil(["compile", "-"]).stdin("a".repeat((8 << 20) + 1)).expect(2).says("larger than 8 MiB");
    dil(["compile", "-"]).stdin("<box>".repeat(1000)).expect(2).says("nesting limit");
    dil(["compile", "docs"]).expect(2).says("docs is a folder");
    dil(["compile", "no\u{1b}[2Jfile"]).expect(2).says("cannot read no\\u{1b}[2Jfile");
}

#[test]
fn the_options_reach_the_compiler() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("own.json"), r#"{"components": {"gauge": {"kind": "native"}}}"#);
    let compile =
        |source: &str, options: &[&str]| dil(["compile", "-"]).args(options).within(&folder).stdin(source);

    compile("<gauge/>", &[]).expect(0).says("unknown_component");
    compile("<gauge/>", &["--catalog", "own.json"]).expect(0).says(r#"jsx(\"gauge\""#);
    compile("a <bo", &["--partial"]).expect(0).says("unterminated_tag");
    let control = r#"<segmented-control options={[{label:"A",value:"a"}]}/>"#;
    compile(control, &["--language", "zh-CN"]).expect(0).says("不可用");

    write(folder.path().join("own.json"), "{");
    compile("", &["--catalog", "own.json"]).expect(2).says("own.json is not a valid catalog");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        Command::new(DIL).args(["compile", "-"]).stdin(Stdio::null()).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

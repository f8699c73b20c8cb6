//! Each kind of input as people save it, and each way in which a file or an output can be unusable.

use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use crate::support::{DIL, dil, small_corpus, test_in, write};

const SOURCE: &str = "# Café 茶\n\n{@body const [n,setN] = DIL.useState(1)}\n<slider value={n} onChange={setN}/>\n\n```\nx\n```\n";

/// The commands that read a file, with the name of a good one. `FILE` stands for it.
const READERS: [(&str, &str); 9] = [
    ("compile FILE", "source"),
    ("stream FILE --chunk 9", "source"),
    ("render FILE", "source"),
    ("replay FILE", "log"),
    ("import FILE --out captures", "log"),
    ("import FILE --out captures", "export"),
    ("render source --script FILE", "script"),
    ("compile source --catalog FILE", "catalog"),
    ("test --corpus corpus --stage compile --format markdown --baseline FILE", "baseline"),
];

fn samples() -> TempDir {
    let folder = small_corpus();
    let save = |name: &str, text: &str| write(folder.path().join(name), text);
    save("source", SOURCE);
    save(
        "log",
        &dil(["stream", "source", "--chunk", "9", "--encoding", "compact"]).within(&folder).expect(0).out,
    );
    let node = dil(["replay", "log"]).within(&folder).expect(0).json()[0].take();
    save(
        "export",
        &format!("{:#}\n", json!([{"title": "Café", "current_node": "a", "mapping": {"a": node}}])),
    );
    let steps = json!([{"event": {"type": "slider", "prop": "onChange", "args": [2]}}, {"source": "Thé"}]);
    save("script", &format!("{steps:#}\n"));
    save("catalog", &format!("{:#}\n", json!({"components": {"cafe": {"kind": "native"}}})));
    test_in(&folder).args(["--write-baseline", "baseline"]).expect(0);
    folder
}

fn words(command: &str, file: &str) -> Vec<String> {
    command.split(' ').map(|word| word.replace("FILE", file)).collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let folder = samples();
    for (command, name) in READERS {
        let clean = std::fs::read_to_string(folder.path().join(name)).unwrap();
        let windows = clean.replace('\n', "\r\n");
        let [expected, variants @ ..] = [
            clean.into_bytes(),
            format!("\u{feff}{windows}").into_bytes(),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
        ]
        .map(|bytes| {
            write(folder.path().join("saved"), bytes);
            let printed = dil(words(command, "saved")).within(&folder).expect(0).out;
            // A capture's folder is named by a hash of its content.
            let captures = std::fs::read_dir(folder.path().join("captures")).into_iter().flatten();
            let names: Vec<_> = captures.map(|entry| entry.unwrap().file_name()).collect();
            drop(std::fs::remove_dir_all(folder.path().join("captures")));
            (if name == "baseline" { String::new() } else { printed }, names)
        });
        assert!(variants.iter().all(|variant| *variant == expected), "{command}");
    }
}

#[test]
fn text_that_is_not_utf8_is_refused_by_name() {
    let folder = samples();
    for (command, name) in READERS {
        let clean = std::fs::read_to_string(folder.path().join(name)).unwrap();
        let marked =
            clean.replacen(['é', '"'], "\"\u{1}", usize::from(!clean.contains('é'))).replace('é', "\u{1}");
        let latin1: Vec<_> = marked.bytes().map(|byte| if byte == 1 { 0xe9 } else { byte }).collect();
        for bytes in [latin1, utf16(&clean, u16::to_le_bytes)[2..].to_vec()] {
            write(folder.path().join("saved"), bytes);
            dil(words(command, "saved")).within(&folder).expect(2).says("UTF-");
        }
    }
}

#[test]
fn a_missing_file_a_folder_and_an_empty_file_are_named() {
    let folder = samples();
    write(folder.path().join("empty"), "");
    for (command, name) in READERS {
        dil(words(command, "absent")).within(&folder).expect(2).says("absent");
        dil(words(command, "corpus")).within(&folder).expect(2).says("folder");
        let empty = dil(words(command, "empty")).within(&folder);
        // An empty source is a response with nothing in it.
        if name == "source" {
            empty.expect(0);
        } else {
            empty.expect(2).says("empty");
        }
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_an_error() {
    let folder = samples();
    for (command, name) in READERS {
        let run = |out: Stdio| {
            drop(std::fs::remove_dir_all(folder.path().join("captures")));
            let output = Command::new(DIL)
                .args(words(command, name))
                .current_dir(&folder)
                .stdout(out)
                .output()
                .unwrap();
            (output.status.code(), String::from_utf8(output.stderr).unwrap())
        };
        let (_, closed) = std::io::pipe().unwrap();
        let (status, message) = run(closed.into());
        assert!(status == Some(0) && !message.contains("error"), "{command}: {message}");
        if cfg!(target_os = "linux") {
            let (status, message) =
                run(std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap().into());
            assert!(status == Some(2) && message.contains("No space left"), "{command}: {message}");
        }
    }
}

#[test]
fn an_unwritable_output_is_named() {
    let folder = samples();
    dil(["import", "log", "--out", "source/under"]).within(&folder).expect(2).says("source/under");
    for option in ["--report", "--log", "--write-baseline"] {
        test_in(&folder).args([option, "source/under"]).expect(2).says("source/under");
    }
}

#[test]
fn a_step_with_a_key_too_many_is_named() {
    let folder = samples();
    write(folder.path().join("script"), r#"[{"source": "a"}, {"source": "b", "note": "c"}]"#);
    dil(["render", "source", "--script", "script"])
        .within(&folder)
        .expect(2)
        .says("step 2")
        .says("single key");
}

//! The commands that the manual shows work as shown, and its links lead somewhere.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{DIL, dil, write};

fn pages() -> Vec<(PathBuf, String)> {
    let docs =
        walkdir::WalkDir::new("docs").sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let all = ["README.md", "CONTRIBUTING.md"].map(PathBuf::from).into_iter().chain(docs);
    all.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// The lines of `sh` blocks and of indented code that start with `dil`.
fn commands(page: &str) -> Vec<&str> {
    let mut fence = None;
    let is_command = |line: &&str| {
        if let Some(language) = line.trim().strip_prefix("```") {
            fence = if fence.is_some() { None } else { Some(language == "sh") };
        }
        line.trim_start().starts_with("dil ") && fence.unwrap_or(line.starts_with("    "))
    };
    page.lines().filter(is_command).map(str::trim).collect()
}

/// A folder with the files that the manual's examples name.
#[cfg(unix)]
fn reader_folder() -> tempfile::TempDir {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let source = "## Tea\n\nSteep it for **three** minutes.\n";
    write(at("answer.dil.md"), source);
    let mut message = dil(["replay", "-"])
        .stdin(dil(["stream", "-"]).stdin(source).expect(0).out)
        .expect(0)
        .json()[0]["message"]
        .take();
    message["id"] = "a".into();
    let mapping = json!({"a": {"id": "a", "message": message, "parent": null, "children": []}});
    write(
        at("conversations.json"),
        json!([{"title": "Tea", "current_node": "a", "mapping": mapping}]).to_string(),
    );
    dil(["import", "conversations.json", "--out", "my-captures"]).within(&folder).expect(0);
    for log in ["old.jsonl", "new.jsonl"] {
        dil(["test", CASES, "--log", log]).within(&folder).expect(0);
    }
    for name in ["mine", "theirs"] {
        write(
            at(name),
            format!("#!/bin/sh\ndil adapter | sed -u '1s/\"name\":\"[^\"]*\"/\"name\":\"{name}\"/'\n"),
        );
        std::fs::set_permissions(at(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    std::fs::copy("harness/adapters/node/adapter.mjs", at("adapter.mjs")).unwrap();
    symlink(Path::new("corpus").canonicalize().unwrap(), at("corpus")).unwrap();
    folder
}

/// The whole suite is run elsewhere. Here a few cases stand for it.
const CASES: &str = "realistic/todo-list";

#[cfg(unix)]
#[test]
#[ignore = "needs Node"]
fn commands_work_as_shown() {
    let path = format!("{}:{}", Path::new(DIL).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for (page, text) in pages().iter().filter(|(_, text)| !commands(text).is_empty()) {
        let folder = reader_folder();
        for shown in commands(text) {
            let command = shown.split(" #").next().unwrap().trim_end();
            let command = match command.split(' ').nth(1) {
                Some("test") if !command.contains("--corpus") => {
                    format!("{command} '{CASES}' --stage compile")
                }
                // These run until they are stopped, or for minutes. Their own tests run them; here their usage is checked.
                Some("preview" | "bench" | "fuzz") => {
                    format!("{} --help", command.split(['|', '>']).next().unwrap())
                }
                Some("report") if command.contains("--bench") => format!("{command} --help"),
                _ => command.to_owned(),
            };
            let ran = std::process::Command::new("sh")
                .args(["-c", &command])
                .env("PATH", &path)
                .current_dir(&folder)
                .output()
                .unwrap();
            // The starter adapter is meant to fail cases.
            let expected = i32::from(command.starts_with("dil test") && command.contains("adapter.mjs"));
            assert_eq!(
                ran.status.code(),
                Some(expected),
                "{}: {command}\n{}",
                page.display(),
                String::from_utf8_lossy(&ran.stderr)
            );
            count += 1;
        }
    }
    assert!(count > 25, "only {count} commands were found");
}

#[test]
fn links_lead_to_files() {
    for (page, text) in pages() {
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        let targets =
            prose.flat_map(|part| part.split("](").skip(1)).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| target.contains(['/', '.']) && !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{} links to {target}", page.display());
        }
    }
}

//! Running the `dil` binary as a user does.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

pub const DIL: &str = env!("CARGO_BIN_EXE_dil");

pub struct Dil {
    command: Command,
    stdin: Vec<u8>,
}

pub struct Printed {
    pub out: String,
    pub err: String,
}

pub fn dil(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Dil {
    Dil { command: Command::new(DIL), stdin: Vec::new() }.args(arguments)
}

impl Dil {
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn within(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: bytes.into(), ..self }
    }

    /// Runs it, and asserts its exit status.
    #[track_caller]
    pub fn expect(mut self, status: i32) -> Printed {
        let command = self.command.env("NO_COLOR", "1").stdin(Stdio::piped());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // It may rightly stop reading before the end.
        std::thread::spawn(move || stdin.write_all(&self.stdin));
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{:?}\n{out}\n{err}", self.command);
        Printed { out, err }
    }
}

impl Printed {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// Asserts that either stream holds this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no {text:?} in:\n{}\n{}",
            self.out,
            self.err
        );
        self
    }
}

/// Writes a file, and the folders above it.
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}

/// A folder with a small `corpus` and its goldens: two observed cases, one reported and one chosen.
pub fn small_corpus() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("text/plain", "program.shape", "Good morning."),
        ("text/bold", "markdown.bold", "One.\n\nSome **strong** words.\n\nThree."),
        ("blank/empty", "program.empty", ""),
        ("blank/ours", "program.line-ends", "One\r\ntwo"),
    ];
    for (id, rule, source) in cases {
        let path = folder.path().join("corpus").join(id);
        write(path.with_extension("dil.md"), source);
        write(path.with_extension("toml"), format!("about = 'A case.'\nrules = ['{rule}']"));
    }
    dil(["test", "--corpus", "corpus", "--accept"]).within(&folder).expect(0).says("4 written");
    folder
}

/// `dil test` on the compiler cases in a folder's `corpus`.
pub fn test_in(folder: impl AsRef<Path>) -> Dil {
    dil(["test", "--corpus", "corpus", "--stage", "compile"]).within(folder)
}

/// Changes a file, which must hold the old text.
#[track_caller]
pub fn edit(path: impl AsRef<Path>, old: &str, new: &str) {
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains(old), "no {old:?} in {text}");
    write(path, text.replace(old, new));
}

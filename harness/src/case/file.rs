//! A case's files, built into the binary or on disk.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dil_compiler::Compiler;
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::input;

static CORPUS: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus");
static GOLDEN: Dir = include_dir!("$CARGO_MANIFEST_DIR/golden");

/// The folder that case ids count from.
#[derive(Debug, Clone, PartialEq)]
pub enum Folder {
    /// The corpus that is built into the binary.
    Builtin,
    /// A folder on disk.
    Disk(PathBuf),
}

/// A case's `NAME.toml`, and the way to the files that go with it.
#[derive(Debug)]
pub struct CaseFile {
    /// `AREA/NAME`.
    pub id: String,
    /// The key into [`crate::checks::KINDS`].
    pub kind: String,
    /// One sentence.
    pub about: String,
    /// The rules that it is about.
    pub rules: Vec<String>,
    /// The reference compiler, with the run's catalog.
    pub compiler: Compiler,
    own_keys: toml::Table,
    folder: Folder,
}

#[derive(Deserialize)]
struct CommonKeys {
    kind: Option<String>,
    about: String,
    rules: Vec<String>,
    #[serde(flatten)]
    own_keys: toml::Table,
}

impl Folder {
    /// The ids of the built-in cases, in no order.
    pub fn builtin_ids() -> Vec<String> {
        let mut ids = Vec::new();
        let mut pending = vec![&CORPUS];
        while let Some(folder) = pending.pop() {
            pending.extend(folder.dirs());
            ids.extend(folder.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml")));
        }
        ids.into_iter().map(str::to_owned).collect()
    }

    /// Where a case's golden is on disk: mirrored in `golden` for a folder named `corpus`, else beside the case.
    pub fn golden_path(&self, id: &str) -> Option<PathBuf> {
        let Self::Disk(root) = self else { return None };
        Some(if root.ends_with("corpus") {
            root.with_file_name("golden").join(format!("{id}.json"))
        } else {
            root.join(format!("{id}.golden.json"))
        })
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        match self {
            Self::Builtin => {
                Ok(CORPUS.get_file(path).with_context(|| format!("{path} is missing"))?.contents().to_vec())
            }
            Self::Disk(root) => read_exactly(&root.join(path)),
        }
    }
}

fn read_exactly(path: &Path) -> Result<Vec<u8>> {
    let context = || format!("cannot read {}", path.display());
    let limit = input::DOCUMENT;
    let length = fs::metadata(path).with_context(context)?.len();
    ensure!(length <= limit.bytes as u64, "{} is larger than {} MiB", path.display(), limit.bytes >> 20);
    fs::read(path).with_context(context)
}

impl CaseFile {
    /// Reads the case with this id.
    pub fn read(folder: &Folder, id: &str, compiler: &Compiler) -> Result<Self> {
        let path = format!("{id}.toml");
        let text = match folder {
            Folder::Builtin => String::from_utf8(folder.read(&path)?)?,
            Folder::Disk(root) => input::read_text(&root.join(path), input::DOCUMENT)?,
        };
        let CommonKeys { kind, about, rules, own_keys } = toml::from_str(&text)?;
        let kind = kind.unwrap_or_else(|| "compile".to_owned());
        Ok(Self {
            id: id.to_owned(),
            kind,
            about,
            rules,
            compiler: compiler.clone(),
            own_keys,
            folder: folder.clone(),
        })
    }

    /// The keys other than `kind`, `about` and `rules`.
    pub fn keys<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(self.own_keys.clone().try_into()?)
    }

    /// The exact bytes of the file beside it that has this suffix in place of `.toml`.
    pub fn sibling_bytes(&self, suffix: &str) -> Result<Vec<u8>> {
        self.folder.read(&format!("{}{suffix}", self.id))
    }

    /// The exact text of the file beside it that has this suffix in place of `.toml`, such as `.dil.md`.
    pub fn sibling(&self, suffix: &str) -> Result<String> {
        String::from_utf8(self.sibling_bytes(suffix)?)
            .with_context(|| format!("{}{suffix} is not UTF-8", self.id))
    }

    /// Its golden, unless none has been accepted yet.
    pub fn golden<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        match self.folder.golden_path(&self.id) {
            Some(path) => path.exists().then(|| input::read_json(&path)).transpose(),
            None => {
                let file = GOLDEN.get_file(format!("{}.json", self.id));
                Ok(file.map(|file| serde_json::from_slice(file.contents())).transpose()?)
            }
        }
    }
}

//! The engine's strings as Rust's. Most are the same objects in every render, so each is converted once.

use dil_reconciler::Str;
use rquickjs::{Atom, Result, Value};
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_NAMES: usize = 4096;
const LONGEST_WRITTEN: usize = 256;

/// An entry holds on to its key, so that no other string can come to have the same address.
#[derive(Default)]
pub(super) struct Strings {
    texts: FxHashMap<Value<'static>, (Str, bool)>,
    names: FxHashMap<Atom<'static>, Str>,
    /// What plans have written out: types, props' names and literals.
    written: FxHashSet<Str>,
}

impl Strings {
    /// `value` is a string.
    pub fn text(&mut self, value: &Value<'static>) -> Result<Str> {
        if let Some((text, is_used)) = self.texts.get_mut(value) {
            *is_used = true;
            return Ok(text.clone());
        }
        let text = convert(value.get()?)?;
        self.texts.insert(value.clone(), (text.clone(), true));
        Ok(text)
    }

    pub fn name(&mut self, atom: &Atom<'static>) -> Result<Str> {
        if let Some(name) = self.names.get(atom) {
            return Ok(name.clone());
        }
        let name = convert(atom.to_js_string()?)?;
        self.names.insert(atom.clone(), name.clone());
        Ok(name)
    }

    pub fn written(&mut self, text: &str) -> Str {
        self.written.get(text).cloned().unwrap_or_else(|| {
            let copy = Str::from(text);
            if text.len() <= LONGEST_WRITTEN {
                self.written.insert(copy.clone());
            }
            copy
        })
    }

    /// Lets go of what the last render did not use.
    pub fn sweep(&mut self) {
        self.texts.retain(|_, (_, is_used)| std::mem::take(is_used));
        if self.names.len() + self.written.len() > MOST_NAMES {
            self.names.clear();
            self.written.clear();
        }
    }
}

/// Half a surrogate pair, which the engine writes as three bytes from 0xED, becomes one U+FFFD.
pub(super) fn convert(string: rquickjs::String) -> Result<Str> {
    let string = string.to_cstring()?;
    if let Ok(text) = str::from_utf8(string.as_bytes()) {
        return Ok(text.into());
    }
    let replacement = |invalid: &[u8]| if invalid.starts_with(&[0xED]) { "\u{FFFD}" } else { "" };
    let pieces =
        string.as_bytes().utf8_chunks().flat_map(|chunk| [chunk.valid(), replacement(chunk.invalid())]);
    Ok(pieces.collect::<String>().into())
}

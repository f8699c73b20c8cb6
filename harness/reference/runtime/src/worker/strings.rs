//! The engine's strings as Rust's. Most are the same objects in every render, so each is converted once.

use dil_reconciler::Str;
use rquickjs::{Atom, Result, Value};
use rustc_hash::FxHashMap;

/// An entry holds on to its key, so that no other string can come to have the same address.
#[derive(Default)]
pub(super) struct Strings {
    texts: FxHashMap<Value<'static>, (Str, bool)>,
    names: FxHashMap<Atom<'static>, Str>,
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

    /// Lets go of what the last render did not use.
    pub fn sweep(&mut self) {
        self.texts.retain(|_, (_, is_used)| std::mem::take(is_used));
        if self.names.len() > 4096 {
            self.names.clear();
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

//! Freezes everything that can be reached from some objects. Every session pays for it, so it is native.

use rquickjs::{Ctx, Error, Result, Value, qjs};
use rustc_hash::FxHashSet;

use super::properties::{Property, all_own};

/// Follows prototypes, values, getters and setters. No guest code may have run yet.
pub(super) fn freeze_from<'js>(ctx: &Ctx<'js>, mut pending: Vec<Value<'js>>) -> Result<()> {
    #[allow(clippy::mutable_key_type, reason = "a value is hashed by its address")]
    let mut seen = FxHashSet::with_capacity_and_hasher(2048, Default::default());
    while let Some(value) = pending.pop() {
        let Some(object) = value.as_object() else { continue };
        if !seen.insert(value.clone()) {
            continue;
        }
        pending.extend(object.get_prototype().map(Into::into));
        freeze(ctx, &value, &mut pending)?;
    }
    Ok(())
}

/// Freezes one object, and adds the objects that its own properties hold.
fn freeze<'js>(ctx: &Ctx<'js>, object: &Value<'js>, held: &mut Vec<Value<'js>>) -> Result<()> {
    let (raw, target) = (ctx.as_raw().as_ptr(), object.as_raw());
    let is_fixed = all_own(object, |Property { name, flags, parts }| {
        held.extend(parts.into_iter().filter(Value::is_object));
        let writable = if flags & qjs::JS_PROP_GETSET == 0 { qjs::JS_PROP_HAS_WRITABLE } else { 0 };
        let (change, same) =
            (qjs::JS_PROP_THROW | qjs::JS_PROP_HAS_CONFIGURABLE | writable, qjs::JS_UNDEFINED);
        // SAFETY: the object and the name are alive, and only borrowed.
        let fix = || unsafe { qjs::JS_DefineProperty(raw, target, name, same, same, same, change as _) == 1 };
        Ok(flags & (qjs::JS_PROP_CONFIGURABLE | qjs::JS_PROP_WRITABLE) == 0 || fix())
    })?;
    // SAFETY: the same.
    if is_fixed && unsafe { qjs::JS_PreventExtensions(raw, target) == 1 } {
        Ok(())
    } else {
        Err(Error::Exception)
    }
}

//! Freezes everything that can be reached from some objects. Every session pays for it, so it is native.

use std::mem::MaybeUninit;

use rquickjs::{Ctx, Error, Result, Value, qjs};
use rustc_hash::FxHashSet;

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
    let (raw, object) = (ctx.as_raw().as_ptr(), object.as_raw());
    let (mut names, mut count) = (std::ptr::null_mut(), 0);
    let every_kind = qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_SYMBOL_MASK;
    // SAFETY: the list has `count` names and is freed after its last use. A descriptor is read only where QuickJS
    // says that it filled it in, and each of its three values is handed to a `Value`, which frees it.
    unsafe {
        if qjs::JS_GetOwnPropertyNames(raw, &mut names, &mut count, object, every_kind as _) < 0 {
            return Err(Error::Exception);
        }
        let mut is_sound = qjs::JS_PreventExtensions(raw, object) == 1;
        for index in 0..count as usize {
            let name = (*names.add(index)).atom;
            let mut property = MaybeUninit::<qjs::JSPropertyDescriptor>::uninit();
            if qjs::JS_GetOwnProperty(raw, property.as_mut_ptr(), object, name) != 1 {
                is_sound = false;
                break;
            }
            let property = property.assume_init();
            let parts = [property.value, property.getter, property.setter];
            held.extend(
                parts.into_iter().map(|part| Value::from_raw(ctx.clone(), part)).filter(Value::is_object),
            );

            let flags = property.flags as u32;
            if flags & (qjs::JS_PROP_CONFIGURABLE | qjs::JS_PROP_WRITABLE) != 0 {
                let writable = if flags & qjs::JS_PROP_GETSET == 0 { qjs::JS_PROP_HAS_WRITABLE } else { 0 };
                let change = qjs::JS_PROP_THROW | qjs::JS_PROP_HAS_CONFIGURABLE | writable;
                let same = qjs::JS_UNDEFINED;
                is_sound &= qjs::JS_DefineProperty(raw, object, name, same, same, same, change as _) == 1;
            }
        }
        qjs::JS_FreePropertyEnum(raw, names, count);
        if is_sound { Ok(()) } else { Err(Error::Exception) }
    }
}

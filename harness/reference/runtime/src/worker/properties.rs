//! An object's own properties as they are defined, which rquickjs can only read through their getters.

use std::mem::MaybeUninit;

use rquickjs::{Error, Result, Value, qjs};

pub(super) struct Property<'js> {
    /// Alive while the property is being visited.
    pub name: qjs::JSAtom,
    pub flags: u32,
    /// Its value, getter and setter.
    pub parts: [Value<'js>; 3],
}

/// Whether `test` holds for each, in the order of `Reflect.ownKeys`. `object` is no proxy.
pub(super) fn all_own<'js>(
    object: &Value<'js>,
    mut test: impl FnMut(Property<'js>) -> Result<bool>,
) -> Result<bool> {
    let ctx = object.ctx();
    let (raw, object) = (ctx.as_raw().as_ptr(), object.as_raw());
    let (mut names, mut count) = (std::ptr::null_mut(), 0);
    let every_kind = qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_SYMBOL_MASK;
    // SAFETY: the list has `count` names and is freed after its last use. A descriptor is read only where QuickJS
    // says that it filled it in, and each of its three values is handed to a `Value`, which frees it.
    unsafe {
        if qjs::JS_GetOwnPropertyNames(raw, &mut names, &mut count, object, every_kind as _) < 0 {
            return Err(Error::Exception);
        }
        let mut outcomes = (0..count as usize).map(|index| {
            let name = (*names.add(index)).atom;
            let mut property = MaybeUninit::<qjs::JSPropertyDescriptor>::uninit();
            if qjs::JS_GetOwnProperty(raw, property.as_mut_ptr(), object, name) != 1 {
                return Err(Error::Exception);
            }
            let qjs::JSPropertyDescriptor { flags, value, getter, setter } = property.assume_init();
            let parts = [value, getter, setter].map(|part| Value::from_raw(ctx.clone(), part));
            test(Property { name, flags: flags as u32, parts })
        });
        let outcome = outcomes.find(|outcome| !matches!(outcome, Ok(true))).unwrap_or(Ok(true));
        qjs::JS_FreePropertyEnum(raw, names, count);
        outcome
    }
}

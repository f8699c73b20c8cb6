//! The engine's own operations on any value, which rquickjs offers only for objects and functions.

use std::cell::OnceCell;

use rquickjs::{Atom, Ctx, Error, Exception, Result, qjs};

pub(super) type Value = rquickjs::Value<'static>;

/// A property's name.
pub(super) struct Key<'a> {
    ctx: &'a Ctx<'static>,
    atom: qjs::JSAtom,
}

impl<'a> Key<'a> {
    pub fn new(ctx: &'a Ctx<'static>, name: &str) -> Result<Self> {
        let text = (!name.is_ascii()).then(|| string(ctx, name)).transpose()?;
        let raw = ctx.as_raw().as_ptr();
        // SAFETY: the pointer and length are a string's, and the value is alive. `JS_NewAtomLen` would look UTF-8 up
        // as Latin-1, so it is given only ASCII.
        let atom = unsafe {
            match text {
                Some(text) => qjs::JS_ValueToAtom(raw, text.as_raw()),
                None => qjs::JS_NewAtomLen(raw, name.as_ptr().cast(), name.len() as _),
            }
        };
        if atom == qjs::JS_ATOM_NULL { Err(Error::Exception) } else { Ok(Self { ctx, atom }) }
    }
}

impl Drop for Key<'_> {
    fn drop(&mut self) {
        // SAFETY: the key owns one reference to the atom.
        unsafe { qjs::JS_FreeAtom(self.ctx.as_raw().as_ptr(), self.atom) }
    }
}

/// A string. Like a literal in compiled code, one that is ASCII is the same object wherever it is written.
pub(super) fn string(ctx: &Ctx<'static>, text: &str) -> Result<Value> {
    match text.is_ascii() {
        true => Atom::from_str(ctx.clone(), text)?.to_js_string().map(Into::into),
        false => rquickjs::String::from_str(ctx.clone(), text).map(Into::into),
    }
}

/// # Safety
///
/// `value` is the result of an operation in `ctx`, and has no other owner.
unsafe fn adopt(ctx: &Ctx<'static>, value: qjs::JSValue) -> Result<Value> {
    // SAFETY: as the caller promises.
    unsafe {
        if qjs::JS_IsException(value) {
            Err(Error::Exception)
        } else {
            Ok(Value::from_raw(ctx.clone(), value))
        }
    }
}

/// `value.name`
pub(super) fn member(value: &Value, name: &str) -> Result<Value> {
    let ctx = value.ctx();
    let key = Key::new(ctx, name)?;
    // SAFETY: both are alive, and only borrowed.
    unsafe { adopt(ctx, qjs::JS_GetProperty(ctx.as_raw().as_ptr(), value.as_raw(), key.atom)) }
}

/// `value[index]`
pub(super) fn item(value: &Value, index: u32) -> Result<Value> {
    let ctx = value.ctx();
    // SAFETY: it is alive, and only borrowed.
    unsafe { adopt(ctx, qjs::JS_GetPropertyUint32(ctx.as_raw().as_ptr(), value.as_raw(), index)) }
}

/// Adds a property as an object literal does, without calling a setter.
pub(super) fn define(object: &Value, key: &Key, value: &Value) -> Result<()> {
    let (raw, flags) = (object.ctx().as_raw().as_ptr(), qjs::JS_PROP_C_W_E | qjs::JS_PROP_THROW);
    // SAFETY: the call takes over the new reference, and borrows the rest.
    let outcome = unsafe {
        let value = qjs::JS_DupValue(raw, value.as_raw());
        qjs::JS_DefinePropertyValue(raw, object.as_raw(), key.atom, value, flags as _)
    };
    if outcome < 0 { Err(Error::Exception) } else { Ok(()) }
}

/// Throws what the engine does when the heap is full.
pub(super) fn throw_out_of_memory(ctx: &Ctx<'static>) -> Error {
    let _ = Exception::throw_internal(ctx, "out of memory");
    let error = ctx.catch();
    // SAFETY: it is alive, and only borrowed.
    unsafe { qjs::JS_SetUncatchableError(ctx.as_raw().as_ptr(), error.as_raw()) };
    ctx.throw(error)
}

/// A cell's value, made now if need be.
pub(super) fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

pub(super) fn is_truthy(value: &Value) -> bool {
    // SAFETY: it is alive, and only borrowed.
    unsafe { qjs::JS_ToBool(value.ctx().as_raw().as_ptr(), value.as_raw()) > 0 }
}

pub(super) fn call(callee: &Value, receiver: Option<&Value>, values: &[Value]) -> Result<Value> {
    let mut arguments = Arguments::new(callee.ctx());
    values.iter().for_each(|value| arguments.push(value));
    arguments.call(callee, receiver)
}

/// The arguments of a call, or the items of an array.
pub(super) struct Arguments<'a> {
    ctx: &'a Ctx<'static>,
    /// Each holds one reference.
    values: Vec<qjs::JSValue>,
}

impl<'a> Arguments<'a> {
    pub fn new(ctx: &'a Ctx<'static>) -> Self {
        Self { ctx, values: Vec::new() }
    }

    pub fn push(&mut self, value: &Value) {
        // SAFETY: it is alive.
        self.values.push(unsafe { qjs::JS_DupValue(self.ctx.as_raw().as_ptr(), value.as_raw()) });
    }

    /// Throws as the engine does if `callee` is no function.
    pub fn call(mut self, callee: &Value, receiver: Option<&Value>) -> Result<Value> {
        let (raw, receiver) = (self.ctx.as_raw().as_ptr(), receiver.map_or(qjs::JS_UNDEFINED, Value::as_raw));
        let (count, values) = (self.values.len() as _, self.values.as_mut_ptr());
        // SAFETY: all are alive, and only borrowed.
        unsafe { adopt(self.ctx, qjs::JS_Call(raw, callee.as_raw(), receiver, count, values)) }
    }

    pub fn into_array(mut self) -> Result<Value> {
        let (raw, values) = (self.ctx.as_raw().as_ptr(), std::mem::take(&mut self.values));
        // SAFETY: the call takes over the references, even if it fails, and the list has let go of them.
        unsafe { adopt(self.ctx, qjs::JS_NewArrayFrom(raw, values.len() as _, values.as_ptr())) }
    }
}

impl Drop for Arguments<'_> {
    fn drop(&mut self) {
        for &value in &self.values {
            // SAFETY: the list owns this reference.
            unsafe { qjs::JS_FreeValue(self.ctx.as_raw().as_ptr(), value) }
        }
    }
}

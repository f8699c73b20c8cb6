//! Compiling in one engine and loading in another, so that the guest's needs no evaluator.

use rquickjs::context::intrinsic::{Eval, RegExpCompiler};
use rquickjs::{Context, Ctx, Error, Runtime, Value, qjs};

use crate::{ErrorKind, GuestError, Limits};

/// A script that this process compiled. QuickJS trusts bytecode, so there is no other way to make one.
pub(super) struct Bytecode(Vec<u8>);

/// An engine that parses, and never runs anything.
pub(super) struct Assembler(Context);

impl Assembler {
    pub fn new() -> rquickjs::Result<Self> {
        Context::custom::<(Eval, RegExpCompiler)>(&Runtime::new()?).map(Self)
    }

    /// Compiles a strict script. `keep_source` is for `Function.prototype.toString`.
    pub fn compile(
        &self,
        mut script: String,
        keep_source: bool,
        limits: &Limits,
    ) -> Result<Bytecode, GuestError> {
        self.0.runtime().set_memory_limit(limits.memory_bytes);
        self.0.runtime().set_max_stack_size(Limits::default().stack_bytes);
        let length = script.len();
        script.push('\0');
        let eval_flags = qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_STRICT | qjs::JS_EVAL_FLAG_COMPILE_ONLY;
        let strip =
            if keep_source { 0 } else { qjs::JS_WRITE_OBJ_STRIP_SOURCE | qjs::JS_WRITE_OBJ_STRIP_DEBUG };
        self.0.with(|ctx| {
            let raw = ctx.as_raw().as_ptr();
            // SAFETY: the script ends in the NUL that QuickJS requires. The function is freed once, after its last
            // use, and so is the buffer, which is `size` bytes long.
            let bytes = unsafe {
                let function = qjs::JS_Eval(
                    raw,
                    script.as_ptr().cast(),
                    length as _,
                    c"program".as_ptr(),
                    eval_flags as _,
                );
                if qjs::JS_IsException(function) {
                    return Err(failure(&ctx));
                }
                let mut size = 0;
                let buffer =
                    qjs::JS_WriteObject(raw, &mut size, function, (qjs::JS_WRITE_OBJ_BYTECODE | strip) as _);
                qjs::JS_FreeValue(raw, function);
                if buffer.is_null() {
                    return Err(failure(&ctx));
                }
                let bytes = std::slice::from_raw_parts(buffer, size as usize).to_vec();
                qjs::js_free(raw, buffer.cast());
                bytes
            };
            Ok(Bytecode(bytes))
        })
    }
}

fn failure(ctx: &Ctx) -> GuestError {
    let error = ctx.catch();
    let field = |name: &str| error.as_object()?.get::<_, String>(name).ok();
    let message = field("message").unwrap_or_else(|| "out of memory".to_owned());
    match field("name") {
        Some(name) if name == "SyntaxError" => {
            GuestError { name, ..GuestError::new(ErrorKind::Program, message) }
        }
        _ => GuestError::new(ErrorKind::Limit, format!("the program cannot be parsed: {message}")),
    }
}

impl Bytecode {
    /// Runs the script, and gives the value of its last statement.
    pub fn run<'js>(&self, ctx: &Ctx<'js>) -> rquickjs::Result<Value<'js>> {
        let raw = ctx.as_raw().as_ptr();
        // SAFETY: the bytes are as `JS_WriteObject` gave them. `JS_EvalFunction` takes over the function, and the
        // `Value` takes over its result.
        unsafe {
            let mut value =
                qjs::JS_ReadObject(raw, self.0.as_ptr(), self.0.len() as _, qjs::JS_READ_OBJ_BYTECODE as _);
            if !qjs::JS_IsException(value) {
                value = qjs::JS_EvalFunction(raw, value);
            }
            if qjs::JS_IsException(value) {
                Err(Error::Exception)
            } else {
                Ok(Value::from_raw(ctx.clone(), value))
            }
        }
    }
}

//! The reference's `compile` and `push`.

use dil_compiler::{Compiler, LimitError, Phrases, Session};

use crate::protocol::{CompileRequest, Compiled, PushRequest};
use crate::verdict::Fault;

/// The session that is being pushed to, and its id.
pub(super) type Open = Option<(u64, Session)>;

pub(super) fn compile(compiler: &Compiler, request: &CompileRequest) -> Result<Compiled, Fault> {
    let in_language = |tag: &String| compiler.clone().with_phrases(Phrases::for_language(tag));
    let compiler = request.language.as_ref().map_or_else(|| compiler.clone(), in_language);
    let output = if request.partial {
        compiler.compile_partial(&request.source)
    } else {
        compiler.compile(&request.source)
    };
    Ok(Compiled::from(&output.map_err(rejected)?))
}

pub(super) fn push(compiler: &Compiler, open: &mut Open, request: &PushRequest) -> Result<Compiled, Fault> {
    let (mut session, text) = match open.take() {
        Some((id, session)) if id == request.session => (session, &request.chunk),
        _ => (compiler.session(), &request.prefix),
    };
    session.push(text).map_err(rejected)?;
    if request.is_final {
        session.finish().map_err(rejected)?;
    }
    let compiled = Compiled::from(session.output());
    *open = (!request.is_final).then_some((request.session, session));
    Ok(compiled)
}

pub(super) fn rejected(error: LimitError) -> Fault {
    Fault::Rejected(error.to_string())
}

//! Takes static elements out of a program's code, so that the engine neither parses nor rebuilds them.
//!
//! An element is static if it is native and all that it holds is literals, constants and static elements. Where one
//! is a direct child of a native element or fragment in the tree that the root returns, no code can depend on its
//! parts. Its text is cut out and `__dilStatic[N]` stands in its place. The walk builds it from that text once for
//! each set of constants, and the reconciler then passes over it by identity.
//!
//! This knows the compiler's own spelling only. Any other program runs as it is, and draws the same.

pub(super) mod syntax;
mod tokens;

use std::fmt::Write;
use std::ops::Range;

use self::syntax::Cursor;
use self::tokens::{Token, Tokens};
use super::Types;
use crate::vocabulary::is_host_component;

const DECLARATION: &str = "const __dilConstants=DIL.useConstants();";

/// A program without its static elements. It calls `__dilStatics(constants)` for what stands for them.
pub(super) struct Split<'a> {
    pub code: String,
    pub elements: Vec<&'a str>,
}

/// An open bracket.
enum Open {
    Other,
    /// The arguments of a native element or a fragment, or the array that holds those past the 30,000th.
    Children,
    /// The same, while the element may still be static: where it starts, and how many spans came before it.
    Candidate {
        start: usize,
        spans_before: usize,
    },
}

/// Nothing if there is nothing to take out, or if the code does anything with these names that the compiler does not.
pub(super) fn split<'a>(code: &'a str, types: &Types) -> Option<Split<'a>> {
    let root = memchr::memmem::rfind(code.as_bytes(), DECLARATION.as_bytes())?;
    let mut tokens = Tokens::new(code);
    let mut open = Vec::new();
    let mut spans: Vec<Range<usize>> = Vec::new();
    // How many brackets are open in the root function, while it lasts.
    let mut root_depth = None;
    let mut is_returning = false;

    while let Some((start, token)) = tokens.next()? {
        let (before, rest) = code.split_at(start);
        let is_child =
            before.ends_with(',') && matches!(open.last(), Some(Open::Children | Open::Candidate { .. }));
        let mut cursor = Cursor::new(rest);
        match token {
            Token::Word("const") if rest.starts_with(DECLARATION) => {
                root_depth = (start == root).then_some(open.len());
                tokens.skip_to(start + DECLARATION.len());
            }
            Token::Word("return") if root_depth == Some(open.len()) => is_returning = true,
            Token::Word("__dil")
                if is_returning && !before.ends_with('.') && rest.starts_with("__dil.jsx(") =>
            {
                let is_native = |name| types.contains(name) && !is_host_component(name);
                let is_native = cursor.type_name().is_some_and(is_native);
                if is_native && is_child && cursor.props(&mut |_, _| Some(())).is_some() {
                    open.push(Open::Candidate { start, spans_before: spans.len() });
                    tokens.skip_to(code.len() - cursor.rest.len());
                } else {
                    disqualify(&mut open);
                    let is_fragment = rest.starts_with("__dil.jsx(__dil.Fragment,");
                    open.push(if is_native || is_fragment { Open::Children } else { Open::Other });
                    tokens.skip_to(start + "__dil.jsx(".len());
                }
            }
            Token::Word("__dilConstants") => {
                cursor.constant()?;
                tokens.skip_to(code.len() - cursor.rest.len());
                if !(is_child && cursor.rest.starts_with([',', ')'])) {
                    disqualify(&mut open);
                }
            }
            Token::Word("__dil") if !rest.starts_with("__dil.") => return None,
            Token::Word("__dilStatic" | "__dilStatics") => return None,
            Token::Comma if !rest.starts_with(",)") => {}
            Token::Open => {
                disqualify(&mut open);
                open.push(if is_child && rest.starts_with("[null,") { Open::Children } else { Open::Other });
            }
            Token::Close => {
                if let Open::Candidate { start: first, spans_before } = open.pop()?
                    && (rest.starts_with("),") || rest.starts_with("))") || rest.starts_with(")]"))
                {
                    spans.truncate(spans_before);
                    spans.push(first..start + 1);
                }
                if root_depth.is_some_and(|depth| open.len() < depth) {
                    (root_depth, is_returning) = (None, false);
                }
            }
            _ => disqualify(&mut open),
        }
    }
    (open.is_empty() && !spans.is_empty()).then(|| cut(code, root + DECLARATION.len(), &spans))
}

/// Something dynamic has been found in every element that is open. The candidates are always the innermost.
fn disqualify(open: &mut [Open]) {
    let candidates = open.iter_mut().rev().take_while(|each| matches!(each, Open::Candidate { .. }));
    candidates.for_each(|candidate| *candidate = Open::Children);
}

fn cut<'a>(code: &'a str, declared_at: usize, spans: &[Range<usize>]) -> Split<'a> {
    let mut kept = String::with_capacity(code.len());
    kept.extend([&code[..declared_at], "const __dilStatic=__dilStatics(__dilConstants);"]);
    let mut copied = declared_at;
    for (index, span) in spans.iter().enumerate() {
        write!(kept, "{}__dilStatic[{index}]", &code[copied..span.start]).expect("a string can be written");
        copied = span.end;
    }
    kept.push_str(&code[copied..]);
    Split { code: kept, elements: spans.iter().map(|span| &code[span.clone()]).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The elements taken from a root with these statements, in the spec's shorthand.
    fn taken(body: &str) -> Vec<String> {
        let long = body
            .replace("J(", "__dil.jsx(")
            .replace("K[", "__dilConstants[")
            .replace("(F,", "(__dil.Fragment,");
        let code = format!("DIL.render(__dil.jsx(()=>{{{DECLARATION}{long};}},{{}}));");
        let types = ["box", "text", "Cite"].into_iter().map(Into::into).collect();
        let elements = split(&code, &types).map(|split| split.elements).unwrap_or_default();
        elements
            .iter()
            .map(|text| text.replace("__dil.jsx(", "J(").replace("__dilConstants[", "K["))
            .collect()
    }

    #[test]
    fn the_largest_static_elements_are_taken() {
        let whole = r#"J("box",{"gap":-1.5,"a":"b)","c":K["0"],"d":true},J("text",null,K["1"]))"#;
        assert_eq!(taken(&format!("return J(F,null,{whole},x)")), [whole]);
        let partly = r#"return J(F,null,J("box",null,J("text",null,K["0"]),x,J("text",null)))"#;
        assert_eq!(taken(partly), [r#"J("text",null,K["0"])"#, r#"J("text",null)"#]);
        assert_eq!(
            taken(r#"const r=/["(]/g,t=`(${`"`})`,d=a/2/*(*/;return J(F,null,J("box",null))"#).len(),
            1
        );
    }

    #[test]
    fn what_code_could_see_or_change_stays() {
        for body in [
            r#"const a=J(F,null,J("box",null));return a"#,
            r#"return J(Own,null,J("box",null))"#,
            r#"return J(F,null,J("box",null).type)"#,
            r#"return J(F,null,f(1,J("box",null)))"#,
            r#"return J(F,null,J("box",{"key":"a"}),J("box",{"gap":1+1}),J("box",{"a":"\n"}),J("box",{"a":01}))"#,
            r#"return J(F,null,J("Cite",null),J("nope",null),J("text",null,K["0"].length),J("text",null,"a"))"#,
            r#"return J(F,null,'J(F,null,J("box",null))',`J(F,null,J("box",null))`)"#,
            r#"return J(F,null,J("box",null),xs.map(__dilConstants=>1))"#,
            r#"return J(F,null,J("box",null),xs.map(__dil=>1))"#,
        ] {
            assert_eq!(taken(body), [""; 0], "{body}");
        }
    }
}

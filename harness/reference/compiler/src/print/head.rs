//! The code round the tree: the guard's definition, libraries, the root function and its statements.

use super::View;
use super::changes::text_splice;
use crate::Splice;
use crate::tree::Extent;
use crate::vocabulary::Tag;

const GUARD: &str =
    "function __dilSafe(evaluate,failureValue){try{return evaluate()}catch{return failureValue}}";
const ROOT: &str = "DIL.render(__dil.jsx(()=>{const __dilConstants=DIL.useConstants();\
const __dilModelDataBindings=DIL.useAppData((appData)=>appData.opGenui?.modelDataBindings??{});";
const RETURN: &str = "return ";

/// What stands before the tree's code.
#[derive(Debug, Default)]
pub(super) struct Head {
    has_guard: bool,
    libraries: Vec<Tag>,
    statements_start: usize,
    len: usize,
}

impl Head {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn update(
        &mut self,
        view: View<'_>,
        unchanged: &Extent,
        has_guard: bool,
        libraries: &[Tag],
        code: &mut String,
    ) -> Option<Splice> {
        let statements = &view.tree.statements;
        let has_guard = has_guard || view.tree.summary.directives > 0;
        let mut new = String::new();
        let (from, kept) = if self.len > 0 && has_guard == self.has_guard && libraries == self.libraries {
            (self.statements_start + unchanged.statements, unchanged.statements)
        } else {
            new.reserve(statements.len() + 4096);
            let definitions = with_dependencies(view, libraries)
                .into_iter()
                .filter_map(|tag| view.entry(tag).library.as_ref());
            for part in
                has_guard.then_some(GUARD).into_iter().chain(definitions.map(|library| library.code.as_str()))
            {
                new.extend([part, "\n\n"]);
            }
            new.push_str(ROOT);
            (self.has_guard, self.libraries, self.statements_start) =
                (has_guard, libraries.to_vec(), new.len());
            (0, 0)
        };
        if new.is_empty() && code[from..self.len - RETURN.len()] == statements[kept..] {
            return None;
        }

        new.extend([&statements[kept..], RETURN]);
        let splice = text_splice(&code[from..self.len], &new, 0)?;
        // `replace_range` copies a byte at a time.
        code.drain(from..self.len);
        code.insert_str(from, &new);
        self.len = from + new.len();
        Some(Splice { start: from + splice.start, ..splice })
    }
}

fn with_dependencies(view: View<'_>, called: &[Tag]) -> Vec<Tag> {
    let mut all = called.to_vec();
    let mut next = 0;
    while let Some(&tag) = all.get(next) {
        for used in view.entry(tag).library.iter().flat_map(|library| &library.uses) {
            if !all.contains(used) {
                all.push(*used);
            }
        }
        next += 1;
    }
    all
}

pub(super) fn push_epilogue(code: &mut String, directives: u32) {
    code.extend([";},{\"key\":\"body:", itoa::Buffer::new().format(directives), "\"}));"]);
}

/// A composite's definition.
pub(crate) fn function(name: &str, parameters: &str, statements: &str, tree: &str) -> String {
    format!("function {name}({{{parameters}}}){{{statements}{RETURN}{tree};}}")
}

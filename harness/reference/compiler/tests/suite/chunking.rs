//! Under any chunking, a session gives at each step what a fresh compile of that prefix gives, and says what changed.

use dil_compiler::{Changes, Compiler, Output, Splice};
use proptest::prelude::*;
use proptest::sample::select;

use crate::syntax_error;

/// Pieces of every construct, to be joined in any order.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n", "\n\n", "\n\n", "\r\n", " ", " ", "  ", "    ", "\t", "word", "Two words.", "价格：", "é", "😀", "1", "12. ", "1. ", "2) ",
    "# ", "## ", " #", "- ", "* ", "+ ", "- [x] ", "> ", ">", "---", "===", "-", "```", "```js\n", "```\nx\n```\n", "~~~", "`", "``", "`a`",
    "*", "**", "***", "_", "__", "~~", "**b**", "\\", "\\*", "\\(", "\\)", "\\[", "\\]", "\\[\nx\n\\]\n", "$$", "&", "&amp;", "&#x41;", "!", ":", ".",
    "[", "]", "](", ")", "(", "[a]", "[a][b]", "[t](u)", "![i](u \"t\")", "[a]: /u\n", "[b]: <v> 't'\n", "http://a.b/c", "www.a.b", "<http://a.b>",
    "|", "| a | b |\n", "|---|--:|\n", "| a | b |\n|---|---|\n", "a | b\n",
    "<", "</", "/>", "<>", "\\frac{", "$$a^2$$", "<T>", "<!--", "-->", "<br>", "<box>", "</box>", "<box gap={2}>", "<row>", "</row>", "<text>", "</text>", "<text size=\"sm\"",
    "<title size=\"lg\">", "</title>", "<bold>", "</bold>", "<code>", "</code>", "<button onClick={()=>go(1)}>", "</button>", "<badge>", "</badge>",
    "<icon name=\"x\"/>", "<icon inline/>", "<divider>", "<radio value='a'>", "</radio>", "<list marker=\"number\">", "</list>", "<list-item>",
    "</list-item>", "<table>", "<table-row>", "<table-cell>", "</table-cell>", "</table-row>", "</table>", "<svg>", "</svg>", "<g>", "</g>", "<span>", "</span>",
    "<Own>", "</Own>", "<Own/>", "<Cite ref=\"turn0search1\"/>", "<Link url=\"u\">", "</Link>", "<Link url=\"u\" title=\"t\"/>", "<MemoryCite/>",
    "<AsyncImageGroup query=\"q\"/>", "<Chart content={c}/>", "<Chart content={{a:1}}/>", "<Chart ", "<CodeBlock>", "</CodeBlock>", "<AppBlock bind={{a}}>",
    "</AppBlock>", "<segmented-control options={[{label:\"A\"}]}/>", " a=\"b\"", " gap=\"1\"", " x={", " {...p}", "\"", "'", "=",
    "{", "}", "{a}", "{a.b+1}", "{\"s\"}", "{}", "{a b}", "{/}/}", "{`${a}`}", "{a/b}", "{turn1x2.y}", "{xs.map(x=><text>it's</text>)}", "//", "/*", "*/", "/",
    "{#if a}", "{#if ", "{:else}", "{:else if b}", "{/if}", "{#each xs as x}", "{#each xs as {a}, i (a)}", "{#each x}", "{/each}", "{@html a}",
    "{@body const a = 1}", "{@body const [s,setS] = DIL.useState(0)}", "{@body function Own(){return null}}", "{@body f()}", "{@body let b = ", "{@body ",
];

fn sources() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

fn spliced<T: Clone>(old: &[T], new: &[T], splice: Option<Splice>) -> Vec<T> {
    let mut result = old.to_vec();
    if let Some(splice) = splice {
        result.splice(splice.old_range(), new[splice.new_range()].iter().cloned());
    }
    result
}

/// The old output with only the reported changes made to it.
fn apply(old: &Output, new: &Output, changes: &Changes) -> Output {
    let text = |old: &str, new: &str, splice: Option<Splice>| {
        let mut result = old.to_owned();
        splice.inspect(|splice| result.replace_range(splice.old_range(), &new[splice.new_range()]));
        result
    };
    let mut result = old.clone();
    result.code = text(&old.code, &new.code, changes.code);
    result.fallback = text(&old.fallback, &new.fallback, changes.fallback);
    result.constants = spliced(&old.constants, &new.constants, changes.constants);
    result.diagnostics = spliced(&old.diagnostics, &new.diagnostics, changes.diagnostics);
    result.components = spliced(&old.components, &new.components, changes.components);
    result.resolutions = spliced(&old.resolutions, &new.resolutions, changes.resolutions);
    result.bindings = spliced(&old.bindings, &new.bindings, changes.bindings);
    result.widgets = spliced(&old.widgets, &new.widgets, changes.widgets);
    if let Some(Splice { start, removed: 1.., inserted: 1.. }) = changes.widgets {
        let kept = changes.widget_content_kept;
        result.widgets[start].content.replace_range(..kept, &old.widgets[start].content[..kept]);
    }
    if changes.resolutions.is_some() {
        result.required_components.clone_from(&new.required_components);
    }
    result.directive_sequence_active = new.directive_sequence_active;
    result
}

fn check(source: &str, sizes: &[usize]) -> Result<(), TestCaseError> {
    let compiler = Compiler::default();
    let mut session = compiler.session();
    let mut at = 0;
    for size in sizes.iter().cycle() {
        let before = session.output().clone();
        let is_last = at == source.len();
        let end = source.ceil_char_boundary(at + size);
        let (changes, fresh) = match is_last {
            true => (session.finish()?, compiler.compile(source)?),
            false => (session.push(&source[at..end])?, compiler.compile_partial(&source[..end])?),
        };
        prop_assert_eq!(session.output(), &fresh, "at {:?}", &source[..end]);
        prop_assert_eq!(&apply(&before, &fresh, &changes), &fresh, "the changes at {:?}", &source[..end]);
        if changes.code.is_some() {
            prop_assert_eq!(syntax_error(&fresh.code), None, "{} at {:?}", fresh.code, &source[..end]);
        }
        if is_last {
            break;
        }
        at = end;
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, max_shrink_iters: 20_000, ..ProptestConfig::default() })]

    #[test]
    fn a_character_at_a_time(source in sources()) {
        check(&source, &[1])?;
    }

    #[test]
    fn any_chunking(source in sources(), sizes in prop::collection::vec(1..40usize, 1..8)) {
        check(&source, &sizes)?;
    }

    #[test]
    fn a_long_paragraph(pieces in prop::collection::vec(select(PIECES), 0..24), sizes in prop::collection::vec(1..40usize, 1..8)) {
        let source: String = pieces.iter().flat_map(|piece| ["a *b* [c](d) &amp; `e` ", piece]).filter(|piece| !piece.contains('\n')).collect();
        check(&(source + "\n===\n"), &sizes)?;
    }

    #[test]
    fn explaining_names_spans_of_the_source(source in sources(), finished: bool) {
        for used in Compiler::default().explain(&source, finished)? {
            prop_assert!(used.span.start <= used.span.end && used.span.end <= source.chars().count(), "{:?}", used);
        }
    }
}

#[test]
fn realistic_sources_in_uneven_chunks() {
    for (_, source) in crate::prefixes::sources_in(&crate::project("corpus/realistic")) {
        check(&source, &[3, 211, 17, 1, 97]).unwrap();
    }
}

#[test]
fn a_push_changes_little_however_long_the_source_is() {
    let shapes = [
        ("<box>\n", "<row><text>Line {n}</text></row>\n"),
        ("{#if a}\n", "A paragraph.\n\n"),
        ("| a | b |\n|---|---|\n", "| c | d |\n"),
        ("", "- item\n"),
        ("```\n", "code\n"),
    ];
    for (opening, part) in shapes {
        let mut session = Compiler::default().session();
        session.push(&[opening, &part.repeat(500)].concat()).unwrap();
        for character in part.split_inclusive(|_| true) {
            let changes = session.push(character).unwrap();
            let output = session.output();
            let resent =
                |splice: Option<Splice>, length: usize| splice.map_or(0, |splice| length - splice.start);
            let content = output.widgets.first().map_or(0, |widget| widget.content.len());
            let total = resent(changes.code, output.code.len())
                + resent(changes.fallback, output.fallback.len())
                + resent(changes.constants, output.constants.len())
                + changes.widgets.map_or(0, |_| content - changes.widget_content_kept);
            assert!(total < 400, "{part:?} resends {total}");
        }
    }
}

#[test]
fn a_long_array_is_read_as_it_is_in_one_piece() {
    let plain = "{id:1,label:\"a,]\",cost:[rate*2]}, // [,\n";
    let deep = format!("{}1,", "!".repeat(795));
    let items = [
        "",
        "2,",
        ",,",
        "turn0news1,",
        "function(turn0news1){},",
        "<text>a</text>,",
        "a b,",
        "010,",
        "/,'/,",
        "].concat([",
        "],b=[",
        &deep,
    ];
    let forms = [
        ("const a = [", "]"),
        (" let [a,b]=DIL.useState([", "turn0news1])"),
        ("const a = [", "].b.c.d.e"),
        ("const a = [", "] = b"),
        ("const [a = [", "]] = b"),
        ("const a = [", ")"),
        ("const a = [", "]; f(a) // note"),
    ];
    let compiler = Compiler::default();
    for (item, (opening, closing)) in items.iter().flat_map(|item| forms.map(|form| (item, form))) {
        let source =
            ["Hi\n{@body ", opening, &plain.repeat(150), item, &plain.repeat(150), closing, "}\n{a}"]
                .concat();
        let mut session = compiler.session();
        let pushed = source
            .as_bytes()
            .chunks(1021)
            .try_for_each(|chunk| session.push(str::from_utf8(chunk).unwrap()).map(drop));
        let streamed = pushed.and_then(|()| session.finish()).map(|_| session.into_output());
        assert!(streamed == compiler.compile(&source), "{opening}{item}{closing}");
    }
}

#[test]
fn a_tag_that_an_underline_closes_is_not_settled_at_the_end_of_the_text() {
    check("a <bold>b **c\n===\n", &[1]).unwrap();
}

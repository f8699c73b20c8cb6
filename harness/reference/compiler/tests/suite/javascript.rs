//! Bad JavaScript costs only itself, and good JavaScript is found whole.

use std::io::Write;
use std::process::{Command, Stdio};

use dil_compiler::{Code, Compiler, Output};

use crate::syntax_error;

/// Each holds a brace or quote that a count would get wrong, or needs the second pass and is valid.
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    r#""}""#, "'{'", "`}${a}{`", "`${`${{a:1}.a}`}`", "/}/.test(a)", "/[/}]/.test(a)", "/\\/}/g", "a / b / c", "(a) / 2 /* } */ + 1", "a++ / 2",
    "typeof /}/", "(()=>{if(a)/}'/.test(b)})()", "a<b", "a</b/.lastIndex", "a ? {b:{}} : {c:[{}]}", "(a, // }\n b)", "function*(){yield 1}",
    "async()=>{await a;for await(const b of c);}", "class{#a=1;static{};get b(){return this.#a}}", "function(){return arguments}", "delete a.b",
    "()=>{a:for(;;){break a}}", "a=>{{let b}{let b}}", "(a=>a,b)", "{__proto__:null}", "'\\0'", "1n", "({a}=b)", "a?.[0]?.(1)??2", "ünï.çode", "a.class.new",
];

/// JSX, whose text may hold anything but braces and angle brackets.
const JSX: &[&str] = &[
    "<a>it's</a>",
    "<a>\"</a>",
    "<a>//{b}</a>",
    "<a b='}'>`</a>",
    "c && <>/* {d}</>",
    "<A.B {...c} d=<e/>/>",
    "(()=>{return<a/>})()",
];

#[rustfmt::skip]
const NOT_EXPRESSIONS: &[&str] = &[
    "a b", "a+", "a),null),evil(", "a)),null),__dilSafe(()=>((b", "a;b", "if", "yield", "await a", "let", "static", "enum", "010", "08", "'\\1'", "'\\8'", "delete a", "delete (a)",
    "(a,a)=>1", "function(a,a){}", "eval=1", "arguments++", "({eval}=a)", "[arguments]=a", "eval=>1", "()=>{let a;let a}", "()=>{let a;var a}", "a=>{let a}", "()=>{const a}",
    "()=>{break}", "()=>{continue}", "()=>{a:a:;}", "()=>{with(a){}}", "()=>{if(a)function b(){}}", "()=>{if(a)const b=1}", "()=>{if(a)let[b]=1}", "()=>{if(a)class b{}}",
    "()=>{for(const a;;){}}", "()=>{for(let a,a;;){}}", "()=>{let [a]}", "(a=1)=>{'use strict'}", "super.a", "new.target", "import.meta", "import.source('a')", "this.#a", "#a in b",
    "{a=1}", "{__proto__:1,'__proto__':2}", "{get a(b){}}", "/(/", "/a/gg", "a??b||c", "-a**b", "a?.b=1", "a?.b++", "a?.`b`", "new a?.b()", "1=2", "a()++", "[...a,b]=c", "([a])=1",
    "`\\u`", "async(a=await 1)=>1", "function*(a=yield){}", "@a class{}", "class{accessor a}", "class{constructor(){}constructor(){}}", "()=>{using a=b}", "a as b", "a!",
    "(a:b)=>1", "(a?)=>1", "f<a>()", "a\n=>b", "\\u0069f", "<a></b>", "<a/><b/>", "<A-b.c/>", "<a __proto__={1} __proto__={2}/>", "1a", "a..b", "1.a", "0.a",
];

#[rustfmt::skip]
const NOT_STATEMENTS: &[&str] = &[
    "const a", "const a=1,a=2", "let a;var a", "let let", "const eval=1", "function arguments(){}", "function a(b,b){}", "function a(){};let a", "return", "break", "import a from 'a'",
    "export const a=1", "export {}", "await a", "const a=await b", "class a extends{}", "a:function b(){}", "if(a)function b(){}", "else{}", "const a:number=1", "type a=1", "enum a{}",
    "const __dilSafe=1", "let DIL", "function DilChartContentPropShim(){}", "var __dilConstants",
];

const STATEMENTS: &[&str] = &[
    "const a = 1 // note",
    "(a)",
    "[a].b()",
    "`a`",
    "+a",
    "/a/.test(b)",
    "let a",
    "var a;var a",
    "function a(){}function a(){}",
    "if(a)b();else c()",
    "a();b()",
    "do a();while(b)",
    "const [a=1,...b] = DIL.useState(1,)",
    "'use strict'",
    ";",
    "for(var a in b){}",
    "async function a(){await b}",
    "const a = b <!-- c",
    "class a{}",
    "const a = ()=>{}\n(b)",
];

fn compile(source: &str) -> Output {
    let output = Compiler::default().compile(source).unwrap();
    assert_eq!(syntax_error(&output.code), None, "{source:?} gives {}", output.code);
    assert_eq!(output.constants.last().unwrap(), "After", "{source:?}");
    output
}

fn in_each_place(expression: &str) -> [String; 5] {
    [
        format!("<text>{{{expression}}}</text>"),
        format!("<slider key={{{expression}}}/>"),
        format!("{{#if {expression}}}a{{/if}}"),
        format!("{{#each {expression} as item}}a{{/each}}"),
        format!("{{@body const name = ({expression})}}"),
    ]
    .map(|place| place + "\n\n<text>After</text>")
}

fn among_statements(statement: &str) -> String {
    format!("{{@body let first = 1}}\n{{@body {statement}}}\n{{@body let last = 2}}\n<text>After</text>")
}

#[test]
fn valid_expressions_are_copied_whole() {
    for expression in EXPRESSIONS {
        for source in in_each_place(expression) {
            let output = compile(&source);
            assert_eq!(output.diagnostics, [], "{source:?}");
            assert!(output.code.contains(expression) || expression.starts_with(['"', '\'']), "{source:?}");
        }
    }
    for source in JSX.iter().flat_map(|jsx| in_each_place(jsx)) {
        assert_eq!(compile(&source).diagnostics, [], "{source:?}");
    }
}

#[test]
fn an_invalid_expression_costs_only_itself() {
    for source in NOT_EXPRESSIONS.iter().flat_map(|expression| in_each_place(expression)) {
        // In a loop's header this one is a list and an item.
        if !source.contains("#each a as b") {
            assert_eq!(compile(&source).diagnostics.len(), 1, "{source:?}");
        }
    }
}

#[test]
fn an_invalid_statement_costs_only_itself() {
    for statement in NOT_STATEMENTS {
        let output = compile(&among_statements(statement));
        assert!(
            matches!(&output.diagnostics[..], [only] if matches!(only.code, Code::InvalidStatement | Code::DuplicateDeclaration)),
            "{statement}"
        );
        assert!(output.code.ends_with("\"body:2\"}));"), "{statement}");
    }
}

#[test]
fn a_statement_never_joins_its_neighbours() {
    for statement in STATEMENTS {
        let output = compile(&among_statements(statement));
        assert_eq!(output.diagnostics, [], "{statement}");
        let (_, after_first) = output.code.split_once("(1),undefined)\n").unwrap();
        assert!(
            after_first.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == ';'),
            "{statement}"
        );
        assert!(after_first.contains("let last"), "{statement}");
    }
}

/// oxc is both the compiler's judge and the other tests', so V8 has the last word.
#[test]
#[ignore = "needs Node"]
fn v8_takes_every_program() {
    let expressions = [EXPRESSIONS, JSX, NOT_EXPRESSIONS].concat().into_iter().flat_map(in_each_place);
    let statements = [STATEMENTS, NOT_STATEMENTS].concat().into_iter().map(among_statements);
    let programs: Vec<_> = expressions.chain(statements).map(|source| compile(&source).code).collect();
    let deepest = crate::limits::DEEPEST
        .map(|(level, most)| Compiler::default().compile(&level.repeat(most)).unwrap().code);
    let programs = [&programs[..], &deepest].concat();
    let script = "for (const code of JSON.parse(require('fs').readFileSync(0, 'utf8')))
        try { new Function('DIL', '__dil', 'GenUI', '\"use strict\";' + code) } catch (error) { console.log(error.message, code) }";
    let mut node = Command::new("node")
        .args(["-e", script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    node.stdin.take().unwrap().write_all(&serde_json::to_vec(&programs).unwrap()).unwrap();
    let result = node.wait_with_output().unwrap();
    assert!(result.status.success());
    assert_eq!(String::from_utf8_lossy(&result.stdout), "");
}

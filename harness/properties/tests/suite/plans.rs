//! A program in the compiler's spelling does the same with a plan as without, whatever JavaScript it holds.

use std::fs;
use std::path::Path;

use dil::protocol::{Action, Event, Program};
use dil_compiler::Compiler;
use dil_properties::runtime::runs_as_if_whole;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const HEAD: &str = "{@body const [n,setN] = DIL.useState(2)}
{@body const o = {a:1,é:'è',list:[3,1,2],who(){return this===o}}}
{@body const f = (...all) => all}\n";

#[rustfmt::skip]
const OPERANDS: &[&str] = &[
    "n", "o", "o.a", "o.list", "o.who", "f", "missing", "Math", "Link", "null", "undefined", "true", "this", "0", "-0", "1.5", "-1", "1e3", "01", "1n",
    "\"a\"", "\"é\"", "\"who\"", "'b'", "\"\\n\"", "`${n},`", "/[,)]/", "[]", "{}", "()=>n", "n=>n", "function(){}", "class{}", "o.list.sort()", "o.list.pop()",
    "DIL.useId()", "__dilConstants[\"0\"]", "__dil.jsx(\"text\",null,__dilConstants[\"0\"])", "arguments.length", "async", "",
];
#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "+", "-", "*", "/", "%", "**", "<", "<=", ">", ">>", "==", "===", "!==", "&&", "||", "??", "&", " + ", "\n-\n", " in ", ",", "=", "+=", "++", "--", ";", "\n", "/**/", "=>",
];
/// `#` stands for an operand.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "(#)", "!#", "-#", "typeof #", "typeof(#)", "#.a", "#.name", "#?.a", "#[#]", "#()", "#(#)", "(#)(#,)", "#?#:#", "[#,#]", "[,#]", "[...#]", "[#,...#,#]", "f(...#)", "[null,#]", "new #",
    "{a:#}", "{a:#}.a", "{\"é\":#,1:#,a:#,a:#}", "{__proto__:#}", "{n,...#}", "__dilSafe(()=>(#),null)", "__dilSafe(()=>(#),#)", "(#).map((n,i)=>__dilSafe(()=>([n,i,#]),null))",
    "__dil.jsx(\"box\",{\"gap\":#,\"key\":#},#)", "__dil.jsx(\"box\",null,#).children", "__dil.jsx(\"box\",{\"a\":1,\"a\":#,\"children\":#})", "__dil.jsx(__dil.Fragment,{\"key\":#},#, #)",
    "__dil.jsx(Link,{\"url\":#},#)", "__dil.jsx(#,null)",
];

fn expressions() -> impl Strategy<Value = String> {
    select(OPERANDS).prop_map(str::to_owned).prop_recursive(3, 12, 4, |inner| {
        let filled = (select(FORMS), prop::collection::vec(inner.clone(), 4)).prop_map(|(form, operands)| {
            operands.iter().fold(form.to_owned(), |text, operand| text.replacen('#', operand, 1))
        });
        let joined = (inner.clone(), select(OPERATORS), inner)
            .prop_map(|(left, operator, right)| left + operator + &right);
        prop_oneof![3 => filled, 1 => joined]
    })
}

fn click(node_type: &str) -> Action {
    Action::Event(Event { node_type: node_type.into(), prop: "onClick".into(), ..Event::default() })
}

/// The text goes into the program as it is, so many of these programs have a syntax error.
#[test]
fn any_expression_in_any_place() {
    crate::use_worker();
    let places = [
        "A {HOLE}",
        "<box data={f(HOLE)}/>",
        "{@body const v = HOLE}<box data={[v,v?.name]}/>",
        "{#if false}{HOLE}{/if}",
        "<pressable onClick={()=>setN(HOLE)}>{String(n)}</pressable>",
        "{@body function go(){setN(HOLE)}}<pressable onClick={go}>{String(n)}</pressable>",
    ];
    let programs = places.map(|place| {
        let output = Compiler::default()
            .compile(&[HEAD, "<button onClick={()=>setN(n+1)}>Go</button>", place].concat())
            .unwrap();
        Program::from(dil::protocol::Compiled::from(&output))
    });
    let config =
        Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let inputs = (select(programs.to_vec()), prop::collection::vec(expressions(), 3));
    let outcome = TestRunner::new(config).run(&inputs, |(program, expressions)| {
        let with = |text: &String| {
            Action::Program(Program { code: program.code.replace("HOLE", text), ..program.clone() })
        };
        runs_as_if_whole(
            &expressions
                .iter()
                .flat_map(|text| [with(text), click("button"), click("pressable")])
                .collect::<Vec<_>>(),
        );
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn names_that_are_read_early_shadowed_or_assigned() {
    crate::use_worker();
    for source in [
        "{@body const a = b}{@body const b = 1}{a}{b}",
        "{@body const a = () => b}{@body const c = 2}{@body const b = c}{a()}",
        "{@body const a = g()}{@body function g(){return 1}}{a}",
        "{@body const fact = k => k ? k * fact(k-1) : 1}{fact(5)}",
        "{@body const a = 1, b = a + 1}{@body const {x, y} = {x:a, y:b}}{@body const [p, q] = 'pq'}{x}{y}{p}{q}",
        "{@body let total = 0}{@body for (const k of [1,2]) total += k}{total}",
        "{@body let count = 0}{#each [1,2] as k}{count++}{/each}",
        "{@body const a = 1}{a = 2}{[a] = [3]}{a}",
        "{@body var a = 1}{@body var a = 2}{a}",
        "{@body function g(){return 1}}{g = () => 2}{g()}",
        "{#each [1,2] as k}{k += 1}{k}{/each}",
        "{#each [[1,2],[3]] as n, i}{#each n as n}{n}{i}{/each}{n.length}{/each}{n}",
        "{#each o.list as k}{k}{o.list.pop()}{/each}",
        "{#each o.list as k (k)}<text onClick={()=>k}>{k}</text>{:else}None{/each}",
        "{#each 'text' as k}{k}{/each}{#each new Set([1]) as k}{k}{/each}{#each {map: g => [g(1), g(2)]} as k}<text>{k}</text>{/each}",
        "{@body function g(){setN(n+5)}}{@body function h(){g()}}<pressable key={h} onClick={h}>{n}{g.name}{String(h)}{g===g}</pressable>",
        "{@body function Own(){DIL.useState(1)}}{Own}<Own/>{#each [4,5] as k}<pressable onClick={()=>setN(n+k)}>{n}</pressable>{/each}",
        "{aNameThatIsMissingAndLongerThanTheSixtyThreeBytesThatTheEngineShowsOfOne}",
        "<select options={[{label:'A',value:'a'}]}/>{@body const all = DIL.useConstants()}{Object.keys(all).length}{all[1][0].label}",
        "<text>Old</text>{@body const all = DIL.useConstants()}{@body Object.keys(all).forEach(k => { all[k] = 'New' + n })}",
        "{@body function Late(p){return [...[p.children].flat()[0]]}}{#each ['a','b'] as k}<Late>{#each [1].values() as x}{k}{x}{/each}</Late>{/each}",
        "{#each [1,2] as a, i}{#each [3] as b}{#each [4] as c, j}<pressable onClick={()=>setN(a+b+c+i+j)}>{a}{b}{c}{i}{j}</pressable>{/each}{/each}{/each}{n}",
        "{Math.round(10./n/2)}{typeof __dilGuard}",
        "{@body let a = 1}{(()=>{let x\n[a]=[2]})()}{a}",
        "{@body const Math = {max: () => 7}}{Math.max(1)}",
        "{@body function Own({children}){const [k] = DIL.useState(5); return [k, children]}}<Own><text>Hi</text></Own>",
        "{@body DIL.useEffect(() => setN(n => n + 1), [])}{n}",
        "<Chart content={{chartType:'bar',xKey:'x',series:[{dataKey:'y'}],data:[{x:'a',y:n}]}}/>",
        "<popover trigger={<text>Open</text>}>In</popover><box {...o}>{n}</box>",
    ] {
        let source = [HEAD, "<button onClick={()=>setN(n+1)}>Go</button>", source].concat();
        let prefixes =
            (HEAD.len()..source.len()).step_by(7).map(|end| Action::PartialSource(source[..end].to_owned()));
        runs_as_if_whole(
            &prefixes
                .chain([Action::Source(source.clone()), click("button"), click("pressable"), click("button")])
                .collect::<Vec<_>>(),
        );
    }
}

#[test]
fn an_expression_that_is_far_deeper_than_its_brackets() {
    crate::use_worker();
    let tail = ["*1", "+1", "<1", "==1", "&&1", "||1"].map(|link| link.repeat(14)).concat();
    let deep = format!("{}n{}", "(0||1&&1==1<1+".repeat(250), format!("{tail})").repeat(250));
    let output = Compiler::default().compile(&[HEAD, "A {HOLE}"].concat()).unwrap();
    let program = Program::from(dil::protocol::Compiled::from(&output));
    runs_as_if_whole(&[Action::Program(Program { code: program.code.replace("HOLE", &deep), ..program })]);
}

#[test]
fn realistic_sources_as_they_stream() {
    crate::use_worker();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus/realistic");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths
        .filter(|path| path.to_string_lossy().ends_with(".dil.md"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    assert!(!sources.is_empty());
    for source in sources {
        let prefix = |end| Action::PartialSource(source[..source.floor_char_boundary(end)].to_owned());
        runs_as_if_whole(&(0..source.len() + 400).step_by(400).map(prefix).collect::<Vec<_>>());
    }
}

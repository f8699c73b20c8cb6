//! What `dil render` prints of the content behind controls.

use crate::render_documents::render;

#[test]
fn markdown_prints_every_tab_once_and_leaves_other_controls_alone() {
    let source = r#"{@body const [tab,setTab] = DIL.useState("b")}
{@body const [inner,setInner] = DIL.useState(1)}
{@body const [on,setOn] = DIL.useState(false)}
{@body const [days,setDays] = DIL.useState(7)}
<box>
<text>Head</text>
<segmented-control value={tab} onChange={setTab} options={[{value:"a",label:"A"},{value:"b",label:"B"}]}/>
{#if tab === "a"}
<row><button onClick={() => setInner(1)}>One</button><button onClick={() => setInner(2)}>Two</button></row>
<text>{inner === 1 ? "First" : "Second"}</text>
{:else}
<segmented-control value={days} onChange={setDays} options={[{value:7,label:"Week"},{value:30,label:"Month"}]}/>
<text>{days} days</text>
{/if}
<row><button onClick={() => setOn(!on)}>{on ? "Stop" : "Start"}</button><button onClick={() => setOn(false)}>Reset</button></row>
</box>"#;
    assert_eq!(
        render(source, "markdown", &[]).out,
        "Head\n\n## A\n\n### One\n\nFirst\n\n### Two\n\nSecond\n\n## B\n\n[**Week** / Month]\n\n7 days\n\n---\n\n[Start] [Reset]\n"
    );
    assert!(!render(source, "markdown", &["--no-expand"]).out.contains("First"));
    assert!(!render(source, "html", &[]).out.contains("First"));
    render(source, "html", &["--expand"]).says(">First<");
}

const MENU: &str = r#"{@body const [os,setOs] = DIL.useState("Mac")}
<select value={os} onChange={setOs} options={["Mac","Linux"]}/>

"#;

#[test]
fn the_options_of_a_menu_are_tabs_within_their_section() {
    let source = format!(
        "## Setup\n\n{MENU}{{#if os === \"Mac\"}}\n# Brew\n\nPour.\n{{:else}}\nFetch.\n{{/if}}\n\n## Use\n\nRun."
    );
    assert_eq!(
        render(source, "markdown", &[]).out,
        "## Setup\n\n### Mac\n\n#### Brew\n\nPour.\n\n### Linux\n\nFetch.\n\n## Use\n\nRun.\n"
    );
}

#[test]
fn a_control_whose_label_is_only_repeated_has_no_tabs() {
    let printed =
        render(format!("{MENU}<text>{{`On ${{os}}: ${{os.length}} steps`}}</text>"), "markdown", &[]);
    assert_eq!((&*printed.out, &*printed.err), ("[Mac ▾]\n\nOn Mac: 3 steps\n", ""));
}

#[test]
fn long_prose_between_two_parts_of_a_tab_stands_once() {
    let prose = "Wait for it to end. ".repeat(30);
    let prose = prose.trim_end();
    let source = format!(
        "{MENU}{{os === \"Mac\" ? \"Pour\" : \"Fetch\"}}\n\n{prose}\n\n{{os === \"Mac\" ? \"Open\" : \"Start\"}}"
    );
    assert_eq!(
        render(source, "markdown", &[]).out,
        format!(
            "## Mac\n\nPour\n\n## Linux\n\nFetch\n\n---\n\n{prose}\n\n## Mac\n\nOpen\n\n## Linux\n\nStart\n"
        )
    );
}

#[test]
fn what_a_button_reveals_is_quoted_in_its_place() {
    let source = r#"{@body const [open,setOpen] = DIL.useState({})}
{#each [["Tea?","Leaves."],["Coffee?","Beans."]] as [question,answer]}
<box>
<text>{question}</text>
<button onClick={() => setOpen({...open,[question]:!open[question]})}>{open[question] ? "Hide" : "Show"}</button>
{#if open[question]}<text>{answer}</text>{/if}
</box>
{/each}"#;
    let printed = render(source, "markdown", &[]);
    assert_eq!(printed.out, "Tea?\n\n[Show]\n\n> Leaves.\n\nCoffee?\n\n[Show]\n\n> Beans.\n");
    assert_eq!(printed.err, "");
    assert!(!render(source, "markdown", &["--no-expand"]).out.contains("Leaves"));
}

#[test]
fn what_a_checkbox_reveals_is_quoted_too() {
    let source = r#"{@body const [on,setOn] = DIL.useState(false)}
<checkbox checked={on} onChange={setOn}>Details</checkbox>
{#if on}<text>Picked in May.</text>{/if}"#;
    assert_eq!(render(source, "markdown", &[]).out, "- [ ] Details\n\n> Picked in May.\n");
}

#[test]
fn a_button_that_adds_more_each_time_reveals_nothing() {
    let source = r#"{@body const [cups,setCups] = DIL.useState([])}
<button onClick={() => setCups([...cups,"Cup"])}>Add</button>
{#each cups as cup}<text>{cup}</text>{/each}"#;
    assert_eq!(render(source, "markdown", &[]).out, "[Add]\n");
}

#[test]
fn text_behind_any_other_control_gets_a_note() {
    let source = r#"{@body const [page,setPage] = DIL.useState(0)}
<text>{["Boil the water.","Steep the leaves for three minutes, and strain."][page]}</text>
<button onClick={() => setPage(page+1)}>Next</button>"#;
    assert_eq!(render(source, "markdown", &[]).says("such as \"Next\"").out, "Boil the water.\n\n[Next]\n");
}

#[test]
fn a_button_that_never_returns_does_not_cost_the_text() {
    let source = "Tea\n\n<button onClick={() => { for (;;) {} }}>Hang</button>\n<button onClick={() => 1}>Rest</button>";
    render(source, "markdown", &["--deadline", "300"]).says("Tea\n\n[Hang]");
}

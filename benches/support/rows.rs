//! The nine list operations of js-framework-benchmark.

use dil::protocol::Event;

pub const SOURCE: &str = r#"{@body const lastId = DIL.useRef(0)}
{@body const build = (count) => Array.from({length:count},()=>({id:++lastId.current,label:"Row "+lastId.current}))}
{@body const [rows,setRows] = DIL.useState([])}
{@body const [picked,setPicked] = DIL.useState(0)}
<row>
<button onClick={()=>setRows([])}>Clear</button>
<button onClick={()=>setRows(build(1000))}>Create</button>
<button onClick={()=>setRows(build(10000))}>Create many</button>
<button onClick={()=>setRows([...rows,...build(1000)])}>Append</button>
<button onClick={()=>setRows(rows.map((row,at)=>at%10?row:{...row,label:row.label+"!"}))}>Update</button>
<button onClick={()=>setPicked(rows[1].id)}>Select</button>
<button onClick={()=>setRows(rows.with(1,rows[998]).with(998,rows[1]))}>Swap</button>
<button onClick={()=>setRows(rows.toSpliced(1,1))}>Remove</button>
</row>
<box>
{#each rows as row}
<row key={row.id} border={row.id===picked}><text>{row.id}</text><text>{row.label}</text></row>
{/each}
</box>
"#;

/// In the order of the source.
#[derive(Clone, Copy)]
pub enum Button {
    Clear,
    Create,
    CreateMany,
    Append,
    Update,
    Select,
    Swap,
    Remove,
}

/// A name, the button that sets the scene, and the one that is measured.
pub const OPERATIONS: [(&str, [Button; 2]); 9] = [
    ("create", [Button::Clear, Button::Create]),
    ("replace", [Button::Create, Button::Create]),
    ("update", [Button::Create, Button::Update]),
    ("select", [Button::Create, Button::Select]),
    ("swap", [Button::Create, Button::Swap]),
    ("remove", [Button::Create, Button::Remove]),
    ("create-many", [Button::Clear, Button::CreateMany]),
    ("append", [Button::Create, Button::Append]),
    ("clear", [Button::Create, Button::Clear]),
];

impl Button {
    pub fn click(self) -> Event {
        Event {
            node_type: "button".to_owned(),
            nth: self as usize,
            prop: "onClick".to_owned(),
            ..Event::default()
        }
    }
}

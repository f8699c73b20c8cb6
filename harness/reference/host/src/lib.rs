//! Draws a component tree as HTML or as Markdown.
//!
//! ```
//! use dil_host::{Data, Host};
//! use dil_reconciler::{Element, Tree};
//!
//! let tree = Tree::from_nodes(vec![Element::new("text").child(Element::new("bold").child("1 < 2")).into()])?;
//! let host = Host::default();
//! let html = dil_host::to_html(&host.draw(&tree, &Data::default()));
//! assert!(html.contains(r#"<strong data-d-component="bold">1 &lt; 2</strong>"#));
//! assert_eq!(host.markdown(&tree, &Data::default()), "**1 \\< 2**\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Props are not trusted. Text stays text, and each URL, CSS value and SVG attribute is checked.
//!
//! # A live page
//!
//! With [`Options::live`], give each result of [`Host::draw`] to one [`Reconciler`](dil_reconciler::Reconciler),
//! and apply its operations inside an element of class `dil`, in a page that has [`STYLESHEET`] and the policy of
//! [`Host::content_security_policy`]. `data-theme="light"` or `"dark"` on that element fixes the theme.
//!
//! **Elements.** A type is a tag name. `svg:` or `math:` before it names the namespace. Every prop is an attribute
//! with a string value, and a boolean attribute is the empty string. The outermost element of a component has
//! `data-d-component` and is keyed by the component's node, so it lasts for as long as that does.
//!
//! **Values.** `value` (on `input`, `textarea` and `select`) and `checked` are also to be set as properties, after
//! the element's children are in place, but not while the user's own edit is in flight. A control with
//! `data-d-controlled` returns to those attributes once its event has been answered.
//!
//! **Events.** `data-d-on-EVENT` holds a JSON array: the handler's id, then its arguments.
//!
//! | Attribute | When |
//! |---|---|
//! | `data-d-on-click` | A click on it or in it, for the innermost such element; Enter or Space on `role="button"` |
//! | `data-d-on-submit` | A form's `submit`. The default action is to be prevented on every form |
//! | `data-d-on-change` | A control's `input` event |
//! | `data-d-on-commit` | Enter in a text field that is not blank. The field is then emptied |
//! | `data-d-on-enter`, `data-d-on-leave` | The pointer enters or leaves it |
//! | `data-d-on-visible` | It first comes into view, and again after `data-d-visible-key` changes |
//! | `data-d-on-scroll` | 120 ms after it stops scrolling. `data-d-active` is the child that the program wants shown |
//!
//! For `change`, `commit` and `scroll`, `data-d-arg` may name one more argument, which comes from the page:
//!
//! | `data-d-arg` | Argument |
//! |---|---|
//! | `string`, `number`, `checked` | The control's `value`, `valueAsNumber` or `checked` |
//! | `json` | Its `value`, parsed as JSON |
//! | `append` | None, but its trimmed `value` is pushed on the last argument, which is an array |
//! | `index` | The index of the first child in view |
//!
//! **Frames.** An AppBlock or `html-view` is an `iframe` with `data-d-frame`, and an opaque origin: know it by
//! `event.source`, and trust nothing that it posts. Its `srcdoc` changes only with its HTML.
//!
//! | Message | Direction | Meaning |
//! |---|---|---|
//! | `{dil:"ready"}` | from the frame | It listens. Send the bindings, and any queued messenger traffic |
//! | `{dil:"height", height}` | from the frame | Its content's height in pixels. Set it if `data-d-frame` is `fit` |
//! | `{revision, payload}` | to the frame | `payload` is the JSON in `data-d-bind`, and `revision` rises. Send it also when that changes, and after each call |
//! | `{protocol:"app-block-messenger", type:"binding:call", name, args}` | from the frame | Call the handler that the JSON object in `data-d-callbacks` has for `name`, if [`accepts_call`] |
//! | `{dil:"event", type, data}` | both | A messenger's event, on the channel in `data-d-messenger` |
//! | `{dil:"command", id, type, data}` | both | A messenger's command |
//! | `{dil:"result", id, data}` or `{dil:"result", id, error}` | both | The answer to one; `error` is a string |

mod bind;
mod chart;
mod commonmark;
mod css;
mod data;
mod host;
mod html;
pub mod limits;
mod link;
mod lower;
mod markdown;
mod props;
mod tabs;
mod tex;
mod tokens;

pub use bind::accepts_call;
pub use commonmark::{from_answer, from_markdown};
pub use data::Data;
pub use host::{Host, Options, Renderer, Theme, Widget};
pub use html::{STYLESHEET, has_icon, to_html};
pub use markdown::without_markers;
pub use tabs::{is_tabs, tabs};

/// Runs one level of a recursion over a tree, on a new piece of stack if little is left.
fn descend<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 2 << 20, level)
}

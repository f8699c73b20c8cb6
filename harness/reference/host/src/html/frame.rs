//! A model's own HTML, in a frame with an opaque origin. The crate's documentation lists the frames' messages.

use dil_reconciler::{Element, NodeRef, Value};
use html_escape::encode_double_quoted_attribute;
use serde_json::json;

use super::build::{Build, classes, tag};
use super::icon::icon;
use super::{Painter, policy};
use crate::bind::Bindings;
use crate::css::Style;
use crate::data::Slot;
use crate::props::{Component, Props};

const STYLE: &str = include_str!("../../assets/frame.css");
const BRIDGE: &str = include_str!("../../assets/frame.js");

impl Painter<'_> {
    pub(super) fn app_block(&self, node: NodeRef, slot: &Slot) -> Element {
        let title = slot.prop("title");
        let head = title
            .map(|title| tag("div", "d-widget-name").children(slot.prop("icon").and_then(icon)).child(title));
        let app = tag("div", &classes("d-box d-app", &[(slot.prop("variant") != Some("inline"), "d-card")]))
            .children(head);
        if slot.is_streaming {
            return app.child(tag("div", "d-loading-block").prop("aria-busy", "true"));
        }
        let bindings = Bindings::new(node.value("bind"));
        let payload = bindings.payload(&self.id(node)).to_string();
        let frame = match self.host.options.live {
            true => self
                .sandbox(&slot.content, None)
                .prop("data-d-bind", payload)
                .prop("data-d-callbacks", json!(bindings.callbacks).to_string()),
            false => self.sandbox(&slot.content, Some(&payload)),
        };
        app.child(frame.prop("data-d-frame", "fit").prop("title", title.unwrap_or("App")))
    }

    pub(super) fn html_view(&self, node: NodeRef) -> Element {
        let html = node.framed_html();
        let channel = match node.prop("messenger") {
            Some(Value::Messenger(channel)) if self.host.options.live => Some(channel.clone()),
            _ => None,
        };
        let frame = match node.name() {
            "html-view" => self.sandbox(html, None),
            _ => self.sandbox(html, None).prop("sandbox", ""),
        };
        let is_fixed = ["height", "size", "aspectRatio"].iter().any(|prop| node.value(prop).is_some());
        frame
            .style(Style::default().when(node.value("aspectRatio").is_some(), "height", "auto").boxed(node))
            .prop("data-d-frame", if is_fixed { "fixed" } else { "fit" })
            .prop("title", node.string("title").unwrap_or("Embedded page"))
            .maybe("data-d-messenger", channel)
    }

    fn sandbox(&self, html: &str, payload: Option<&str>) -> Element {
        let head = format!(
            "<!doctype html><meta charset=utf-8><meta http-equiv=Content-Security-Policy content=\"{}\">\
             <meta name=color-scheme content='light dark'>",
            policy(&self.host.options, true)
        );
        let payload = encode_double_quoted_attribute(payload.unwrap_or("null"));
        let mut document =
            format!("{head}<style>{STYLE}</style><script data-payload=\"{payload}\">{BRIDGE}</script>{html}");
        // Only the policy of a frame's parent can stop it from going to another site. A fragment's page is not
        // ours, so the frame gets a parent that is, and that passes its height on.
        if !self.host.options.live {
            document = format!(
                "{head}<script>onmessage=event=>parent.postMessage(event.data,'*')</script>\
                 <iframe sandbox=allow-scripts title=Content style='position:fixed;inset:0;width:100%;height:100%;border:0' \
                 srcdoc=\"{}\"></iframe>",
                encode_double_quoted_attribute(&document)
            );
        }
        tag("iframe", "d-frame")
            .prop("sandbox", "allow-scripts")
            .prop("referrerpolicy", "no-referrer")
            .prop("srcdoc", document)
    }
}

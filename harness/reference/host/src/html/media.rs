//! Images, video and signs of activity. What may not be fetched is a labelled place of the same size.

use dil_reconciler::{Element, NodeRef};

use super::Painter;
use super::build::{Build, classes, tag};
use super::icon::icon;
use crate::css::Style;
use crate::data::Picture;
use crate::link;
use crate::props::{Component, Props};
use crate::tokens::{self, Role, aspect_ratio, colour, dimension};

impl<'a> Painter<'a> {
    pub(super) fn image(&mut self, node: NodeRef<'a>) -> Element {
        let picture = Picture::of_image(node);
        let fallback = node.element_prop("fallback").filter(|_| picture.src.is_none());
        let image = match fallback {
            Some(fallback) => tag("span", "d-box").children(self.children(fallback)),
            None => self.picture(&picture, node, "image", Style::default().sized(node)),
        };
        match self.children(node) {
            overlay if overlay.is_empty() => image,
            overlay => tag("span", "d-stack").child(image).child(tag("span", "d-overlay").children(overlay)),
        }
    }

    pub(super) fn async_image(&self, node: NodeRef) -> Element {
        let pictures = self.data.pictures(node);
        self.picture(&pictures[0], node, "image", Style::default().sized(node))
    }

    pub(super) fn async_image_group(&self, node: NodeRef) -> Element {
        let ratio = node.value("aspectRatio").and_then(aspect_ratio).unwrap_or("5/4".into());
        let draw = |picture| {
            self.picture(picture, node, "image", Style::default().set("aspect-ratio", &ratio)).unkeyed()
        };
        let is_carousel = node.string("layout").is_none_or(|layout| layout == "carousel");
        let group = if is_carousel {
            tag("div", "d-carousel d-gallery").prop("tabindex", "0")
        } else {
            tag("div", "d-grid d-bento")
        };
        group.children(self.data.pictures(node).iter().map(draw))
    }

    pub(super) fn lottie(&self, node: NodeRef) -> Element {
        let picture =
            Picture { label: node.string("alt").unwrap_or("Animation").to_owned(), src: None, page: None };
        self.picture(&picture, node, "clapperboard", Style::default().sized(node))
    }

    pub(super) fn youtube(&self, node: NodeRef) -> Element {
        let picture = Picture::of_video(node);
        let style = Style::default().set("aspect-ratio", "16/9").sized(node);
        match node.string("videoId").and_then(link::video_id).filter(|_| self.host.options.remote) {
            Some(id) => tag("iframe", "d-video")
                .style(style)
                .prop("src", format!("https://www.youtube-nocookie.com/embed/{id}"))
                .prop("title", picture.label)
                .prop("sandbox", "allow-scripts allow-same-origin allow-presentation")
                .prop("referrerpolicy", "strict-origin")
                .prop("loading", "lazy"),
            None => self.picture(&picture, node, "circle-play", style),
        }
    }

    /// A site's icon would have to be fetched through a third party, so its initial stands for it.
    pub(super) fn favicon(&self, node: NodeRef) -> Element {
        let site = node.string("url").and_then(link::web).map(|url| link::site(&url)).unwrap_or_default();
        tag("span", "d-favicon")
            .style(Style::default().maybe("font-size", node.value("size").and_then(dimension)))
            .child(Element::new("span").child(site.chars().take(1).collect::<String>()))
            .prop("title", site)
    }

    pub(super) fn loading_block(&mut self, node: NodeRef<'a>) -> Element {
        let content = self.labelled(node, self.inside);
        self.frame("div", node).prop("aria-busy", "true").children(content)
    }

    fn picture(&self, picture: &Picture, node: NodeRef, symbol: &str, style: Style) -> Element {
        if let Some(src) = picture.src.as_deref().and_then(|src| link::image(src, self.host.options.remote)) {
            let style = style
                .maybe("object-fit", node.one_of("fit", &["contain", "fill", "scale-down", "none"]))
                .maybe("object-position", node.value("position").and_then(tokens::raw));
            return tag("img", &classes("d-image", &[(node.is("frame"), "d-framed")]))
                .style(style)
                .prop("src", src)
                .prop("alt", &*picture.label)
                .prop("loading", "lazy")
                .prop("referrerpolicy", "no-referrer");
        }
        let url = [&picture.src, &picture.page].into_iter().flatten().find_map(|url| link::web(url));
        let is_sized = ["aspectRatio", "height", "size"].iter().any(|prop| node.value(prop).is_some());
        let is_inline = self.inside.text && !is_sized && node.name() == "image";
        let label = if picture.label.is_empty() { "Image" } else { &picture.label };
        let content = tag("span", "d-place-content")
            .children(icon(symbol))
            .child(tag("span", "d-place-label").child(label));
        self.anchor(if is_inline { "d-place-inline" } else { "d-place" }, url.as_deref())
            .style(style)
            .prop("title", label)
            .child(content)
    }
}

pub(super) fn indicator(node: NodeRef) -> Element {
    let style = Style::default().coloured(node);
    match node.name() {
        "pulse-indicator" => tag("span", "d-pulse").prop("aria-hidden", "true").style(
            style
                .maybe("font-size", node.value("size").and_then(dimension))
                .maybe("--d-pulse", node.value("pulseColor").and_then(|value| colour(value, Role::Text))),
        ),
        // A new key makes a new element, whose animation starts again.
        "celebration" => tag("span", "d-celebration")
            .prop("aria-hidden", "true")
            .child(Element::new("span").key(dil_reconciler::Key::of(node.label("trigger"))).child("🎉")),
        _ => {
            let size = node.string("size").and_then(|token| tokens::size("icon", token));
            tag("span", "d-loading")
                .prop("role", "status")
                .prop("aria-label", node.string("label").unwrap_or("Loading"))
                .style(style.maybe("font-size", size.map(|pixels| format!("{pixels}px"))))
                .child(tag("span", "d-spinner"))
                .children(node.string("label"))
        }
    }
}

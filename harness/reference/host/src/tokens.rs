//! From design tokens and the other forms of a prop to CSS values. The variables are in `assets/dil.css`.

use dil_reconciler::Value;

use crate::css::checked;
use crate::props::{Props, number};

/// The colours that carry a meaning. Each has a text, a solid and a soft shade.
pub(crate) const TONES: [&str; 6] = ["info", "warning", "caution", "success", "danger", "discovery"];
const HUES: [&str; 7] = ["green", "red", "pink", "orange", "yellow", "purple", "blue"];

/// What a colour is for, which decides what a token such as `success` means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Text,
    Background,
    Border,
}

/// A token, a CSS colour, or `{light, dark}` of those.
pub(crate) fn colour(value: &Value, role: Role) -> Option<String> {
    let side = |name| named_colour(value.string(name)?, role);
    match (value.as_str(), side("light"), side("dark")) {
        (Some(text), ..) => named_colour(text, role),
        (None, Some(light), Some(dark)) => Some(format!("light-dark({light},{dark})")),
        (None, light, dark) => light.or(dark),
    }
}

pub(crate) fn named_colour(name: &str, role: Role) -> Option<String> {
    let variable = match (role, name) {
        (Role::Border, "default") | (_, "border") => "border",
        (Role::Border, "subtle") | (_, "border-subtle") => "border-subtle",
        (Role::Border, "strong") | (_, "border-strong") => "border-strong",
        (_, "default" | "prose" | "primary" | "emphasis") => "text",
        (_, "secondary") => "text-secondary",
        (_, "tertiary") => "text-tertiary",
        (_, "surface" | "surface-secondary" | "surface-tertiary" | "surface-soft" | "surface-inverted")
        | (_, "surface-elevated" | "surface-elevated-secondary" | "gray") => name,
        (Role::Text, _) if TONES.contains(&name) || HUES.contains(&name) => name,
        (Role::Background, _) if TONES.contains(&name) => return Some(tint(&format!("{name}-solid"), 14)),
        (Role::Border, _) if TONES.contains(&name) => return Some(tint(&format!("{name}-solid"), 55)),
        _ if HUES.contains(&name) => name,
        _ => return shade(name).or_else(|| checked(name).map(str::to_owned)),
    };
    Some(format!("var(--d-{variable})"))
}

/// A step of the palette, mixed from its hue. Grey and alpha steps follow the theme.
fn shade(name: &str) -> Option<String> {
    let (family, step) = name.split_once('-')?;
    let mix =
        |base: &str, other: &str, share: u32| format!("color-mix(in oklab,var(--d-{base}),{other} {share}%)");
    let level = step.trim_start_matches('a').parse::<u32>().ok().filter(|level| *level <= 1000);
    Some(match (family, step) {
        (_, "solid") if TONES.contains(&family) => format!("var(--d-{name})"),
        ("alpha", "base") => "var(--d-text)".to_owned(),
        ("alpha", _) => tint("text", level?.min(100)),
        ("gray", _) => mix("surface", "var(--d-text)", level? / 10),
        _ if !HUES.contains(&family) => return None,
        (_, "soft") => tint(family, 16),
        (_, "subtle") => tint(family, 8),
        _ if step.starts_with('a') => tint(family, (level? / 4).clamp(8, 100)),
        _ => match level? {
            level @ ..400 => mix(family, "#fff", (400 - level) / 4),
            level => mix(family, "#000", (level - 400) / 8),
        },
    })
}

fn tint(variable: &str, share: u32) -> String {
    format!("color-mix(in srgb,var(--d-{variable}) {share}%,transparent)")
}

/// A number of pixels, or a CSS length.
pub(crate) fn dimension(value: &Value) -> Option<String> {
    number(value).map(|pixels| format!("{pixels}px")).or_else(|| raw(value))
}

/// A number of quarter rems, or a CSS length.
pub(crate) fn spacing(value: &Value) -> Option<String> {
    number(value).map(|steps| format!("{}px", steps * 4.0)).or_else(|| raw(value))
}

/// A number, or any CSS value.
pub(crate) fn raw(value: &Value) -> Option<String> {
    number(value).map(|number| number.to_string()).or_else(|| checked(value.as_str()?).map(str::to_owned))
}

/// A token, a length, or an object of corners.
pub(crate) fn radius(value: &Value) -> Option<String> {
    let pixels = match value.as_str() {
        Some("none") => 0,
        Some("2xs") => 2,
        Some("xs") => 4,
        Some("sm") => 6,
        Some("md") => 8,
        Some("lg") => 10,
        Some("xl") => 12,
        Some("2xl") => 16,
        Some("3xl") => 20,
        Some("4xl") => 24,
        Some("full") => 9999,
        _ if value.as_object().is_some() => {
            let corner = |names: [&str; 3]| {
                names.iter().find_map(|name| value.value(name)).and_then(radius).unwrap_or_else(|| "0".into())
            };
            let corners = [
                ["topLeft", "top", "left"],
                ["topRight", "top", "right"],
                ["bottomRight", "bottom", "right"],
                ["bottomLeft", "bottom", "left"],
            ];
            return Some(corners.map(corner).join(" "));
        }
        _ => return dimension(value),
    };
    Some(format!("{pixels}px"))
}

/// A number, `16:9` or `16/9`.
pub(crate) fn aspect_ratio(value: &Value) -> Option<String> {
    match value.as_str() {
        Some(text) => checked(&text.replace(':', "/")).map(str::to_owned),
        None => raw(value),
    }
}

/// `true`, a width, a colour, a CSS border, or `{size, color, style}`.
pub(crate) fn border(value: &Value) -> Option<String> {
    const DEFAULT: &str = "var(--d-border)";
    let size = match value {
        Value::Bool(false) | Value::Null | Value::Undefined => return None,
        Value::String(text) if text.contains("px ") || &**text == "none" => return raw(value),
        Value::String(text) if !text.starts_with(|first: char| first.is_ascii_digit()) => {
            return Some(format!("1px solid {}", named_colour(text, Role::Border)?));
        }
        Value::Object(_) => value.value("size").and_then(dimension),
        _ => dimension(value),
    };
    let styles = ["dashed", "dotted", "double", "groove", "ridge", "inset", "outset"];
    let colour = value.value("color").and_then(|value| colour(value, Role::Border));
    Some(format!(
        "{} {} {}",
        size.as_deref().unwrap_or("1px"),
        value.one_of("style", &styles).unwrap_or("solid"),
        colour.as_deref().unwrap_or(DEFAULT)
    ))
}

pub(crate) fn weight(name: &str) -> Option<u32> {
    Some(match name {
        "normal" => 400,
        "medium" => 500,
        "semibold" => 600,
        "bold" => 700,
        _ => return None,
    })
}

/// The value of `align-items` or `justify-content`.
pub(crate) fn alignment(name: &str) -> Option<&str> {
    Some(match name {
        "start" => "flex-start",
        "end" => "flex-end",
        "between" => "space-between",
        "around" => "space-around",
        "evenly" => "space-evenly",
        "center" | "baseline" | "stretch" => name,
        _ => return None,
    })
}

/// The pixels of a size token of this component.
pub(crate) fn size(component: &str, token: &str) -> Option<u32> {
    let scale: &[(&str, u32)] = match component {
        "title" => &[
            ("xs", 14),
            ("sm", 16),
            ("md", 18),
            ("lg", 20),
            ("xl", 24),
            ("2xl", 30),
            ("3xl", 36),
            ("4xl", 48),
            ("5xl", 60),
        ],
        "caption" => &[("sm", 11), ("md", 12), ("lg", 13)],
        "icon" => &[("xs", 12), ("sm", 14), ("md", 16), ("lg", 18), ("xl", 20), ("2xl", 24), ("3xl", 32)],
        "control" => &[
            ("3xs", 22),
            ("2xs", 24),
            ("xs", 26),
            ("sm", 28),
            ("md", 32),
            ("lg", 36),
            ("xl", 40),
            ("2xl", 44),
            ("3xl", 48),
        ],
        _ => &[("3xs", 10), ("2xs", 11), ("xs", 12), ("sm", 14), ("md", 16), ("lg", 18), ("xl", 20)],
    };
    scale.iter().find(|(name, _)| *name == token).map(|(_, pixels)| *pixels)
}

//! The document round the response and the panel. Its switches are plain inputs, which the stylesheet reads.

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub fn html(name: &str, theme: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width,initial-scale=1";
                title { (name) " · dil preview" }
                link rel="icon" href="data:,";
                style { (PreEscaped(dil_host::STYLESHEET)) (PreEscaped(include_str!("style.css"))) }
                script { (PreEscaped(dil_live::SCRIPT)) }
            }
            body.dil {
                header.p-bar {
                    span.p-logo { "dil" }
                    span.p-name title=(name) { (name) }
                    span.p-offline role="status" { "The preview has stopped" }
                    (switch("Width", &[("wide", "736"), ("narrow", "360")], "wide"))
                    (switch("Theme", &[("auto", "Auto"), ("light", "Light"), ("dark", "Dark")], theme))
                    div.p-switch { label { input #panel type="checkbox" checked; "Panel" } }
                }
                div.p-stage { main.dil lang="" dir="auto" data-d-live="/live" {} }
                aside.p-panel aria-label="Inspector" data-d-live="/panel" {}
            }
        }
    };
    page.into_string()
}

fn switch(name: &str, choices: &[(&str, &str)], chosen: &str) -> Markup {
    html! {
        div.p-switch role="radiogroup" aria-label=(name) {
            @for (id, label) in choices {
                label { input id=(id) type="radio" name=(name) checked[*id == chosen]; (label) }
            }
        }
    }
}

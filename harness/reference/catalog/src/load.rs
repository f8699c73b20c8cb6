//! The catalog file, in both directions.

use std::ops::Not;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::{Alternative, Catalog, Component, Composite, Content, Kind, Map, Prop, PropType};

/// Why a catalog file cannot be taken.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CatalogError {
    /// It is not JSON, or does not have the schema's shape.
    #[error(transparent)]
    Shape(#[from] serde_json::Error),
    /// A component's entry contradicts itself or the rest.
    #[error("component {name:?}: {problem}")]
    Component {
        /// Its tag name.
        name: String,
        /// What is wrong.
        problem: String,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct File {
    #[serde(rename = "$schema", skip_serializing)]
    _schema: Option<String>,
    extends: Option<bool>,
    #[serde(default)]
    tokens: Map<Vec<String>>,
    #[serde(default, skip_serializing)]
    prop_groups: Map<Map<PropType>>,
    #[serde(default)]
    components: Map<Option<Entry>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    content: Option<Content>,
    #[serde(default, skip_serializing_if = "Not::not")]
    joins_paragraph: bool,
    #[serde(default, skip_serializing)]
    include: Vec<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    props: Map<PropType>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    text_props: Vec<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    defaults: Map<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a composite's source must be a string or an array of lines")]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

impl Catalog {
    /// Reads a catalog file. Unless it says `"extends": false`, it adds to the default catalog.
    pub fn from_json(json: &str) -> Result<Self, CatalogError> {
        let file: File = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
        let mut catalog =
            if file.extends == Some(false) { Self::default() } else { Self::clone(&Self::builtin()) };
        catalog.tokens.extend(file.tokens);
        catalog.prop_groups.extend(file.prop_groups);
        catalog.components.reserve(file.components.len());
        for (name, entry) in file.components {
            match entry.map(|entry| catalog.resolve(&name, entry)) {
                Some(Ok(component)) => drop(catalog.components.insert(name, component)),
                Some(Err(problem)) => return Err(CatalogError::Component { name, problem }),
                None => drop(catalog.components.shift_remove(&name)),
            }
        }
        Ok(catalog)
    }

    fn resolve(&self, name: &str, entry: Entry) -> Result<Component, String> {
        match entry.kind.is_capitalised() {
            true if !is_capitalised_name(name) => {
                Err("this kind needs a capital, then letters, digits or `_`")?
            }
            false if !is_lower_case_name(name) => {
                Err("this kind needs a small letter, then letters, digits or `-`")?
            }
            _ => {}
        }
        let composite = match (entry.kind, entry.source, entry.function) {
            (Kind::Composite, None, _) => Err("a composite needs a `source`")?,
            (Kind::Composite, _, Some(function)) if !is_capitalised_name(&function) => {
                Err("`function` needs a capital, then letters, digits or `_`")?
            }
            (Kind::Composite, Some(source), function) => Some(Composite {
                function: function.unwrap_or_else(|| name.to_owned()),
                source: match source {
                    Source::Whole(text) => text,
                    Source::Lines(lines) => lines.join("\n"),
                },
            }),
            (_, None, None) => None,
            _ => Err("only a composite has a `source` or a `function`")?,
        };

        let mut props = Map::default();
        let prop = |(name, accepts)| (name, Prop { accepts, is_text: false, default: None });
        for group in &entry.include {
            let included =
                self.prop_groups.get(group).ok_or_else(|| format!("no prop group is named {group:?}"))?;
            props.extend(included.clone().into_iter().map(prop));
        }
        props.extend(entry.props.into_iter().map(prop));
        for (prop, Prop { accepts, .. }) in &props {
            for alternative in accepts.alternatives() {
                if matches!(alternative, Alternative::Token(set) if !self.tokens.contains_key(set)) {
                    Err(format!(
                        "prop {prop:?}: {:?} is neither a type nor a token set",
                        alternative.to_string()
                    ))?;
                }
            }
        }
        let missing = |prop: &str| format!("{prop:?} is not among its props");
        for prop in &entry.text_props {
            props.get_mut(prop).ok_or_else(|| missing(prop))?.is_text = true;
        }
        for (prop, value) in entry.defaults {
            props.get_mut(&prop).ok_or_else(|| missing(&prop))?.default = Some(value);
        }

        let usual_content = if entry.kind == Kind::Svg { Content::Plain } else { Content::Flow };
        Ok(Component {
            name: name.to_owned(),
            kind: entry.kind,
            description: entry.description,
            content: entry.content.unwrap_or(usual_content),
            joins_paragraph: entry.joins_paragraph,
            props,
            composite,
        })
    }
}

fn is_capitalised_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_lower_case_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

impl From<&Component> for Entry {
    fn from(component: &Component) -> Self {
        let props = || component.props.iter().map(|(name, prop)| (name.clone(), prop));
        Self {
            kind: component.kind,
            description: component.description.clone(),
            content: Some(component.content),
            joins_paragraph: component.joins_paragraph,
            include: Vec::new(),
            props: props().map(|(name, prop)| (name, prop.accepts.clone())).collect(),
            text_props: props().filter(|(_, prop)| prop.is_text).map(|(name, _)| name).collect(),
            defaults: props().filter_map(|(name, prop)| Some((name, prop.default.clone()?))).collect(),
            function: component.composite.as_ref().map(|composite| composite.function.clone()),
            source: component.composite.as_ref().map(|composite| Source::Whole(composite.source.clone())),
        }
    }
}

impl Serialize for Catalog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        File {
            _schema: None,
            extends: Some(false),
            tokens: self.tokens.clone(),
            prop_groups: Map::default(),
            components: self
                .components()
                .map(|component| (component.name.clone(), Some(component.into())))
                .collect(),
        }
        .serialize(serializer)
    }
}

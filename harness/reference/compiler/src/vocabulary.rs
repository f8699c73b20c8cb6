//! What the compiler needs to know of each tag, worked out once for a catalog.

use std::sync::Arc;

use dil_catalog::{Catalog, Component, Content, Kind};

/// A place in the vocabulary. The catalog's components come first, in its order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tag(u32);

impl Tag {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a tag means to Markdown, in either direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Text,
    Title,
    Bold,
    Italic,
    Strikethrough,
    Code,
    List,
    Item,
    Checkbox,
    Quote,
    Divider,
    Table,
    TableRow,
    Cell,
    Math,
    Image,
    Link,
    Hyperlink,
    Badge,
    Button,
    Row,
    Options,
    Textarea,
    Svg,
    Icon,
    Cite,
    Entity,
    AsyncImage,
    ImageGroup,
    Chart,
    CodeBlock,
    AppBlock,
    /// Any other component with inline content.
    Phrase,
    /// Any other lazy component. Production prints its fallback from resolved data.
    Lazy,
    Container,
}

/// The elements that Markdown compiles to, whatever the catalog holds. They are in the order of [`Role`].
const MARKDOWN: [(&str, Role); 17] = [
    ("text", Role::Text),
    ("title", Role::Title),
    ("bold", Role::Bold),
    ("italic", Role::Italic),
    ("strikethrough", Role::Strikethrough),
    ("code", Role::Code),
    ("list", Role::List),
    ("list-item", Role::Item),
    ("checkbox", Role::Checkbox),
    ("blockquote", Role::Quote),
    ("divider", Role::Divider),
    ("table", Role::Table),
    ("table-row", Role::TableRow),
    ("table-cell", Role::Cell),
    ("math", Role::Math),
    ("image", Role::Image),
    ("Link", Role::Link),
];

fn role_of(component: &Component) -> Role {
    match component.name.as_str() {
        "Chart" => Role::Chart,
        _ if component.kind == Kind::Composite => Role::Container,
        "link" => Role::Hyperlink,
        "badge" => Role::Badge,
        "button" => Role::Button,
        "row" => Role::Row,
        "segmented-control" => Role::Options,
        "textarea" => Role::Textarea,
        "svg" => Role::Svg,
        "icon" => Role::Icon,
        "Cite" => Role::Cite,
        "Entity" => Role::Entity,
        "AsyncImage" => Role::AsyncImage,
        "AsyncImageGroup" => Role::ImageGroup,
        "AppBlock" => Role::AppBlock,
        _ if component.content == Content::Raw => Role::CodeBlock,
        name => match MARKDOWN.iter().find(|(known, _)| *known == name) {
            Some(&(_, role)) => role,
            None if component.kind == Kind::Lazy => Role::Lazy,
            None if component.content == Content::Inline => Role::Phrase,
            None => Role::Container,
        },
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: String,
    pub kind: Kind,
    pub role: Role,
    /// The start of its call, up to the props.
    pub call: String,
    /// A composite's definition.
    pub library: Option<Library>,
}

#[derive(Debug, Clone)]
pub(crate) struct Library {
    pub code: String,
    /// The composites that it calls.
    pub uses: Vec<Tag>,
}

#[derive(Debug, Clone)]
pub(crate) struct Vocabulary {
    pub catalog: Arc<Catalog>,
    pub entries: Vec<Entry>,
    markdown: [Tag; MARKDOWN.len()],
    composite_functions: Vec<String>,
}

impl Entry {
    fn new(name: &str, function: &str, kind: Kind, role: Role) -> Self {
        let quote = if kind.is_capitalised() { "" } else { "\"" };
        let call = ["__dil.jsx(", quote, function, quote, ","].concat();
        Self { name: name.to_owned(), kind, role, call, library: None }
    }
}

impl Vocabulary {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        let entry = |component: &Component| {
            let function =
                component.composite.as_ref().map_or(&component.name, |composite| &composite.function);
            Entry::new(&component.name, function, component.kind, role_of(component))
        };
        let mut entries: Vec<_> = catalog.components().map(entry).collect();
        let markdown = MARKDOWN.map(|(name, role)| {
            Tag(catalog.position(name).unwrap_or_else(|| {
                entries.push(Entry::new(
                    name,
                    name,
                    if role == Role::Link { Kind::Eager } else { Kind::Native },
                    role,
                ));
                entries.len() - 1
            }) as u32)
        });
        let composite_functions =
            catalog.components().filter_map(|each| Some(each.composite.as_ref()?.function.clone())).collect();
        Self { catalog, entries, markdown, composite_functions }
    }

    pub fn find(&self, name: &str) -> Option<(Tag, &Component)> {
        self.catalog.position(name).map(|position| (Tag(position as u32), self.catalog.at(position)))
    }

    pub fn entry(&self, tag: Tag) -> &Entry {
        &self.entries[tag.index()]
    }

    /// The tag of one of Markdown's elements.
    pub fn markdown(&self, role: Role) -> Tag {
        debug_assert_eq!(MARKDOWN[role as usize].1, role);
        self.markdown[role as usize]
    }

    /// Whether declaring this name would hide something that the program needs.
    pub fn is_reserved(&self, name: &str) -> bool {
        matches!(name, "DIL" | "GenUI" | "undefined")
            || name.starts_with("__dil")
            || self.composite_functions.iter().any(|function| function == name)
    }
}

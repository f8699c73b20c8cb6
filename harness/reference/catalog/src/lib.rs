//! The vocabulary of DIL: components, their props, and design tokens.
//!
//! A catalog is data, described by [`SCHEMA`]. The default one lists what ChatGPT's client draws.
//!
//! ```
//! use dil_catalog::{Catalog, Kind};
//!
//! let catalog = Catalog::from_json(r#"{"components": {"gauge": {"kind": "native", "props": {"value": "number"}}}}"#)?;
//! assert_eq!(catalog.component("gauge").unwrap().kind, Kind::Native);
//! assert!(catalog.component("slider").is_some());
//! # Ok::<(), dil_catalog::CatalogError>(())
//! ```

mod component;
mod load;
mod prop_type;

use std::sync::{Arc, LazyLock};

pub use component::{Component, Composite, Content, Kind, Prop};
pub use load::CatalogError;
pub use prop_type::{Alternative, Literal, PropType};

/// The JSON Schema of a catalog file.
pub const SCHEMA: &str = include_str!("../data/catalog.schema.json");

/// A map that keeps the catalog file's order.
pub type Map<V> = indexmap::IndexMap<String, V, rustc_hash::FxBuildHasher>;

/// Components and design tokens.
///
/// It serialises to a catalog file that stands alone.
#[derive(Debug, Clone, Default)]
pub struct Catalog {
    tokens: Map<Vec<String>>,
    prop_groups: Map<Map<PropType>>,
    components: Map<Component>,
}

impl Catalog {
    /// The default catalog.
    pub fn builtin() -> Arc<Self> {
        static BUILTIN: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
            Arc::new(
                Catalog::from_json(include_str!("../data/catalog.json"))
                    .expect("the default catalog is valid"),
            )
        });
        Arc::clone(&BUILTIN)
    }

    /// The component with this tag name.
    pub fn component(&self, name: &str) -> Option<&Component> {
        self.components.get(name)
    }

    /// The place of a component in [`Catalog::components`].
    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        self.components.get_index_of(name)
    }

    /// The component at a place that [`Catalog::position`] gave.
    #[inline]
    pub fn at(&self, position: usize) -> &Component {
        &self.components[position]
    }

    /// Every component, in the file's order.
    pub fn components(&self) -> impl ExactSizeIterator<Item = &Component> {
        self.components.values()
    }

    /// The sets of design tokens, by name.
    pub fn tokens(&self) -> &Map<Vec<String>> {
        &self.tokens
    }
}

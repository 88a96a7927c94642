//! A gateway's schemaless `spec.config`, and its inline plugins.

use crate::engine::Violation;
use crate::syntax::oci::ImageReference;
use crate::value::{Node, Value};

const DEFAULT_REGISTRY: &str = "ghcr.io/mcpg-dev/source-code/plugins";

/// Longer than any valid registry reference. Without a limit, a huge `default_registry` would be copied for each
/// plugin.
const MAX_REGISTRY_LEN: usize = 1024;

/// A cursor at `spec.config`.
#[derive(Clone, Copy)]
pub struct GatewayConfig<'a>(pub Node<'a>);

impl<'a> GatewayConfig<'a> {
    /// Records type mismatches in the config, for rules where reading a wrong type as absent would fail open.
    pub fn strict(self) -> Self {
        GatewayConfig(self.0.strict())
    }

    pub fn plugins_field(self) -> Node<'a> {
        self.0.get("plugins")
    }

    pub fn plugin_registry(self) -> Node<'a> {
        self.0.get("gateway.plugin_registry")
    }

    /// Returns the inline plugins. Disabled ones are included, because the gateway loads them too.
    pub fn plugins(self) -> impl Iterator<Item = InlinePlugin<'a>> {
        let field = self.plugins_field();
        // Older MCPG configs have the list under `plugins.entries`.
        let list = if matches!(field.value(), Some(Value::Map(_))) { field.get("entries") } else { field };
        list.items().filter_map(Node::as_object).map(move |entry| InlinePlugin { entry, config: self })
    }
}

/// One item of the config's `plugins`.
#[derive(Clone, Copy)]
pub struct InlinePlugin<'a> {
    pub entry: Node<'a>,
    config: GatewayConfig<'a>,
}

impl<'a> InlinePlugin<'a> {
    /// Returns the plugin id: `ref` if it is set, in which case `id` is only an alias, and otherwise `id`.
    pub fn id(self) -> Node<'a> {
        let (alias, reference) = (self.entry.get("id"), self.entry.get("ref"));
        if reference.as_str().is_some() { reference } else { alias }
    }

    pub fn source(self) -> Node<'a> {
        self.entry.get("source.oci")
    }

    /// Returns the field with the SHA-256 that the gateway requires the artifact to have.
    pub fn pinned_hash(self) -> Node<'a> {
        self.entry.get("signature.sha256")
    }

    /// Returns the image that the gateway pulls, with the default registry if the source names none.
    pub fn image(self) -> Option<String> {
        let source = ImageReference::without_scheme(self.source().as_str()?);
        if source.has_registry() {
            return Some(source.0.into());
        }
        let registry = self.config.plugin_registry().get("default_registry").as_str().unwrap_or(DEFAULT_REGISTRY);
        let registry = &registry[..registry.floor_char_boundary(MAX_REGISTRY_LEN)];
        Some([registry.trim_end_matches('/'), "/", source.0].concat())
    }

    /// Returns the violation of a disallowed entry. Any change to the entry or to its image makes it a new violation.
    pub fn to_violation(self) -> Violation {
        Violation::from_values((self.entry.value(), self.image()))
    }
}

//! Collects the names that one module defines, imports and references.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, ItemMod, UseTree};

/// The segments of a path such as `crate::engine::Checker`.
pub(crate) type ItemPath = Vec<String>;

/// The names in one module, excluding those in its submodules.
#[derive(Default)]
pub(crate) struct Scope {
    /// The names of the items that the module defines.
    pub(crate) definitions: BTreeSet<String>,
    /// The names of its `macro_rules!` macros.
    pub(crate) macro_definitions: BTreeSet<String>,
    /// The path that each `use` declaration binds to a name. A `use` in a function body counts for the whole module.
    pub(crate) bindings: BTreeMap<String, ItemPath>,
    /// The `path` of each `use path::*`.
    pub(crate) globs: Vec<ItemPath>,
    /// Every imported or qualified path.
    pub(crate) references: BTreeSet<ItemPath>,
    /// The names of the macros that are invoked without a qualifier.
    pub(crate) macro_calls: BTreeSet<String>,
}

impl Scope {
    /// Returns the scope of the module that consists of `items`, and the declarations of its submodules.
    pub(crate) fn from_items(items: &[Item]) -> (Self, Vec<&ItemMod>) {
        let (mut scope, mut submodules) = (Scope::default(), Vec::new());
        for item in items {
            let (attributes, name) = get_attributes_and_name(item);
            if attributes.iter().any(is_cfg_test) {
                continue;
            }
            if let Item::Mod(submodule) = item {
                submodules.push(submodule);
            } else {
                scope.definitions.extend(name.map(Ident::to_string));
                scope.visit_item(item);
            }
        }
        (scope, submodules)
    }

    fn add_use_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let append = |ident: &Ident| match ident == "self" && !prefix.is_empty() {
            true => prefix.to_vec(),
            false => [prefix, &[ident.to_string()]].concat(),
        };
        match tree {
            UseTree::Path(path) => self.add_use_tree(&append(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_use_tree(prefix, tree)),
            UseTree::Glob(_) => self.globs.push(prefix.to_vec()),
            UseTree::Name(name) => self.add_binding(append(&name.ident), None),
            UseTree::Rename(rename) => self.add_binding(append(&rename.ident), Some(rename.rename.to_string())),
        }
    }

    fn add_binding(&mut self, path: ItemPath, alias: Option<String>) {
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            self.bindings.insert(name, path.clone());
        }
        self.references.insert(path);
    }

    /// Adds each sequence of the form `a::b` in `tokens`, which need not be valid Rust syntax.
    fn add_token_paths(&mut self, tokens: TokenStream) {
        let (mut path, mut colon_count) = (ItemPath::new(), 0);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colon_count += 1;
                continue;
            }
            if colon_count != 2 || !matches!(token, TokenTree::Ident(_)) {
                self.add_qualified_path(std::mem::take(&mut path));
            }
            colon_count = 0;
            match token {
                TokenTree::Ident(ident) => path.push(ident.to_string()),
                TokenTree::Group(group) => self.add_token_paths(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
        self.add_qualified_path(path);
    }

    /// Ignores a `path` of one segment: it is a local, an item of this module, or already recorded by its `use`.
    fn add_qualified_path(&mut self, path: ItemPath) {
        if path.len() > 1 {
            self.references.insert(path);
        }
    }
}

impl Visit<'_> for Scope {
    fn visit_use_tree(&mut self, tree: &UseTree) {
        self.add_use_tree(&[], tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_qualified_path(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        self.macro_definitions.extend(item.ident.as_ref().map(Ident::to_string));
        visit::visit_item_macro(self, item);
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        self.macro_calls.extend(invocation.path.get_ident().map(Ident::to_string));
        self.add_token_paths(invocation.tokens.clone());
        visit::visit_macro(self, invocation);
    }
}

fn get_attributes_and_name(item: &Item) -> (&[Attribute], Option<&Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Impl(item) => (&item.attrs, None),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Mod(item) => (&item.attrs, Some(&item.ident)),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Union(item) => (&item.attrs, Some(&item.ident)),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") && attribute.parse_args::<Ident>().is_ok_and(|predicate| predicate == "test")
}

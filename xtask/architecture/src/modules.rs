//! Loads the module tree of a crate, and resolves paths in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use syn::{Expr, ExprLit, Item, ItemMod, Lit};

use crate::scope::{ItemPath, Scope};

/// A source file of the crate could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The file is missing or unreadable.
    #[error("cannot read {0}")]
    Read(PathBuf, #[source] io::Error),
    /// The file is not valid Rust.
    #[error("cannot parse {0}")]
    Parse(PathBuf, #[source] syn::Error),
}

/// The path of a module, without the leading `crate`.
pub(crate) type ModulePath = Vec<String>;

pub(crate) struct Module {
    pub(crate) file: PathBuf,
    /// The outermost module in `file`. It differs from this module's own path if this module is inline.
    pub(crate) file_module: ModulePath,
    pub(crate) scope: Scope,
}

/// What a path refers to.
pub(crate) enum Resolution {
    Module(ModulePath),
    /// An item that is defined in this module.
    ItemIn(ModulePath),
    /// A path outside the crate, with aliases expanded.
    External(ItemPath),
}

/// The names that are being resolved, outermost first. It ends the recursion in `use regex::regex` and in mutual globs.
type ResolutionStack = Vec<(ModulePath, String)>;

pub(crate) struct ModuleTree {
    pub(crate) modules: BTreeMap<ModulePath, Module>,
}

impl ModuleTree {
    pub(crate) fn load(root_file: &Path) -> Result<Self, LoadError> {
        let mut tree = ModuleTree { modules: BTreeMap::new() };
        tree.load_file(&[], root_file, &root_file.with_file_name(""))?;
        Ok(tree)
    }

    fn load_file(&mut self, path: &[String], file: &Path, submodule_directory: &Path) -> Result<(), LoadError> {
        let source = fs::read_to_string(file).map_err(|error| LoadError::Read(file.into(), error))?;
        let syntax = syn::parse_file(&source).map_err(|error| LoadError::Parse(file.into(), error))?;
        self.add_module(path, &syntax.items, file, path, submodule_directory)
    }

    fn add_module(
        &mut self,
        path: &[String],
        items: &[Item],
        file: &Path,
        file_module: &[String],
        submodule_directory: &Path,
    ) -> Result<(), LoadError> {
        let (scope, submodules) = Scope::from_items(items);
        self.modules.insert(path.into(), Module { file: file.into(), file_module: file_module.into(), scope });
        for submodule in submodules {
            let name = submodule.ident.to_string();
            let directory = submodule_directory.join(name.trim_start_matches("r#"));
            let path = [path, &[name]].concat();
            if let Some((_, items)) = &submodule.content {
                self.add_module(&path, items, file, file_module, &directory)?;
            } else if let Some(relative_path) = get_path_attribute(submodule) {
                let file = file.with_file_name(relative_path);
                self.load_file(&path, &file, &file.with_file_name(""))?;
            } else {
                let file = Some(directory.join("mod.rs")).filter(|file| file.exists());
                self.load_file(&path, &file.unwrap_or_else(|| directory.with_extension("rs")), &directory)?;
            }
        }
        Ok(())
    }

    /// Resolves `path`, as written in `module`, through every re-export.
    pub(crate) fn resolve_path(&self, module: &[String], path: &[String]) -> Resolution {
        self.resolve_segments(module, path, &mut Vec::new())
    }

    /// Returns the module that defines the `macro_rules!` macro `name`, or `None` if there is not exactly one.
    pub(crate) fn find_macro(&self, name: &str) -> Option<&ModulePath> {
        let mut modules = self.modules.iter().filter(|(_, module)| module.scope.macro_definitions.contains(name));
        modules.next().filter(|_| modules.next().is_none()).map(|(path, _)| path)
    }

    fn resolve_segments(&self, module: &[String], path: &[String], stack: &mut ResolutionStack) -> Resolution {
        let mut resolution = Resolution::Module(module.into());
        for (index, segment) in path.iter().enumerate() {
            resolution = match (resolution, segment.as_str()) {
                (Resolution::Module(_), "crate") => Resolution::Module(Vec::new()),
                (Resolution::Module(module), "self") => Resolution::Module(module),
                (Resolution::Module(mut module), "super") => {
                    module.pop();
                    Resolution::Module(module)
                }
                (Resolution::Module(module), name) => {
                    match self.resolve_name(&module, name, index + 1 < path.len(), stack) {
                        Some(resolution) => resolution,
                        None if index == 0 => Resolution::External(vec![name.into()]),
                        // Only the expansion of a macro can define a name that the module's source does not.
                        None => Resolution::ItemIn(module),
                    }
                }
                (Resolution::External(prefix), name) => Resolution::External([prefix, vec![name.into()]].concat()),
                // The remaining segments name a variant or an associated item.
                (item @ Resolution::ItemIn(_), _) => return item,
            };
        }
        resolution
    }

    /// A submodule and a function can share `name`. It means the submodule if `is_qualifier`, that is, if `::` follows.
    fn resolve_name(
        &self,
        module: &[String],
        name: &str,
        is_qualifier: bool,
        stack: &mut ResolutionStack,
    ) -> Option<Resolution> {
        let submodule = [module, &[name.into()]].concat();
        let submodule = self.modules.contains_key(&submodule).then_some(Resolution::Module(submodule));
        if is_qualifier && submodule.is_some() {
            return submodule;
        }
        let key = (module.to_vec(), name.to_owned());
        if stack.contains(&key) {
            return submodule;
        }

        stack.push(key);
        let scope = &self.modules[module].scope;
        let resolution = if scope.definitions.contains(name) {
            Some(Resolution::ItemIn(module.into()))
        } else if let Some(path) = scope.bindings.get(name) {
            Some(self.resolve_segments(module, path, stack))
        } else if module.is_empty()
            && submodule.is_none()
            && let Some(definer) = self.find_macro(name).filter(|_| !is_qualifier)
        {
            // `#[macro_export]` puts a macro in the crate root.
            Some(Resolution::ItemIn(definer.clone()))
        } else {
            submodule.or_else(|| {
                scope.globs.iter().find_map(|glob| match self.resolve_segments(module, glob, stack) {
                    Resolution::Module(source) => self.resolve_name(&source, name, is_qualifier, stack),
                    Resolution::ItemIn(_) | Resolution::External(_) => None,
                })
            })
        };
        stack.pop();
        resolution
    }
}

/// Returns the value of `#[path = "..."]`.
fn get_path_attribute(module: &ItemMod) -> Option<String> {
    let attribute = module.attrs.iter().find(|attribute| attribute.path().is_ident("path"))?;
    match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}

//! The imports of a crate, resolved to the files that define the imported items.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::modules::{LoadError, Module, ModuleTree, Resolution};

/// A file of a crate.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceFile {
    /// The path of the file's module, without the leading `crate`.
    pub module: Vec<String>,
    /// The path of the file, relative to the directory of the crate root.
    pub path: PathBuf,
}

/// A reference from one file to an item that another file of the same crate defines.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// The file that contains the reference.
    pub importer: SourceFile,
    /// The file that defines the item.
    pub definer: SourceFile,
    /// The item's path as written in `importer`.
    pub item: String,
}

impl fmt::Display for Import {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (importer, definer) = (self.importer.path.display(), self.definer.path.display());
        write!(formatter, "{importer} imports `{}` from {definer}", self.item)
    }
}

/// A reference to an item of another crate.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ExternalPath {
    /// The file that contains the reference.
    pub importer: SourceFile,
    /// The item's path with aliases expanded, such as `std::time::Instant::now`.
    pub item: String,
}

/// Everything that the files of one crate refer to.
#[derive(Default)]
pub struct CrateImports {
    /// References between the crate's files. A `mod` declaration is not one, but a re-export is.
    pub internal: BTreeSet<Import>,
    /// References to other crates.
    pub external: BTreeSet<ExternalPath>,
}

impl CrateImports {
    /// Parses the crate whose root is `root_file`, such as `src/lib.rs`.
    pub fn load(root_file: &Path) -> Result<Self, LoadError> {
        let tree = ModuleTree::load(root_file)?;
        let root_directory = root_file.with_file_name("");
        let to_source_file = |module: &Module| SourceFile {
            module: module.file_module.clone(),
            path: module.file.strip_prefix(&root_directory).unwrap_or(&module.file).into(),
        };

        let mut imports = CrateImports::default();
        for (path, module) in &tree.modules {
            for (item, resolution) in resolve_references(&tree, path) {
                let importer = to_source_file(module);
                match resolution {
                    Resolution::ItemIn(definer) if tree.modules[&definer].file != module.file => {
                        let definer = to_source_file(&tree.modules[&definer]);
                        imports.internal.insert(Import { importer, definer, item });
                    }
                    Resolution::External(item) => {
                        imports.external.insert(ExternalPath { importer, item: item.join("::") });
                    }
                    // Naming a module imports nothing. Each path that goes through it is resolved separately.
                    Resolution::ItemIn(_) | Resolution::Module(_) => {}
                }
            }
        }
        Ok(imports)
    }
}

/// Returns each path that `module` refers to, as written, with its resolution.
fn resolve_references(tree: &ModuleTree, module: &[String]) -> Vec<(String, Resolution)> {
    let scope = &tree.modules[module].scope;
    let paths = scope.references.iter().map(|path| (path.join("::"), tree.resolve_path(module, path)));
    let globs = scope.globs.iter().map(|path| {
        let resolution = match tree.resolve_path(module, path) {
            Resolution::Module(source) => Resolution::ItemIn(source),
            resolution => resolution,
        };
        (format!("{}::*", path.join("::")), resolution)
    });
    // `#[macro_use]` brings a macro into scope without a `use`.
    let macros = scope.macro_calls.iter().filter(|name| !scope.bindings.contains_key(*name));
    let macros =
        macros.filter_map(|name| Some((format!("{name}!"), Resolution::ItemIn(tree.find_macro(name)?.clone()))));
    paths.chain(globs).chain(macros).collect()
}

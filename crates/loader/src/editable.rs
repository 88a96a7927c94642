//! Decides which source files a fix may edit.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use mcpg_check::{KustomizeInput, SourceFile, SourceOrigin};

use crate::build::Build;
use crate::discovery::WalkResult;
use crate::file_system::FileKind;
use crate::path::display_path;
use crate::workspace::Workspace;

/// The regular files under the checked paths that at most one kustomization includes.
///
/// Another file can be context or a chart's template, or a kustomization outside the paths can share it.
pub(crate) struct EditableFiles {
    names: HashSet<String>,
    /// The name of the file that each symbolic link resolves to.
    targets_by_link: HashMap<String, String>,
}

impl EditableFiles {
    /// `builds` are those of `walk`. They include the overlays that are excluded, or that no cluster deploys.
    pub(crate) fn new(walk: &WalkResult, builds: &[Build], workspace: &Workspace) -> Self {
        let file_system = workspace.file_system();
        let is_regular_file = |path| matches!(file_system.get_kind(path), Ok(FileKind::File));
        let resolve_link = |link: &Path| {
            Some((workspace.format_path(link), workspace.format_path(&file_system.resolve_links(link).ok()?)))
        };
        let files = walk.files.iter().filter(|file| !file.is_explicit || is_regular_file(&file.canonical_path));
        let explicit_paths = walk.files.iter().filter(|file| file.is_explicit).map(|file| &file.canonical_path);
        let mut editable_files = Self {
            names: files.map(|file| display_path(&file.display_path)).collect(),
            targets_by_link: walk.links.iter().chain(explicit_paths).filter_map(|path| resolve_link(path)).collect(),
        };
        let resources = builds.iter().filter_map(Build::graph).flat_map(|graph| graph.list_resources());
        editable_files.remove_repeated(resources.map(|path| workspace.format_path(path)).collect());
        editable_files
    }

    /// Sets [`SourceFile::is_editable`] in `sources` and in their resources. A file that occurs twice is not editable.
    pub(crate) fn mark_sources(mut self, mut sources: Vec<&mut SourceFile>) {
        let mut names = Vec::new();
        for source in &mut sources {
            visit_declaring_files(source, |file| names.push(file.name.clone()));
        }
        self.remove_repeated(names);
        for source in sources {
            visit_declaring_files(source, |file| file.is_editable = self.names.contains(&file.name));
        }
    }

    /// Removes each file that several of `names` resolve to.
    fn remove_repeated(&mut self, names: Vec<String>) {
        let resolve_name = |name| self.targets_by_link.get(name).unwrap_or(name);
        let mut counts_by_target = HashMap::<_, usize>::new();
        names.iter().for_each(|name| *counts_by_target.entry(resolve_name(name)).or_default() += 1);
        for name in names.iter().filter(|name| counts_by_target[resolve_name(name)] > 1) {
            self.names.remove(name);
        }
    }
}

/// Clears [`SourceFile::is_editable`] in `source` and in its resources.
pub(crate) fn mark_uneditable(source: &mut SourceFile) {
    visit_declaring_files(source, |file| file.is_editable = false);
}

/// Calls `visit` with each resource file of a rendered `source`, and otherwise with `source`.
fn visit_declaring_files(source: &mut SourceFile, mut visit: impl FnMut(&mut SourceFile)) {
    let SourceOrigin::Rendered(inputs) = &mut source.origin else { return visit(source) };
    for input in inputs {
        if let KustomizeInput::Resource { source, .. } = input {
            visit(Arc::make_mut(source));
        }
    }
}

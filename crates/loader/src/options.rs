//! The options that apply to all paths of a check.

use std::sync::Arc;

use mcpg_check::registered_resources;
use mcpg_policies::{GroupVersionKind, Policy};

use crate::file_system::{Disk, FileSystem};
use crate::load_cache::LoadCache;
use crate::overlay::Overlay;
use crate::progress::Progress;
use crate::project::Project;

/// How kustomizations and Helm charts are treated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RenderMode {
    /// Kustomizations and the charts of HelmReleases are rendered.
    Render,
    /// Neither kustomize nor Helm is run. Resources are read as written, patches and chart templates are skipped, and a
    /// note lists the kustomizations and charts that were not rendered.
    Verbatim,
}

/// How manifests are loaded.
#[derive(Clone, Copy)]
pub struct LoadOptions<'a> {
    pub project: &'a Project,
    /// Decides which kinds are matched. A kustomization that cannot affect its result is not rendered. Without a
    /// policy, every kustomization is rendered.
    pub policy: Option<&'a Policy>,
    /// More kinds that make it an error if a Helm chart can produce them and is not rendered.
    pub required_kinds: &'a [&'a str],
    pub mode: RenderMode,
    /// The namespace of the objects that neither their manifest nor Flux gives one.
    pub default_namespace: Option<&'a str>,
    /// Replaces files on disk.
    pub overlay: Option<&'a Overlay>,
    pub cache: Option<&'a LoadCache>,
    pub progress: &'a dyn Progress,
}

impl<'a> LoadOptions<'a> {
    /// Returns options that render everything.
    pub fn new(project: &'a Project, progress: &'a dyn Progress) -> Self {
        Self {
            project,
            policy: None,
            required_kinds: &[],
            mode: RenderMode::Render,
            default_namespace: None,
            overlay: None,
            cache: None,
            progress,
        }
    }

    pub(crate) fn create_file_system(&self) -> Arc<dyn FileSystem> {
        match self.overlay {
            Some(overlay) => Arc::new(overlay.clone()),
            None => Arc::new(Disk),
        }
    }
}

/// Returns whether a rule of `policy` or a built-in rule evaluates or looks up the group and the kind of `gvk`.
pub(crate) fn is_matched_kind(policy: Option<&Policy>, gvk: &GroupVersionKind) -> bool {
    registered_resources().iter().any(|resource| resource.matches(gvk))
        || policy.is_some_and(|policy| policy.has_rules_for(gvk))
}

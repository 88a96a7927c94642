//! The clusters in which `uses` and `revoke` search for a plugin.

use std::collections::BTreeSet;
use std::path::PathBuf;

use mcpg_check::{ClusterManifests, InputError, Manifest, ManifestSet, Notes, PluginQuery, PluginUsage};
use mcpg_loader::is_source_at;
use mcpg_policies::display::{DidYouMean, OneOf, Quoted, Sanitized};
use mcpg_policies::model::plugin;
use mcpg_schema::CrdRegistry;

use crate::args::SourcesByCluster;
use crate::error::{CliError, Result};
use crate::hint::convert_collect_error;
use crate::output::UsageReport;

pub(crate) struct PluginContext<'a> {
    clusters: Vec<ClusterManifests<'a>>,
    /// The input that could not be loaded or parsed.
    pub(crate) errors: Vec<InputError>,
    notes: Notes,
}

impl<'a> PluginContext<'a> {
    /// Parses `sources`. A file that is one of `paths` and has no object is an error.
    pub(crate) fn parse(sources: &'a SourcesByCluster, paths: &[PathBuf]) -> Self {
        let crds = CrdRegistry::built_in();
        let mut context = PluginContext { clusters: Vec::new(), errors: Vec::new(), notes: Notes::default() };
        for (name, collected) in sources {
            let mut manifests = ManifestSet::parse(&collected.sources, &crds, None);
            manifests.reject_empty_context(|source| paths.iter().any(|path| is_source_at(source, path)));
            context.errors.extend(collected.errors.iter().map(convert_collect_error));
            context.errors.append(&mut manifests.errors);
            context.notes.extend(&collected.notes);
            context.notes.extend(manifests.notes());
            context.clusters.push(ClusterManifests { name: name.as_deref(), manifests });
        }
        context
    }

    /// Searches for `query`. `lists_all` selects the uses that are not confirmed too.
    pub(crate) fn search(&self, query: PluginQuery, lists_all: bool) -> Result<UsageReport<'_>> {
        if let PluginQuery::Name(name) = query {
            self.find_plugins(name)?;
        }
        let usage = PluginUsage::search(query, &self.clusters).expect("the plugin exists");
        Ok(UsageReport { usage, input_notes: &self.notes, errors: &self.errors, lists_all })
    }

    /// Returns the MCPGPlugins named `name` in all clusters. Fails if there is none.
    pub(crate) fn find_plugins(&self, name: &str) -> Result<Vec<&Manifest<'a>>> {
        let copies: Vec<_> = self.list_plugins().filter(|plugin| plugin.object_ref().name == name).collect();
        if !copies.is_empty() {
            return Ok(copies);
        }
        let mut error = CliError::new(format!("MCPGPlugin {} was not found.{}", Quoted(name), self.suggest_name(name)));
        // The plugin can be in the input that was not loaded.
        error.errors.splice(..0, self.errors.iter().cloned());
        Err(error)
    }

    /// Returns a sentence with the plugins whose id is `input`, or else with a name that is similar to it.
    fn suggest_name(&self, input: &str) -> String {
        let list_names = |is_selected: &dyn Fn(&&Manifest) -> bool| {
            BTreeSet::from_iter(self.list_plugins().filter(is_selected).map(|plugin| plugin.object_ref().name))
        };
        let names_with_id = list_names(&|plugin| plugin.value.get_str("spec.pluginId") == Some(input));
        if names_with_id.is_empty() {
            DidYouMean(input, &Vec::from_iter(list_names(&|_| true))).to_string()
        } else {
            format!(" That is a plugin id: pass {}", Sanitized(&OneOf(&Vec::from_iter(names_with_id)).to_string()))
        }
    }

    fn list_plugins(&self) -> impl Iterator<Item = &Manifest<'a>> {
        let objects = self.clusters.iter().flat_map(|cluster| cluster.manifests.objects());
        objects.filter(|object| plugin::RESOURCE.matches(&object.gvk()))
    }
}

//! The parsed state of the three panes.

use mcpg_check::{InputError, Linter, LocatedFinding, Manifest, ManifestSet, SourceFile, settings};
use mcpg_policies::rules::custom_rules;
use mcpg_policies::settings::SettingsError;
use mcpg_policies::value::Value;
use mcpg_policies::{Policy, Timestamp, registry};
use mcpg_schema::CrdRegistry;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::access::AccessView;
use crate::check::PaneCheck;
use crate::deletion::{self, DeletionMark};
use crate::pane::{Pane, PaneTexts};
use crate::report::ReportView;

/// The text of the three panes. Each pane is parsed only when its text is set.
#[wasm_bindgen]
pub struct Workspace {
    pub(crate) crds: CrdRegistry,
    pub(crate) texts: PaneTexts,
    pub(crate) manifests: ManifestSet<'static>,
    deletion_marks: Vec<DeletionMark>,
    pub(crate) cluster: ManifestSet<'static>,
    /// The policy of all modules, or the errors in the settings.
    policy: Result<Policy, Vec<InputError>>,
    /// Whether the settings have a key of the custom-rules module.
    pub(crate) has_custom_rules: bool,
}

impl Default for Workspace {
    fn default() -> Self {
        let mut workspace = Workspace {
            crds: CrdRegistry::built_in(),
            texts: PaneTexts::default(),
            manifests: ManifestSet::default(),
            deletion_marks: Vec::new(),
            cluster: ManifestSet::default(),
            policy: Err(Vec::new()),
            has_custom_rules: false,
        };
        workspace.parse_pane(Pane::Settings, String::new());
        workspace
    }
}

impl Workspace {
    /// Replaces the text of `pane`, and parses it.
    pub(crate) fn parse_pane(&mut self, pane: Pane, text: String) {
        let sources = [SourceFile::new(pane.name(), text.as_str())];
        let parse_manifests = || ManifestSet::parse(&sources, &self.crds, None).into_owned();
        match pane {
            Pane::Manifests => {
                self.manifests = parse_manifests();
                self.deletion_marks = deletion::parse_marks(&sources[0]);
            }
            Pane::Cluster => self.cluster = parse_manifests(),
            Pane::Settings => self.parse_settings(&sources[0]),
        }
        self.texts[pane] = text;
    }

    fn parse_settings(&mut self, source: &SourceFile) {
        self.has_custom_rules = false;
        let policy = settings::parse_file(source, |settings| {
            self.has_custom_rules =
                custom_rules::MODULE.settings.iter().any(|setting| settings.get(setting.key).is_some());
            build_policy(settings)
        });
        self.policy = policy.map(|policy| policy.without_finding_limit().with_recorded_violations());
    }

    /// Returns whether the CRD of a manifest has `x-kubernetes-validations`.
    pub(crate) fn has_validation_rules(&self) -> bool {
        self.manifests.objects().iter().any(Manifest::has_validation_rules)
    }

    /// Returns the text of `pane` as a file.
    pub(crate) fn create_source(&self, pane: Pane) -> SourceFile {
        SourceFile::new(pane.name(), self.texts[pane].as_str())
    }

    /// Checks the manifests against the cluster at the time `now`.
    pub(crate) fn build_report(&self, selected_tenant: Option<&str>, now: Timestamp) -> ReportView {
        let report = match self.prepare_check(now) {
            Ok(check) => {
                ReportView::new(&check, selected_tenant).with_settings_warnings(&self.find_settings_warnings())
            }
            Err(errors) => ReportView::from_errors(&errors),
        };
        report.with_deletions(self.deletion_marks.clone())
    }

    /// Compares the access in the cluster with that after the change. Returns `None` if the input is invalid.
    pub(crate) fn build_access(&self, now: Timestamp) -> Option<AccessView> {
        let check = self.prepare_check(now).ok()?;
        let update = check.plan_update();
        update.change_set.errors.is_empty().then(|| {
            let (report, comparison) = check.linter.compare_access(&update);
            AccessView::new(report, &comparison)
        })
    }

    /// Returns the check of the panes at the time `now`. Fails if the settings or a deletion mark are invalid.
    pub(crate) fn prepare_check(&self, now: Timestamp) -> Result<PaneCheck<'_>, Vec<InputError>> {
        let parse_errors = || [self.manifests.errors.as_slice(), &self.cluster.errors].concat();
        let policy = self.policy.as_ref().map_err(|errors| [errors.clone(), parse_errors()].concat())?;
        // An object that could not be parsed is not missing from its pane.
        let deleted_refs = deletion::resolve_marks(&self.deletion_marks, &self.manifests, &self.cluster)
            .map_err(|errors| Some(parse_errors()).filter(|errors| !errors.is_empty()).unwrap_or(errors))?;
        let has_cluster = !self.cluster.objects().is_empty() || !self.cluster.errors.is_empty();
        // The page has its own status for empty manifests, and still shows the warnings and the diagram without tenants.
        let linter = Linter {
            stored_objects: has_cluster.then_some(&self.cluster),
            allow_empty: true,
            allow_no_tenants: true,
            ..Linter::new(policy, now)
        };
        Ok(PaneCheck { linter, manifests: &self.manifests, deleted_refs })
    }

    /// Returns the warnings on the expressions in the settings. Without the `cel` feature, there are none.
    fn find_settings_warnings(&self) -> Vec<LocatedFinding> {
        cfg_select! {
            feature = "cel" => {
                let source = self.create_source(Pane::Settings);
                mcpg_check::find_settings_warnings(&source, &[&self.crds, self.manifests.crds()])
            }
            _ => Vec::new(),
        }
    }
}

/// Builds the policy of all modules. Without the `cel` feature, it does not evaluate the custom rules in `settings`.
fn build_policy(settings: &Value) -> Result<Policy, SettingsError> {
    let modules: Vec<_> = registry::leaf_modules().collect();
    cfg_select! {
        feature = "cel" => mcpg_cel::build_policy(&modules, settings),
        _ => registry::parse_settings(settings, &modules).map(|settings| Policy::new(modules, settings)),
    }
}

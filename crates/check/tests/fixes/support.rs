//! Checks a text, and applies its fixes.

use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use mcpg_check::{
    CheckOutcome, FixPlan, FixSelection, Linter, LocatedFinding, ManifestSet, Report, SourceFile, SourceFix,
    Substitution, Variable, Variables,
};
use mcpg_policies::value::Value;
use mcpg_policies::{Applicability, Policy, Settings, Timestamp, registry};
use mcpg_schema::CrdRegistry;

pub(crate) const FILE_NAME: &str = "objects.yaml";
pub(crate) const TENANT: &str = "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: payments}
spec: {namespaces: [payments], quotas: {maxReplicasPerGateway: 3}}
";

static CRDS: LazyLock<CrdRegistry> = LazyLock::new(CrdRegistry::built_in);

/// That of a Flux Kustomization whose only variable is `eight`.
static SUBSTITUTION: LazyLock<Arc<Substitution>> = LazyLock::new(|| {
    let kustomization = parse_yaml("spec: {postBuild: {}}");
    let variable = Variable { value: Some("8".into()), location: None, snippet: None };
    let variables = Variables::from([("eight".into(), Arc::new(variable))]);
    Arc::new(Substitution::from_kustomization(&kustomization, variables, |_, _| None, &Variables::new()))
});

/// The settings and the stored objects that texts are checked with.
pub(crate) struct Cluster {
    policy: Policy,
    stored_objects: ManifestSet<'static>,
}

impl Cluster {
    pub(crate) fn new(settings: Settings, stored_text: &str) -> Self {
        let sources = [SourceFile::new("cluster.yaml", stored_text)];
        Cluster {
            policy: Policy::new(registry::leaf_modules(), settings).without_finding_limit(),
            stored_objects: ManifestSet::parse(&sources, &CRDS, None).into_owned(),
        }
    }

    /// Creates a cluster that has [`TENANT`].
    pub(crate) fn with_tenant() -> Self {
        Cluster::new(Settings::default(), TENANT)
    }

    pub(crate) fn with_report<T>(&self, text: &str, read: impl FnOnce(&Report) -> T) -> T {
        let sources = [SourceFile::new(FILE_NAME, text).with_substitution(Arc::clone(&SUBSTITUTION))];
        let manifests = ManifestSet::parse(&sources, &CRDS, None);
        let linter = Linter {
            stored_objects: Some(&self.stored_objects),
            allow_empty: true,
            allow_no_tenants: true,
            ..Linter::new(&self.policy, Timestamp::from_unix(0))
        };
        read(&linter.run(&manifests))
    }

    /// Returns the findings of `text`, which must have no input error.
    #[track_caller]
    pub(crate) fn list_findings(&self, text: &str) -> Vec<LocatedFinding> {
        self.with_report(text, |report| {
            assert!(report.errors.is_empty(), "{:?}\n{text}", report.errors);
            report.findings().map(|(_, located)| located.clone()).collect()
        })
    }

    /// Returns the rule and the title of each fix of `text`.
    #[track_caller]
    pub(crate) fn list_fixes(&self, text: &str) -> Vec<String> {
        let format_fix = |LocatedFinding { finding, fix, .. }| {
            fix.map(|fix| format!("{} ({}): {}", finding.rule, fix.applicability.as_str(), fix.title))
        };
        self.list_findings(text).into_iter().filter_map(format_fix).collect()
    }

    pub(crate) fn plan_fixes(&self, text: &str, max_applicability: Applicability) -> FixPlan {
        let selection = FixSelection { max_applicability, tenant: None };
        let check = |text: &str| self.with_report(text, |report| CheckOutcome::new(report, selection));
        let Ok(plan) = FixPlan::build(check(text), |files| Ok::<_, Infallible>(check(&files[FILE_NAME].text)));
        plan
    }

    /// Returns `text` with all its fixes applied, including the unsafe ones.
    pub(crate) fn fix_text(&self, text: &str) -> String {
        let plan = self.plan_fixes(text, Applicability::Unsafe);
        plan.files.get(FILE_NAME).map_or(text.into(), |file| file.apply_to(text).expect("the edits fit"))
    }
}

/// Returns the manifest of the gateway `payments/checkout`. `fields` are the last lines of its `spec`.
pub(crate) fn build_gateway(fields: &str) -> String {
    let lines: String = fields.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGGateway\nmetadata: {{name: checkout, namespace: payments}}\n\
         spec:\n  image: {{tag: 1.0.0}}\n  config: {{cluster: {{kind: redis}}}}\n{lines}"
    )
}

pub(crate) fn apply_fix(fix: &SourceFix) -> String {
    mcpg_yaml::apply_edits(fix.source.text(), &fix.edits).expect("the edits are disjoint")
}

pub(crate) fn parse_yaml(text: &str) -> Value<'static> {
    mcpg_yaml::parse_documents(text).expect("the text is valid")[0].to_static()
}

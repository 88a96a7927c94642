//! Which keys and values are completed.

use mcpg_check::SourceFile;
use mcpg_ide::DocumentKind::{Manifests, PolicyTest, Project, Settings};
use mcpg_ide::{CompletionKind, Document};
use mcpg_policies::registry;
use mcpg_policies::rules::ALLOWED_VALUES;
use mcpg_schema::CrdRegistry;

use crate::support::{GATEWAY, complete, list_labels, split_marker};

const CUSTOM_RULES: &str = "
validations:
  - {id: custom.team, expression: 'true'}
  - expression: >-
      id: custom.text
policies:
  - name: limits
    validations: [{expression: 'true'}, {id: custom.named, expression: 'true'}]
    auditAnnotations: [{key: owner, valueExpression: 'null'}]
";
const CUSTOM_RULE_IDS: [&str; 5] =
    ["custom.team", "custom.1", "custom.limits.0", "custom.named", "custom.limits.owner"];

#[test]
fn fields_have_type_and_documentation_with_required_ones_first() {
    let items = complete(Manifests, &format!("{GATEWAY}  ^")).unwrap().items;
    let labels: Vec<_> = items.iter().map(|item| item.label.as_str()).collect();
    assert_eq!(labels[..3], ["config", "image", "acceptedRouteNamespaces"]);
    assert_eq!(items[1].kind, CompletionKind::Field);
    assert_eq!(items[1].detail.as_deref(), Some("object, required"));
    assert_eq!(items[1].documentation.as_deref(), Some("The gateway's container image."));
}

#[test]
fn fields_exclude_keys_before_and_after_cursor() {
    let list = |spec| list_labels(Manifests, &format!("{GATEWAY}{spec}"));
    assert_eq!(list("  image:\n    tag: a\n    ^\n    \"pullPolicy\": Never"), ["repository"]);
    assert_eq!(list("  image: {tag: a, ^, pullPolicy: Never}"), ["repository"]);
    assert_eq!(list("  image: {ta^g: a, repository: b, pullPolicy: Never}"), ["tag"]);
    assert!(!list_labels(Settings, "rules:\n  ^\n  quota.replicas: warn").contains(&"quota.replicas".into()));
}

#[test]
fn values_are_those_that_rules_allow() {
    for allowed in ALLOWED_VALUES {
        for resource in allowed.resources {
            let keys: Vec<_> = allowed.path.split('.').collect();
            let is_list = |key: &str| ["metrics", "solvers", "templates"].contains(&key);
            let openings = keys.iter().map(|&key| format!("{{'{key}': {}", if is_list(key) { "[" } else { "" }));
            let text = format!("{{kind: {}, {}^", resource.kind, &openings.collect::<String>()[1..]);
            assert_eq!(list_labels(Manifests, &text), allowed.values, "{text}");
        }
    }
}

#[test]
fn values_are_those_of_type() {
    assert_eq!(list_labels(Manifests, "kind: MCPGCluster\nspec: {backend: ^}")[..2], ["single_node", "redis"]);
    assert_eq!(list_labels(Manifests, &format!("{GATEWAY}  autoscaling: {{enabled: ^}}")), ["true", "false"]);
    assert_eq!(list_labels(Settings, "rules:\n  quota.replicas: ^"), ["deny", "warn", "ignore"]);
    assert_eq!(list_labels(Settings, "policies:\n- validationActions: [Deny, ^]"), ["Deny", "Warn", "Audit"]);
}

#[test]
fn fields_are_completed_for_every_built_in_kind() {
    for crd in CrdRegistry::built_in().filter_crds(|_| true) {
        for version in &crd.versions {
            let text = format!("apiVersion: {}/{}\nkind: {}\nspec:\n  ^", crd.group, version.name, crd.kind);
            let mut labels = list_labels(Manifests, &text);
            labels.sort();
            let properties = &version.schema.get_field("spec").unwrap().properties;
            assert_eq!(labels, Vec::from_iter(properties.iter().map(|(name, _)| name.as_str())), "{text}");
        }
    }
}

#[test]
fn kind_in_other_group_has_only_common_fields() {
    let header = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";
    assert_eq!(complete(Manifests, &format!("{header}spec:\n  ^")), None);
    assert_eq!(list_labels(Manifests, &format!("{header}^")), ["metadata"]);
    assert_eq!(list_labels(Manifests, "^"), ["apiVersion", "kind", "metadata"]);
}

#[test]
fn kind_and_api_version_narrow_each_other() {
    assert_eq!(list_labels(Manifests, "apiVersion: ^\nkind: MCPGRoute"), ["mcpg.dev/v1alpha1"]);
    assert_eq!(
        list_labels(Manifests, "apiVersion: cert-manager.io/v1\nkind: ^"),
        ["Certificate", "ClusterIssuer", "Issuer"]
    );

    let api_versions = list_labels(Manifests, "apiVersion: mcpg^");
    assert_eq!(api_versions.iter().filter(|&label| label == "mcpg.dev/v1alpha1").count(), 1);
    assert!(api_versions.contains(&"v1".into()));
    for (kind, text) in
        [(Manifests, "kind: ^"), (Settings, "validations:\n- kinds:\n  - ^"), (Settings, "exceptions:\n- kind: ^")]
    {
        let kinds = list_labels(kind, text);
        assert!(["MCPGTenant", "Namespace", "Certificate"].iter().all(|&kind| kinds.contains(&kind.into())));
    }
}

#[test]
fn completion_uses_crds_of_caller() {
    let crd = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget}
  versions:
    - {name: v1, schema: {openAPIV3Schema: {properties: {mode: {type: string, enum: ['off', 'a, b', fast]}}}}}
    - {name: v2, schema: {openAPIV3Schema: {properties: {mode: {type: integer, enum: [1, 2]}}}}}";
    let mut crds = CrdRegistry::built_in();
    mcpg_check::load_crds(&mut crds, &SourceFile::new("crd.yaml", crd)).unwrap();
    let list_insertions = |marked_text| -> Vec<_> {
        let (text, offset) = split_marker(marked_text);
        let items = Document::new(&text, Manifests, &crds).complete(offset).unwrap().items;
        items.into_iter().map(|item| item.insert_text).collect()
    };
    assert_eq!(list_insertions("apiVersion: example.com/v1\nkind: ^"), ["Widget"]);
    assert_eq!(list_insertions("kind: Widget\nmode: ^"), ["\"off\"", "\"a, b\"", "fast"]);
    assert_eq!(list_insertions("apiVersion: example.com/v2\nkind: Widget\nmode: ^"), ["1", "2"]);
}

#[test]
fn rule_ids_include_custom_rules() {
    for prefix in ["rules:\n  ^", "exceptions:\n  - rule: custom.^"] {
        assert_eq!(list_labels(Settings, &format!("{prefix}{CUSTOM_RULES}"))[..5], CUSTOM_RULE_IDS);
    }
}

#[test]
fn rule_ids_are_valid_in_settings() {
    let labels = list_labels(Settings, "rules:\n  ^");
    assert!(labels.contains(&"quota.replicas".into()));
    let text: String = labels.iter().map(|rule_id| format!("  '{rule_id}': warn\n")).collect();
    let text = format!("rules:\n{text}");
    let modules: Vec<_> = registry::leaf_modules().collect();
    registry::parse_settings(&mcpg_yaml::parse_documents(&text).unwrap()[0], &modules).unwrap();
}

#[test]
fn project_file_has_its_own_keys() {
    assert_eq!(list_labels(Project, "exclude: []\n^"), ["settings", "sources", "allowRemote", "clusters"]);
    assert_eq!(list_labels(Project, "clusters:\n  prod:\n    ^"), ["paths", "context", "variables"]);
}

#[test]
fn test_file_completes_cases_and_inline_objects() {
    assert_eq!(
        list_labels(PolicyTest, "cases:\n  - name: a\n    ^"),
        ["expect", "object", "oldObject", "now", "userInfo"]
    );
    let text = "cases:\n  - oldObject:\n      kind: MCPGGateway\n      spec: {image: {pullPolicy: ^}}";
    assert_eq!(list_labels(PolicyTest, text), ["Always", "IfNotPresent", "Never"]);
}

#[test]
fn test_file_completes_rules_that_can_have_findings() {
    let ((text, offset), crds) = (split_marker("cases:\n  - expect: {denied: [^]}"), CrdRegistry::built_in());
    let document = Document { settings_text: Some(CUSTOM_RULES), ..Document::new(&text, PolicyTest, &crds) };
    let labels: Vec<_> = document.complete(offset).unwrap().items.into_iter().map(|item| item.label).collect();
    assert_eq!(labels[..5], CUSTOM_RULE_IDS);
    assert!(labels.contains(&"object.malformed".into()));
    assert!(!labels.contains(&"metadata.settings.keySyntax".into()));
}

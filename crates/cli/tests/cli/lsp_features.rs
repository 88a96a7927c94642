//! Hover, completion, go to definition and code actions of `lsp`.

use std::fs;

use mcpg_testbed::{repository_path, wait_until};
use serde_json::{Value, json};

use crate::flux_support::REPOSITORY_URL;
use crate::lsp_support::{LspClient, build_route};
use crate::support::{TestRepository, build_gateway, build_tenant, write_script};

/// Returns the zero-based line and column of the end of the first `prefix` in the ASCII `text`.
#[track_caller]
fn find_position(text: &str, prefix: &str) -> (usize, usize) {
    let before = &text[..text.find(prefix).expect("the text contains the prefix") + prefix.len()];
    (before.matches('\n').count(), before.rsplit('\n').next().map_or(0, str::len))
}

fn list_labels(completions: &Value) -> Vec<&str> {
    completions.as_array().into_iter().flatten().filter_map(|item| item["label"].as_str()).collect()
}

fn request_actions(client: &mut LspClient, path: &str, line: usize, context: Value) -> Value {
    let position = json!({"line": line, "character": 0});
    let document = json!({"uri": client.to_uri(path)});
    let params = json!({"textDocument": document, "range": {"start": position, "end": position}, "context": context});
    client.send_request("textDocument/codeAction", params).expect("the request succeeds")
}

/// Returns the ASCII `text` with the sorted `edits` applied.
fn apply_edits(text: &str, edits: &Value) -> String {
    let to_offset = |position: &Value| {
        let [line, column] = ["line", "character"].map(|key| position[key].as_u64().expect("it is a number") as usize);
        text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
    };
    let mut edited_text = text.to_owned();
    for edit in edits.as_array().expect("the edits are an array").iter().rev() {
        let range = to_offset(&edit["range"]["start"])..to_offset(&edit["range"]["end"]);
        edited_text.replace_range(range, edit["newText"].as_str().expect("`newText` is a string"));
    }
    edited_text
}

#[test]
fn hover_explains_rule_on_finding_and_field_elsewhere() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3))]);
    let mut client = LspClient::start(&repository);
    client.open_document("gateway.yaml", &build_gateway(4));
    client.wait_for_check();
    for (position, expected) in [((6, 12), "`quota.replicas`: deny"), ((6, 4), "`replicas`: integer")] {
        let hover = client.request_at_position("hover", "gateway.yaml", position);
        assert!(hover["contents"]["value"].as_str().unwrap().starts_with(expected), "{hover}");
    }
}

#[test]
fn completion_depends_on_format_of_file() {
    let repository =
        TestRepository::new([(".mcpg-policy.yaml", "settings: config/rules.yaml"), ("config/rules.yaml", "")]);
    let mut client = LspClient::start(&repository);
    for (path, text, label) in [
        ("gateway.yaml", "kind: MCPGGateway\nspec:\n  repl", "replicas"),
        ("config/rules.yaml", "rules:\n  quota.", "quota.replicas"),
        (".mcpg-policy.yaml", "excl", "exclude"),
        ("quota.test.yaml", "cases:\n  - exp", "expect"),
    ] {
        client.open_document(path, text);
        let completions = client.request_at_position("completion", path, find_position(text, text));
        assert!(list_labels(&completions).contains(&label), "{path}: {completions}");
    }
}

#[test]
fn completion_replaces_typed_prefix_while_check_runs() {
    let repository = TestRepository::new([
        ("kustomization.yaml", "resources: [gateway.yaml]\nnamePrefix: a-\n".into()),
        ("gateway.yaml", build_gateway(1)),
        ("../no-programs/running", String::new()),
    ]);
    let script = "echo > \"$PATH/started\"\nwhile [[ -e $PATH/running ]]; do /bin/sleep 0.05; done\nexit 1";
    write_script(&repository.resolve_path("../no-programs/kustomize"), script);
    let mut client = LspClient::start(&repository);
    wait_until("kustomize starts", || Ok(repository.resolve_path("../no-programs/started").exists())).unwrap();

    let text = "kind: MCPGGateway\nspec:\n  repl\n";
    client.open_document("new.yaml", text);
    let completions = client.request_at_position("completion", "new.yaml", (2, 6));
    let item = completions.as_array().unwrap().iter().find(|item| item["label"] == "replicas").unwrap();
    assert_eq!(apply_edits(text, &json!([item["textEdit"]])), "kind: MCPGGateway\nspec:\n  replicas: \n");
    assert!(client.publications.is_empty());

    fs::remove_file(repository.resolve_path("../no-programs/running")).unwrap();
    client.wait_for_check();
    assert!(client.format_diagnostics().contains(&"deny error kustomization.yaml:1:1".into()));
}

#[test]
fn definition_follows_references_of_fleet() {
    let repository = TestRepository::from_directory(&repository_path("examples/fleet"));
    let repository = repository.with_remote(REPOSITORY_URL).with_renderers();
    let mut client = LspClient::start(&repository);
    for (path, prefix, target_path, target_name) in [
        ("tenants/payments/base/route.yaml", "gatewayRef: {name: ", "platform/base/gateway.yaml", "shared"),
        ("platform/base/gateway.yaml", "pluginSetR", "platform/base/gateway.yaml", "base"),
        ("platform/base/gateway.yaml", "- id: ", "platform/base/plugins.yaml", "audit-log"),
        ("platform/base/certificate.yaml", "issuerRef", "infrastructure/issuers/letsencrypt.yaml", "letsencrypt"),
        ("clusters/staging/tenants.yaml", "dependsOn:\n    - name: ", "clusters/staging/platform.yaml", "platform"),
        ("clusters/staging/platform.yaml", "sourceRef", "clusters/staging/flux-system/gotk-sync.yaml", "flux-system"),
    ] {
        let text = repository.read_file(path);
        client.open_document(path, &text);
        let locations = client.request_at_position("definition", path, find_position(&text, prefix));
        let [location] = &locations.as_array().cloned().unwrap_or_default()[..] else { panic!("{path}: {locations}") };
        assert_eq!(location["uri"], client.to_uri(target_path));
        let marked_text =
            apply_edits(&repository.read_file(target_path), &json!([{"range": location["range"], "newText": "^"}]));
        assert_eq!(marked_text.replace("name: ^", &format!("name: {target_name}")), repository.read_file(target_path));
    }
}

#[test]
fn definition_uses_deployed_namespace_and_is_null_without_target() {
    let repository = TestRepository::new([
        ("a/kustomization.yaml", "resources: [route.yaml]\nnamespace: research\n".into()),
        ("a/route.yaml", build_route()),
        ("b/route.yaml", build_route()),
        ("payments.yaml", build_gateway(1)),
        ("research.yaml", build_gateway(1).replace("payments", "research")),
    ])
    .with_kubectl();
    let mut client = LspClient::start(&repository);
    for (path, expected) in [("a/route.yaml", "research.yaml:4:9"), ("b/route.yaml", "payments.yaml:4:9")] {
        client.open_document(path, &build_route());
        let locations = client.request_at_position("definition", path, (4, 23));
        let format_location =
            |location: &Value| client.format_location(location["uri"].as_str().unwrap(), &location["range"]);
        assert_eq!(Vec::from_iter(locations.as_array().unwrap().iter().map(format_location)), [expected]);
    }
    assert_eq!(client.request_at_position("definition", "b/route.yaml", (5, 4)), Value::Null);
    client.change_document("b/route.yaml", &build_route().replace("checkout", "missing"));
    assert_eq!(client.request_at_position("definition", "b/route.yaml", (4, 23)), Value::Null);
}

#[test]
fn quick_fix_is_preferred_only_if_safe() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3))]);
    let mut client = LspClient::start(&repository);
    let uri = client.to_uri("gateway.yaml");
    for (replicas, rule, is_safe, fixed_replicas) in
        [("4", "quota.replicas", false, 3), ("'2'", "object.malformed", true, 2)]
    {
        let text = build_gateway(replicas);
        client.open_document("gateway.yaml", &text);
        let context = json!({"diagnostics": [], "triggerKind": 2});
        assert_eq!(request_actions(&mut client, "gateway.yaml", 5, context.clone()), json!([]));
        let actions = request_actions(&mut client, "gateway.yaml", 6, context);
        let [action] = &actions.as_array().unwrap()[..] else { panic!("{actions}") };
        assert_eq!((&action["kind"], &action["isPreferred"]), (&json!("quickfix"), &json!(is_safe)));
        assert_eq!(action["diagnostics"][0]["code"], rule);
        assert_eq!(apply_edits(&text, &action["edit"]["changes"][&uri]), build_gateway(fixed_replicas));
        client.close_document("gateway.yaml");
    }
}

#[test]
fn fix_all_repairs_document_that_makes_lookups_fail() {
    let repository = TestRepository::new([("gateway.yaml", build_gateway(1)), ("tenant.yaml", build_tenant(3))]);
    let mut client = LspClient::start(&repository);
    let text = build_tenant(3).replace(": 3", ": '2'");
    client.open_document("tenant.yaml", &text);
    client.assert_diagnostics(&["deny object.malformed tenant.yaml:10:28"]);
    let actions = request_actions(&mut client, "tenant.yaml", 0, json!({"diagnostics": [], "only": ["source.fixAll"]}));
    assert_eq!(apply_edits(&text, &actions[0]["edit"]["changes"][client.to_uri("tenant.yaml")]), build_tenant(2));
}

#[test]
fn fix_all_is_versioned_and_applies_only_safe_fixes_of_its_file() {
    let build_text = |replicas, label| {
        build_gateway(replicas)
            .replace("spec:", &format!("  labels: {{a: {label}}} # note\nspec:"))
            .replace('\n', "\r\n")
    };
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3).replace(": 3", ": 3\n    maxRoutes: '5'"))]);
    let capabilities = json!({"workspace": {"workspaceEdit": {"documentChanges": true}}});
    let mut client = LspClient::spawn(&repository).initialize(&[""], capabilities);
    client.open_document("gateway.yaml", "");
    let text = build_text("'2'", "1");
    let version = client.change_document("gateway.yaml", &text);

    let actions =
        request_actions(&mut client, "gateway.yaml", 0, json!({"diagnostics": [], "only": ["source.fixAll"]}));
    let [action] = &actions.as_array().unwrap()[..] else { panic!("{actions}") };
    let [change] = &action["edit"]["documentChanges"].as_array().unwrap()[..] else { panic!("{action}") };
    assert_eq!(change["textDocument"], json!({"uri": client.to_uri("gateway.yaml"), "version": version}));
    assert_eq!(apply_edits(&text, &change["edits"]), build_text("2", "\"1\""));

    client.open_document("tenant.yaml", &build_tenant(3));
    client.change_document("gateway.yaml", &build_gateway(4));
    assert_eq!(
        request_actions(&mut client, "gateway.yaml", 6, json!({"diagnostics": [], "only": ["source"]})),
        json!([])
    );
}

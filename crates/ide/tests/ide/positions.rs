//! Finding the field at the cursor in incomplete YAML, and the text that a completion replaces.

use mcpg_ide::DocumentKind::{Manifests, Settings};

use crate::support::{GATEWAY, apply_completion, complete, list_labels};

const SERVICE_TYPES: [&str; 3] = ["ClusterIP", "NodePort", "LoadBalancer"];

/// Asserts that accepting `label` in each `spec` of a gateway gives the expected one, with both line endings.
#[track_caller]
fn assert_spec_completions(cases: &[(&str, &str, &str)]) {
    for (spec, label, expected_spec) in cases {
        for line_ending in ["\n", "\r\n"] {
            let build_text = |spec| format!("# café ☕\n{GATEWAY}{spec}").replace('\n', line_ending);
            assert_eq!(apply_completion(Manifests, &build_text(spec), label), build_text(expected_spec));
        }
    }
}

#[test]
fn completion_replaces_whole_word() {
    assert_spec_completions(&[
        ("  rep^lcas: 2\n", "replicas", "  replicas: 2\n"),
        ("  ^replcas: 2\n", "replicas", "  replicas: 2\n"),
        ("  replcas^ : 2\n", "replicas", "  replicas : 2\n"),
        ("  rep^lcas\n", "replicas", "  replicas: \n"),
        ("  rép^lcas # é\n", "replicas", "  replicas:  # é\n"),
        ("  rep^ 2\n", "replicas", "  replicas:  2\n"),
        ("  service:\n    type: Node^Prt # public\n", "NodePort", "  service:\n    type: NodePort # public\n"),
        ("  service: {ty^p: NodePort}", "type", "  service: {type: NodePort}"),
        ("  service: {type: N^x, port: 1}", "NodePort", "  service: {type: NodePort, port: 1}"),
    ]);
}

#[test]
fn completion_adds_missing_syntax() {
    assert_spec_completions(&[
        ("  ^\n", "replicas", "  replicas: \n"),
        ("  ser^", "service", "  service:"),
        ("  service:\n    type:^\n", "NodePort", "  service:\n    type: NodePort\n"),
        ("  service: {^}", "annotations", "  service: {annotations: }"),
        ("  service: {port: 1, type: ^}", "NodePort", "  service: {port: 1, type: NodePort}"),
        ("  secretMounts:\n  -^", "name", "  secretMounts:\n  - name: "),
        ("  secretMounts:\n    na^", "name", "  secretMounts:\n    - name: "),
        ("  secretMounts:\n    - name: a\n    ^", "name", "  secretMounts:\n    - name: a\n    - name: "),
    ]);
    let apply = |marked_text, label| apply_completion(Settings, marked_text, label);
    assert_eq!(apply("validations: [{kinds: ^}]", "MCPGRoute"), "validations: [{kinds: [MCPGRoute]}]");
    assert_eq!(apply("rules:\n  ^", "*"), "rules:\n  \"*\": ");
}

#[test]
fn completion_keeps_quotes_and_closes_them() {
    assert_spec_completions(&[
        ("  \"rep^lcas\": 2", "replicas", "  \"replicas\": 2"),
        ("  'rep^'\n", "replicas", "  'replicas': \n"),
        ("  service:\n    type: \"^\"\n", "NodePort", "  service:\n    type: \"NodePort\"\n"),
        ("  service: {type: 'No^}\n", "NodePort", "  service: {type: 'NodePort'}\n"),
    ]);
    assert_eq!(complete(Settings, "airGapped: \"^\""), None);
}

#[test]
fn completion_quotes_strings_in_json() {
    let build_text = |fields| format!("{{\n\t\"kind\":\"MCPGGateway\",\n\t\"spec\": {{{fields}}}\n}}");
    let apply = |fields, label| apply_completion(Manifests, &build_text(fields), label);
    assert_eq!(apply("rep^", "replicas"), build_text("\"replicas\": "));
    assert_eq!(apply("\"service\":{\"type\":^}", "NodePort"), build_text("\"service\":{\"type\": \"NodePort\"}"));
    assert_eq!(apply("\"autoscaling\":{\"enabled\": ^}", "true"), build_text("\"autoscaling\":{\"enabled\": true}"));
}

#[test]
fn completion_finds_field_in_any_style() {
    let texts = [
        "spec:\n  service:\n    type: ^\nkind: MCPGGateway",
        "\u{feff}kind: 'MCPGGateway' # a: [\nspec:\n\n# comment\n    service:\n     type:\n       ^",
        "{kind: MCPGGateway, spec: {config: {a: [b, {c: \"]}\"}]}, service: {type: ^}}}",
        "kind: MCPGGateway\nspec: {\n  service: {\n    port: 1,\n    type: ^\n  }\n}",
        "kind: MCPGGateway\nspec: &spec !!map\n  service: &service\n    <<: *base\n    type: !!str ^",
        "kind: MCPGRoute\nspec: [\n---\nkind: MCPGGateway\nspec: {service: {type: ^}}\n---\nkind: MCPGRoute",
        "kind: MCPGGateway\nspec:\n  config:\n    a: |\n      b: [\n\n      \"\n  service:\n    type: ^",
        "kind: List\nitems:\n  - kind: MCPGRoute\n  - kind: MCPGGateway\n    spec:\n      service: {type: ^}",
        "items:\n- apiVersion: mcpg.dev/v1alpha1\n  kind: MCPGGateway\n  spec: {service: {type: ^}}\nkind: List",
        "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGGatewayList\nitems: [{spec: {service: {type: ^}}}]",
    ];
    for text in texts {
        assert_eq!(list_labels(Manifests, text), SERVICE_TYPES, "{text}");
    }
}

#[test]
fn completion_finds_field_next_to_broken_line() {
    let broken_lines = [
        "  replic",
        "  replicas 2",
        "  replicas: \"2",
        "  'replicas: 2",
        "  image: {tag: 1",
        "  acceptedRouteNamespaces: [a, {b",
        "  image: {tag: 1]}}",
        "  image: a: b",
        "  - item",
        "\treplicas: 2",
        " replicas: 2",
        "     replicas: 2",
    ];
    for line in broken_lines {
        let text = format!("spec:\n  config: {{}}\n{line}\n  service:\n    type: ^\n{line}\nkind: MCPGGateway\n");
        assert_eq!(list_labels(Manifests, &text), SERVICE_TYPES, "{text}");
    }
    assert_eq!(list_labels(Manifests, &format!("{GATEWAY}  service\n    type: ^")), SERVICE_TYPES);
    assert_eq!(list_labels(Manifests, &format!("{GATEWAY}  service: {{\n    port: 1\n    type: ^")), SERVICE_TYPES);
}

#[test]
fn completion_selects_parent_by_column() {
    let list =
        |line: &str| list_labels(Manifests, &format!("{GATEWAY}  secretMounts:\n  - name: a\n{line}\n  config: {{}}"));
    assert_eq!(list("    ^"), ["mountPath"]);
    assert_eq!(list("  - ^"), ["mountPath", "name"]);
    assert!(list("  ^").contains(&"replicas".into()));
    assert_eq!(list("^"), ["metadata", "status"]);
}

#[test]
fn completion_is_absent_where_nothing_can_be_inserted() {
    let specs = [
        "  # rep^",
        "  service:\n    type: NodePort # ^",
        "  service:\n    type: NodePort ^",
        "  service:\n    type: NodePort\n      ^",
        "  service:\n    type: \"NodePort\"^",
        "  service:\n    type: ^ NodePort",
        "  service:\n    type: &anchor^",
        "  service: ^",
        "  service: {} ^",
        "  service: |\n    ty^",
        "  service: >-\n    text\n    ^",
        " ^ replicas: 1",
        "  config:\n    ^",
        "  unknown:\n    ^",
        "---^\n",
    ];
    for spec in specs {
        assert_eq!(complete(Manifests, &format!("{GATEWAY}{spec}")), None, "{spec}");
    }
}

#[test]
fn completion_is_absent_past_nesting_limit() {
    let build_text = |depth| format!("{}{{kind: MCPGGateway, ^", "{items: [".repeat(depth));
    assert!(complete(Manifests, &build_text(60)).is_some());
    assert_eq!(complete(Manifests, &build_text(100_000)), None);
}

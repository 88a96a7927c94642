//! File encodings, YAML and JSON syntax, and input limits.

use serde_json::Value;

use crate::support::{TestRepository, build_gateway, build_tenant};

/// Returns `(name, bytes)` for each encoding of one gateway and one tenant that kubectl accepts.
///
/// The gateway has 5 replicas, and the tenant allows 3.
pub(crate) fn build_encodings() -> Vec<(&'static str, Vec<u8>)> {
    let objects = [build_gateway(5), build_tenant(3)];
    let stream = objects.join("---\n");
    let json = objects.clone().map(|yaml| mcpg_yaml::parse_documents(&yaml).expect("YAML")[0].to_json());
    let pretty = json.clone().map(|json| format!("{:#}", json.parse::<Value>().expect("JSON")));
    let items = objects.clone().map(|object| format!("- {}\n", object.trim_end().replace('\n', "\n  "))).concat();
    let item_without_type =
        objects[0].replace("apiVersion: mcpg.dev/v1alpha1\nkind: MCPGGateway\n", "- ").replace('\n', "\n  ");
    let crlf_with_bom = format!("\u{feff}---\n{stream}").replace('\n', "\r\n");
    let texts = [
        ("plain", stream.clone()),
        ("CRLF and a byte-order mark", crlf_with_bom.clone()),
        ("empty documents", format!("---\n# nothing\n---\n\n--- # next\n{stream}...\n---\n")),
        ("no final line break", stream.trim_end().into()),
        ("List", format!("apiVersion: v1\nitems:\n{items}kind: List\n")),
        (
            "typed list",
            format!(
                "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGGatewayList\nitems:\n{item_without_type}\n---\n{}",
                objects[1]
            ),
        ),
        ("JSON list", format!(r#"{{"apiVersion":"v1","kind":"List","items":[{}]}}"#, json.join(","))),
        ("concatenated JSON", json.concat()),
        ("JSON with tabs", pretty.join("\n").replace("  ", "\t")),
        ("octal", stream.replace("replicas: 5", "replicas: 05")),
        ("hexadecimal", stream.replace("replicas: 5", "replicas: 0x5")),
        ("an integral float", stream.replace("replicas: 5", "replicas: 0.5e1")),
        ("a merge key", stream.replace("replicas: 5", "<<: [{replicas: &five 5}, {replicas: 1}]")),
        ("null fields", stream.replace("  namespace: payments\n", "  namespace: payments\n  annotations:\n")),
    ];
    let encoded = [
        ("UTF-16 from PowerShell", crlf_with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("big-endian UTF-16", crlf_with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("a Latin-1 comment", [b"# caf\xe9\n", stream.as_bytes()].concat()),
    ];
    texts.into_iter().map(|(name, text)| (name, text.into_bytes())).chain(encoded).collect()
}

#[test]
fn findings_are_identical_for_every_encoding() {
    for (encoding, bytes) in build_encodings() {
        let repository = TestRepository::new([("all.yaml", &bytes)]);
        for output in [repository.run_check(""), repository.run_with_stdin(&bytes, "check --format json -")] {
            let report = output.parse_json();
            assert_eq!((output.exit_code, output.format_findings().len()), (1, 1), "{encoding}: {output:?}");
            assert_eq!(report["findings"][0]["path"], "spec.replicas", "{encoding}");
            assert_eq!(report["summary"]["checked"], 2, "{encoding}");
        }
    }
}

#[test]
fn locations_are_identical_for_every_encoding_and_line_ending() {
    let plain = build_gateway(5).replace("  replicas: 5\n", "  <<: {podAnnotations: {é: 日本}, replicas: 5}\n");
    let text = plain.replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16, plain.replace('\n', "\r").into_bytes()] {
        let repository = TestRepository::new([("a.yaml", bytes), ("tenant.yaml", build_tenant(3).into())]);
        repository.run_check("").assert_findings(1, &["deny quota.replicas a.yaml:7:43"]);
    }
}

#[test]
fn syntax_error_skips_only_its_document() {
    let repository =
        TestRepository::new([("all.yaml", format!("{}---\na: b: c\n---\n{}", build_gateway(5), build_tenant(3)))]);
    repository
        .run_check("")
        .assert_findings(2, &["deny quota.replicas all.yaml:7:13"])
        .assert_error("--> all.yaml:13:5");
}

#[test]
fn missing_document_separator_is_error() {
    let repository = TestRepository::new([("all.yaml", build_gateway(5) + "apiVersion: v1\nkind: ConfigMap\n")]);
    repository.run_check("").assert_error("duplicate key \"kind\"\n  --> all.yaml:13:1\n  --> all.yaml:2:1");
}

#[test]
fn alias_expansion_and_depth_limits_are_enforced() {
    let build_level = |depth: usize| format!("l{0}: &l{0} [{1}]\n", depth + 1, format!("*l{depth},").repeat(9));
    let exponential_aliases = format!("l0: &l0 x\n{}", (0..40).map(build_level).collect::<String>());
    TestRepository::empty().run_with_stdin(exponential_aliases, "check -").assert_error("aliases expand");
    for (opening, closing) in [("[", "]"), ("{\"a\":", "}"), ("- ", ""), ("{a: ", "}")] {
        let nested = [opening.repeat(200_000), closing.repeat(200_000)].join("1");
        TestRepository::empty().run_with_stdin(nested, "check -").assert_error("nest more than 128 levels");
    }
}

#[test]
fn file_size_limit_is_enforced() {
    let repository = TestRepository::new([("large.json", ""), ("tenant.yaml", &build_tenant(3))]);
    let file = std::fs::File::options().write(true).open(repository.resolve_path("large.json")).unwrap();
    file.set_len(256 << 20).unwrap();
    repository.run_check("").assert_findings(0, &[]);
    file.set_len((256 << 20) + 1).unwrap();
    repository.run_check("").assert_error("cannot read large.json: the input is larger than 256 MiB");
}

//! CRD schema validation, compared with a kube-apiserver that has the same CRD.

use anyhow::Result;
use mcpg_testbed::{ApiServer, wait_until};

use crate::support::{CliOutput, TestRepository, build_gateway, build_tenant};

const CRD: &str = r#"
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: samples.example.com}
spec:
  group: example.com
  names: {kind: Sample, plural: samples}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object, properties: {name: {type: string, maxLength: 10}}}
            spec:
              type: object
              properties:
                interval: {type: string, pattern: '^(\d+(ms|s|m|h))+$'}
                host: {type: string, pattern: '[\w-.]{2}', maxLength: 3}
                count: {type: integer, format: int32, minimum: 1}
                share: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true}
                surge: {x-kubernetes-int-or-string: true, minimum: 10}
                env: {type: object, additionalProperties: {type: string}, minProperties: 1}
                zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties: {port: {type: integer}, protocol: {type: string, default: TCP}}
                modes: {type: array, items: {type: string, default: auto, enum: [auto, manual]}}
                limits: {type: object, additionalProperties: {type: integer, default: 1}, minProperties: 1}
                extras:
                  type: array
                  x-kubernetes-preserve-unknown-fields: true
                  items: {type: object, properties: {id: {type: integer}}}
                tier: {type: string, nullable: true, enum: [gold, null]}
                note: {type: string, nullable: true}
                ratio: {type: number, enum: [1, 1.5]}
                size: {type: integer, multipleOf: 4}
                step: {type: number, multipleOf: 0.1}
                source:
                  type: object
                  properties: {git: {type: string}, oci: {type: string}, insecure: {type: boolean}}
                  oneOf: [{required: [git]}, {required: [oci]}]
                  not: {required: [git, insecure]}
                cpu: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                code: {type: string, anyOf: [{pattern: ^a}, {pattern: ^b}], allOf: [{minLength: 2}]}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                range:
                  type: object
                  properties: {min: {type: integer}, max: {type: integer, default: 10}}
                  x-kubernetes-validations:
                    - {rule: self.min <= self.max, message: min exceeds max, fieldPath: .min}
                    - {rule: self.max <= 100, messageExpression: "self.max > 999 ? '' : 'max is %d'.format([self.max])"}
                escaped:
                  type: object
                  properties: {max-age: {type: integer}, namespace: {type: string}, a.b/c__d: {type: boolean}}
                  x-kubernetes-validations:
                    - {rule: "!has(self.max__dash__age) || self.max__dash__age > 0", fieldPath: "['max-age']"}
                    - {rule: "!has(self.__namespace__)", message: has namespace}
                    - {rule: "self.?a__dot__b__slash__c__underscores__d.orValue(true)", message: is false}
                timeout:
                  type: string
                  format: duration
                  x-kubernetes-validations: [{rule: "self <= duration('1m')", message: is too long}]
                typed:
                  type: object
                  properties:
                    start: {type: string, format: date, default: "2027-03-01"}
                    end: {type: string, format: date-time, default: "2027-03-02T00:00:00Z"}
                    key: {type: string, format: byte, default: YWI=}
                    weights: {type: array, maxItems: 9, items: {type: number}, default: []}
                  x-kubernetes-validations:
                    - {rule: self.start < self.end, message: ends too early}
                    - {rule: size(self.key) == 2, message: has the wrong key size}
                    - {rule: "self.weights.all(weight, weight / 2.0 < 1.0)", message: has a large weight}
                release:
                  type: object
                  properties:
                    url: {type: string, maxLength: 99, default: "https://example.com"}
                    version: {type: string, maxLength: 99, default: 1.0.0}
                    channel: {type: string, maxLength: 99, nullable: true}
                  x-kubernetes-validations:
                    - {rule: "url(self.url).getScheme() == 'https'", message: is not HTTPS}
                    - {rule: "semver(self.version).major() > 0", message: is unstable}
                    - rule: "!has(self.channel) || !format.dns1123Label().validate(self.channel).hasValue()"
                      message: has an invalid channel
                owner:
                  type: string
                  x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]
                revision:
                  type: integer
                  x-kubernetes-validations:
                    - {rule: "self <= oldSelf.orValue(0) + 1", optionalOldSelf: true, message: skips a revision}
                tags:
                  type: array
                  maxItems: 9
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 9}
                  x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]
                volumes:
                  type: array
                  maxItems: 9
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, size: {type: integer}}
                    x-kubernetes-validations: [{rule: self.size >= oldSelf.size, message: cannot shrink}]
"#;

const VALID_SPECS: &[&str] = &[
    "interval: 1h30m, host: '!a.'",
    "count: 1, share: 0.5",
    "surge: 5%, env: {a: b}",
    "zones: [a, b]",
    "ports: [{port: 53}, {port: 53, protocol: UDP}]",
    "modes: [manual, null], limits: {a: null}",
    "extras: [{id: 1, unknown: {a: b}}]",
    "tier: gold, note: null, ratio: 1.0",
    "size: -8, step: 0.3",
    "source: {oci: a, insecure: true}, cpu: 1, code: bb",
    "template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: 'Any:Name'}, spec: {a: b}}",
    "range: {min: 10}, escaped: {max-age: 1, a.b/c__d: true}",
    "timeout: 59s, typed: {weights: [1, 1.5]}",
    "release: {url: 'https://example.com/a', version: 1.2.3, channel: null}",
    "owner: a, revision: 1, tags: [a], volumes: [{name: a}]",
];

const INVALID_SPECS: &[(&str, &str)] = &[
    ("interval: 1d", r"spec.interval: must match ^(\d+(ms|s|m|h))+$"),
    ("interval: ٣m", r"spec.interval: must match ^(\d+(ms|s|m|h))+$"),
    ("release: {url: 'http://example.com'}", "spec.release: is not HTTPS"),
    ("release: {version: 0.9.0}", "spec.release: is unstable"),
    ("release: {channel: Stable}", "spec.release: has an invalid channel"),
    ("host: abcd", "spec.host: its length must be at most 3"),
    ("count: 0", "spec.count: must be at least 1"),
    ("share: 0", "spec.share: must be above 0"),
    ("share: 1", "spec.share: must be below 1"),
    ("surge: 9", "spec.surge: must be at least 10"),
    ("env: {}", "spec.env: its length must be at least 1"),
    ("zones: [a, b, a]", "spec.zones: item [2] repeats an earlier one"),
    (
        "ports: [{port: 53}, {port: 53, protocol: TCP}]",
        "spec.ports: item [1] has the same port and protocol as an earlier one",
    ),
    ("zones: [null]", "spec.zones[0]: must be a string, but is null"),
    ("extras: [{id: a}]", "spec.extras[0].id: must be an integer, but is a string"),
    ("tier: null", r#"spec.tier: must be "gold""#),
    ("size: 6", "spec.size: must be a multiple of 4"),
    ("step: 0.25", "spec.step: must be a multiple of 0.1"),
    ("source: {}", "spec.source: must have exactly one of git or oci"),
    ("source: {git: a, oci: b}", "spec.source: must have exactly one of git or oci"),
    ("source: {git: a, insecure: true}", "spec.source: must not match the schema that the CRD excludes"),
    ("code: cc", "spec.code: must match at least one of the CRD's alternative schemas"),
    ("code: a", "spec.code: its length must be at least 2"),
    ("template: {apiVersion: v1}", "spec.template.kind: must be a string, but is missing"),
    ("template: {apiVersion: a/b/c, kind: Pod}", "spec.template.apiVersion: is not valid as an API version"),
    ("template: {apiVersion: v1, kind: My_Pod}", "spec.template.kind: is not valid as a kind"),
    (
        "template: {apiVersion: v1, kind: Pod, metadata: {name: a/b}}",
        "spec.template.metadata.name: is not valid as an object's name",
    ),
    (
        "template: {apiVersion: v1, kind: Pod, metadata: {labels: {a: b c}}}",
        "spec.template.metadata.labels.a: is not valid as a label's value",
    ),
    ("range: {min: 11}", "spec.range.min: min exceeds max"),
    ("range: {}", r#"spec.range: min exceeds max (the rule failed with: no such key "min")"#),
    ("range: {min: a}", "spec.range.min: must be an integer, but is a string"),
    ("range: {min: 1, max: 101}", "spec.range: max is 101"),
    ("range: {min: 1, max: 1000}", "spec.range: failed rule: self.max <= 100"),
    (
        "escaped: {max-age: 0}",
        "spec.escaped.max-age: failed rule: !has(self.max__dash__age) || self.max__dash__age > 0",
    ),
    ("escaped: {namespace: a}", "spec.escaped: has namespace"),
    ("escaped: {a.b/c__d: false}", "spec.escaped: is false"),
    ("timeout: 61s", "spec.timeout: is too long"),
    ("typed: {end: '2027-03-01T01:00:00+02:00'}", "spec.typed: ends too early"),
    ("typed: {key: YQ==}", "spec.typed: has the wrong key size"),
    ("typed: {weights: [1, 2]}", "spec.typed: has a large weight"),
    ("revision: 2", "spec.revision: skips a revision"),
];

/// The spec of the object that [`UPDATES`] replace.
const STORED_SPEC: &str = "owner: a, revision: 1, tags: [a, b], volumes: [{name: a, size: 2}, {name: b, size: 5}]";

/// The new spec of each update, and its error.
const UPDATES: &[(&str, Option<&str>)] = &[
    ("owner: a, revision: 2, tags: [b, a], volumes: [{name: c, size: 1}, {name: a, size: 2}]", None),
    ("owner: b", Some("spec.owner: is immutable")),
    ("revision: 3", Some("spec.revision: skips a revision")),
    ("tags: [a, c]", Some("spec.tags: is immutable")),
    ("volumes: [{name: b, size: 4}]", Some("spec.volumes[0]: cannot shrink")),
];

const VALID_METADATA: &[&str] = &[
    "name: 1.a-b",
    "generateName: a-",
    "name: a, labels: {example.com/Team: A_b, empty: ''}, annotations: {Example.com/note: any text}",
    "name: a, finalizers: [example.com/cleanup, orphan], creationTimestamp: null",
    "name: a, ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a, controller: true}]",
];

const INVALID_METADATA: &[(&str, &str)] = &[
    ("name: ''", "metadata.name: must be a string, but is missing"),
    ("name: Check_out", "metadata.name: is not valid as an object's name"),
    ("name: a, namespace: Payments", "metadata.namespace: is not valid as a namespace's name"),
    ("name: a, labels: {version: 1.0.0+1}", "metadata.labels.version: is not valid as a label's value"),
    ("name: a, labels: {Example.com/a: b}", r#"metadata.labels["Example.com/a"]: is not valid as a label's key"#),
    ("name: a, annotations: {a/b/c: d}", r#"metadata.annotations["a/b/c"]: is not valid as an annotation's key"#),
    ("name: eleven-long", "metadata.name: its length must be at most 10"),
    ("generateName: A-", "metadata.generateName: is not valid as an object's name"),
    ("name: a, finalizers: [clean up]", "metadata.finalizers[0]: is not valid as a finalizer"),
    (
        "name: a, finalizers: [orphan, foregroundDeletion]",
        "metadata.finalizers: cannot have both orphan and foregroundDeletion",
    ),
    (
        "name: a, ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]",
        "metadata.ownerReferences[0].uid: must be a string, but is missing",
    ),
    (
        "name: a, ownerReferences: [{apiVersion: v1, kind: Event, name: a, uid: a}]",
        "metadata.ownerReferences[0].kind: an Event cannot be an owner",
    ),
    (
        "name: a, ownerReferences: [&a {apiVersion: v1, kind: Pod, name: a, uid: a, controller: true}, {<<: *a, uid: b}]",
        "metadata.ownerReferences[1].controller: can be true for only one owner",
    ),
];

/// The fields other than `metadata` of kinds that have no CRD, each with a valid name and an invalid one.
const KUBERNETES_OBJECTS: &[(&str, &str, &str)] = &[
    ("apiVersion: v1, kind: ConfigMap", "a.b", "A"),
    ("apiVersion: v1, kind: Namespace", "a-b", "a.b"),
    ("apiVersion: v1, kind: Service, spec: {type: ExternalName, externalName: a}", "a-b", "a.b"),
    ("apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole", "system:A_b", "a/b"),
    ("apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {}", "A_b", ".."),
    (
        "apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {a: b}}, \
         template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}",
        "a-b",
        "a.b",
    ),
    (
        "apiVersion: batch/v1, kind: CronJob, spec: {schedule: '@daily', \
         jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}",
        "a-name-with-52-characters-is-the-longest-that-passes",
        "a-name-with-53-characters-is-one-above-the-maximum-01",
    ),
];

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

fn build_sample(metadata: &str, spec: &str) -> String {
    format!("---\n{{apiVersion: example.com/v1, kind: Sample, metadata: {{{metadata}}}, spec: {{{spec}}}}}")
}

/// Checks `manifest` together with `crd`, as an update of `old_manifest` if there is one.
fn run_check(crd: &str, manifest: &str, old_manifest: Option<&str>) -> CliOutput {
    let files = [("crd.yaml", crd), ("new.yaml", manifest), ("old.yaml", old_manifest.unwrap_or_default())];
    let context = if old_manifest.is_some() { "--context old.yaml" } else { "" };
    TestRepository::new(files).run_check(&format!("crd.yaml new.yaml --allow-empty {context}"))
}

/// Formats each finding as `path: message`.
fn format_messages(output: &CliOutput) -> Vec<String> {
    let report = output.parse_json();
    let findings = report["findings"].as_array().into_iter().flatten();
    findings
        .map(|finding| ["path", "message"].map(|key| finding[key].as_str().unwrap_or_default()).join(": "))
        .collect()
}

/// An API server that has [`CRD`], against which the CLI is compared.
struct Comparison<'a> {
    server: &'a ApiServer,
    old_manifest: Option<&'a str>,
}

impl Comparison<'_> {
    /// Asserts that the CLI reports only `expected_error`, and that the API server accepts `manifest` without one.
    fn assert_result(&self, manifest: &str, expected_error: Option<&str>) -> Result<()> {
        let output = run_check(CRD, manifest, self.old_manifest);
        let summary = &manifest[..manifest.len().min(300)];
        assert_eq!(format_messages(&output), expected_error.as_slice(), "{summary}");
        assert_eq!(output.exit_code, i32::from(expected_error.is_some()), "{summary}: {}", output.stderr);
        assert!(output.get_note_examples("schema").is_null(), "{summary}: {}", output.stdout);

        let verb = if self.old_manifest.is_some() { "replace" } else { "create" };
        let response = self.server.run_kubectl(&[verb, "--dry-run=server", "--filename=-"], manifest)?;
        let rejections = ["is invalid", r#"namespaces "Payments" not found"#];
        match expected_error {
            None => assert!(response.succeeded, "{summary}: {}", response.stderr),
            Some(_) => {
                assert!(rejections.iter().any(|text| response.stderr.contains(text)), "{summary}: {}", response.stderr)
            }
        }
        Ok(())
    }
}

#[test]
fn schema_validation_matches_api_server() -> Result<()> {
    let server = ApiServer::start()?;
    server.apply(CRD)?;
    let creation = Comparison { server: &server, old_manifest: None };
    for spec in VALID_SPECS {
        creation.assert_result(&build_sample("name: a", spec), None)?;
    }
    for (spec, expected_error) in INVALID_SPECS {
        creation.assert_result(&build_sample("name: a", spec), Some(expected_error))?;
    }
    for metadata in VALID_METADATA {
        creation.assert_result(&build_sample(metadata, ""), None)?;
    }
    for (metadata, expected_error) in INVALID_METADATA {
        creation.assert_result(&build_sample(metadata, ""), Some(expected_error))?;
    }

    let build_annotated =
        |byte_count: usize| build_sample(&format!("name: a, annotations: {{a: {}}}", "x".repeat(byte_count - 1)), "");
    creation.assert_result(&build_annotated(MAX_ANNOTATION_BYTES), None)?;
    let size_error = "metadata.annotations: must have at most 262144 bytes, but has 262145";
    creation.assert_result(&build_annotated(MAX_ANNOTATION_BYTES + 1), Some(size_error))?;

    for (fields, valid_name, invalid_name) in KUBERNETES_OBJECTS {
        let build_object = |name| format!("---\n{{{fields}, metadata: {{name: '{name}'}}}}");
        creation.assert_result(&build_object(valid_name), None)?;
        let messages = format_messages(&run_check(CRD, &build_object(invalid_name), None));
        let name_error = messages.iter().find(|message| message.starts_with("metadata.name: is not valid as "));
        creation.assert_result(&build_object(invalid_name), Some(name_error.expect(fields)))?;
    }
    Ok(())
}

#[test]
fn built_in_schemas_accept_current_mcpg_fields() {
    let manifests = "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGCluster
metadata: {name: state}
spec:
  managed:
    image: nats:2
    replicas: 1
    resources: {limits: {cpu: '1'}, requests: {cpu: '1'}}
    storage: {size: 1Gi, storageClassName: ssd}
    tls: {issuerRef: {name: internal, kind: ClusterIssuer, group: cert-manager.io}}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {name: shared, namespace: platform}
spec:
  image: {tag: 1.0.0}
  config: {}
  envFromSecrets: [{name: keys}]
  secretMounts: [{name: keys, mountPath: /run/keys}]
  cloud: {orgSlug: a, instanceSlug: b, externalUrl: 'https://b.example/mcp', canonicalUrl: 'https://c.example/mcp'}
";
    TestRepository::new([("platform.yaml", manifests)]).run_check(". --allow-no-tenants").assert_findings(0, &[]);
}

#[test]
fn validation_rules_match_api_server_on_update() -> Result<()> {
    let server = ApiServer::start()?;
    // The stored object violates a rule that is added after its creation.
    server.apply(&CRD.replace("self.min <= self.max", "'true'"))?;
    let old_manifest = build_sample("name: a", &format!("{STORED_SPEC}, range: {{min: 11}}"));
    server.run_kubectl(&["create", "--filename=-"], &old_manifest)?.expect_success()?;
    server.apply(CRD)?;
    wait_until("the API server applies the new rule", || {
        let arguments = ["create", "--dry-run=server", "--filename=-"];
        Ok(server
            .run_kubectl(&arguments, &build_sample("name: b", "range: {min: 11}"))?
            .stderr
            .contains("min exceeds max"))
    })?;

    let update = Comparison { server: &server, old_manifest: Some(&old_manifest) };
    for &(spec, expected_error) in UPDATES {
        update.assert_result(&build_sample("name: a", spec), expected_error)?;
    }
    update.assert_result(&build_sample("name: a", "range: {min: 11}"), None)?;
    update.assert_result(&build_sample("name: a", "range: {min: 12}"), Some("spec.range.min: min exceeds max"))
}

/// Kubernetes stores the value before 1.36, and rejects it from that release on.
#[test]
fn integer_only_warns_outside_int32_range() {
    run_check(CRD, &build_sample("name: a", "count: 2147483647"), None).assert_findings(0, &[]);
    run_check(CRD, &build_sample("name: a", "count: 2147483648"), None)
        .assert_findings(0, &["warn object.malformed new.yaml:2:79"]);
}

#[test]
fn flux_placeholders_pass_schema_validation() {
    let metadata = "name: '${APP}-a', namespace: '${NS}', labels: {'${DOMAIN}/app': '${APP}'}";
    let spec = "interval: '${INTERVAL}', code: '${CODE}', range: {min: '${MIN}'}";
    run_check(CRD, &build_sample(metadata, spec), None).assert_findings(0, &[]);
}

#[test]
fn constraint_is_noted_when_it_cannot_be_evaluated() {
    let nested_loops = "lists.range(200).all(a, lists.range(200).all(b, lists.range(200).all(c, true)))";
    for (original, replacement, spec, expected_note) in [
        (r"[\w-.]{2}", "(", "host: a", "spec.host: its pattern does not compile"),
        ("^a}", "(}", "code: cc", "spec.code: its pattern does not compile"),
        ("size(self.key) == 2", "self.unheardOf()", "typed: {}", r#"there is no function "unheardOf""#),
        ("size(self.key) == 2", &format!("'{nested_loops}'"), "typed: {}", "exceeded the cost limit"),
        ("", "", "timeout: 1d", "spec.timeout: a validation rule cannot be run"),
        ("", "", "range: {min: '${MIN}'}", "spec.range: a validation rule may depend on an unknown value"),
    ] {
        let output = run_check(&CRD.replace(original, replacement), &build_sample("name: a", spec), None);
        let notes = output.assert_findings(0, &[]).get_note_examples("schema");
        assert!(notes[0].as_str().is_some_and(|note| note.contains(expected_note)), "{spec}: {notes}");
    }
}

#[test]
fn pattern_is_applied_only_below_size_limit() {
    let check = |count: usize| {
        let crd = CRD.replace(r"[\w-.]{2}", &format!("(?:a{{1000}}){{{count}}}"));
        run_check(&crd, &build_sample("name: a", "host: a"), None)
    };
    assert_eq!(check(300).exit_code, 1);
    assert!(check(500).assert_findings(0, &[]).get_note_examples("schema").to_string().contains("does not compile"));
}

#[test]
fn crd_among_files_replaces_built_in_one() {
    let source = build_git_repository("v1", "interval: 1d");
    run_check(CRD, &source, None).assert_findings(1, &["deny object.malformed new.yaml:4:18"]);
    let crd = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gitrepositories.source.toolkit.fluxcd.io}
spec:
  group: source.toolkit.fluxcd.io
  names: {kind: GitRepository}
  versions: [{name: v1, schema: {openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}}}]";
    run_check(crd, &source, None).assert_findings(0, &[]);

    let incomplete_output = run_check(&crd.replace("openAPIV3Schema", "other"), &source, None);
    assert_eq!(incomplete_output.exit_code, 1);
    assert!(incomplete_output.get_note_examples("schema").to_string().contains("a served version has no schema"));
}

#[test]
fn objects_without_rules_do_not_conflict() {
    let samples = ["count: 1", "count: 0"].map(|spec| build_sample("name: a", spec)).join("\n");
    run_check(CRD, &samples, None).assert_findings(1, &["deny object.malformed new.yaml:4:79"]);
}

/// Returns a GitRepository whose `spec` is on line 4, and starts with `fields`.
fn build_git_repository(version: &str, fields: &str) -> String {
    format!(
        "\
apiVersion: source.toolkit.fluxcd.io/{version}
kind: GitRepository
metadata: {{name: fleet, namespace: flux-system}}
spec: {{{fields}, url: 'https://git.example.com/fleet', ref: {{tag: v1.0.0}}}}
"
    )
}

#[test]
fn built_in_schema_denies_near_miss_and_warns_on_other_unknown_field() {
    for (version, fields, exit_code, expected) in [
        ("v1", "interval: 1m", 0, None),
        ("v1beta2", "interval: 1m, gitImplementation: go-git", 0, None),
        ("v1", "interval: 1m, supsend: true", 1, Some("deny schema.unknownField new.yaml:4:22")),
        ("v1", "interval: 1m, certSecretRef: {name: a}", 0, Some("warn schema.unknownField new.yaml:4:22")),
        ("v1", "interval: 1m, serviceAccountName: a, provider: azure", 0, None),
        ("v1", "interval: 1m, serviceAccountName: a", 1, Some("deny object.malformed new.yaml:4:42")),
    ] {
        run_check("", &build_git_repository(version, fields), None).assert_findings(exit_code, expected.as_slice());
    }
}

#[test]
fn missing_field_is_noted_when_unapplied_flux_patch_may_add_it() {
    let source = build_git_repository("v1", "suspend: false");
    run_check("", &source, None).assert_findings(1, &["deny object.malformed new.yaml:4:1"]);
    let kustomization = "
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: vendor, namespace: flux-system}
spec: {interval: 1m, prune: true, sourceRef: {kind: Bucket, name: vendor}, patches: [{patch: '[]'}]}";
    let notes = run_check("", &source, Some(kustomization)).assert_findings(0, &[]).get_note_examples("schema");
    assert!(notes.to_string().contains("spec.interval: a required field is missing"), "{notes}");
}

#[test]
fn missing_field_is_noted_when_overlay_is_not_rendered() {
    let kustomization = "
resources: [source.yaml]
patches: [{target: {kind: GitRepository}, patch: '- {op: add, path: /spec/interval, value: 1m}'}]";
    let source = build_git_repository("v1", "suspend: false");
    let repository =
        TestRepository::new([("kustomization.yaml", kustomization), ("source.yaml", &source)]).with_kubectl();
    assert!(repository.run_check("").assert_findings(0, &[]).get_note_examples("schema").is_null());
    assert!(repository.run_check("--as-is").assert_findings(0, &[]).get_note_examples("schema").is_array());
}

#[test]
fn errors_are_reported_in_resources_of_kustomization() {
    let run = |resource| {
        let files = [("kustomization.yaml", "{namespace: shop, resources: [a.yaml]}"), ("a.yaml", resource)];
        TestRepository::new(files).with_kubectl().run_check("")
    };
    run("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: Shop}")
        .assert_findings(1, &["deny object.malformed a.yaml:3:18"]);
    run("apiVersion: apps/v1\nKind: Deployment\nmetadata: {name: shop}").assert_error("a.yaml:2:1");
    run("apiversion: apps/v1\nkind: Deployment\nmetadata: {name: shop}").assert_error("a.yaml:1:1");
}

#[test]
fn encrypted_values_pass_schema_validation() {
    let source = build_git_repository("v1", "interval: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]'");
    let metadata = "sops: {version: 3.9.0, mac: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]'}";
    run_check("", &format!("{source}{metadata}"), None).assert_findings(0, &[]);
}

#[test]
fn metadata_is_not_validated_in_template_or_file_of_other_program() {
    let documents = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ name }}', labels: {<team>: a}}}
---
{apiVersion: backstage.io/v1alpha1, kind: Component, metadata: {name: My_Service}}
---
{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, metadata: {name: My_Component}}";
    run_check("", documents, None).assert_findings(0, &[]);
}

#[test]
fn misspelled_kind_is_denied_unless_settings_lower_it() {
    let repository = TestRepository::new([
        ("kind.yaml", build_gateway(1).replace("MCPGGateway", "MCPGGatway")),
        ("group.yaml", build_gateway(1).replace("mcpg.dev", "mcgp.dev")),
        ("settings.yaml", "rules: {schema.unknownKind: warn}".into()),
    ]);
    let output = repository.run_check("group.yaml kind.yaml");
    output.assert_findings(1, &["deny schema.unknownKind group.yaml:1:13", "deny schema.unknownKind kind.yaml:2:7"]);
    assert_eq!(output.parse_json()["findings"][1]["help"], r#"Did you mean "MCPGGateway" in "mcpg.dev/v1alpha1"?"#);
    repository
        .run_check("kind.yaml --settings settings.yaml --allow-no-tenants")
        .assert_findings(0, &["warn schema.unknownKind kind.yaml:2:7"]);
}

#[test]
fn unfinished_document_is_error_only_among_objects() {
    let tenant = build_tenant(3);
    for document in ["apiVer", "apiVersion:", "apiVersion: v1", "kind: ConfigMap", "spec: {}", "- a"] {
        TestRepository::new([("a.yaml", format!("{tenant}---\n{document}\n"))])
            .run_cli("check")
            .assert_error("needs both an apiVersion and a kind")
            .assert_error("a.yaml:12:");
    }
    let unrelated = "title: Example\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
    let files = [("tenant.yaml", format!("{tenant}---\n{{}}\n---\n# empty\n")), ("page.yaml", unrelated.into())];
    TestRepository::new(files).run_check("").assert_findings(0, &[]);
}

#[test]
fn misspelled_type_key_is_error_only_among_objects() {
    let tenant = build_tenant(3);
    for (text, expected_location) in [
        (build_gateway(1).replace("kind: MCPG", "Kind: MCPG"), "a.yaml:2:1"),
        (build_gateway(1).replace("apiVersion", "apiversion").replace("kind: MCPG", "knid: MCPG"), "a.yaml:1:1"),
        ("apiVersoin: v1\nkind: ConfigMap\nmetadata: {name: a}".into(), "a.yaml:1:1"),
        (format!("{tenant}---\napiVer: v1"), "a.yaml:12:1"),
    ] {
        TestRepository::new([("a.yaml", text)])
            .run_cli("check")
            .assert_error("Rename the key")
            .assert_error(expected_location);
    }
    let files = [("tenant.yaml", tenant.as_str()), ("values.yaml", "kinds: [Pod]\napiVersions: [v1]")];
    TestRepository::new(files).run_check("").assert_findings(0, &[]);
}

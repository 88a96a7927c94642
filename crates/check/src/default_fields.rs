//! The defaults that the API server sets in Kubernetes' own kinds before admission, where custom rules can read them.
//!
//! These kinds have no CRD, and most of their defaults are in no schema. Values that depend on the cluster, such as an
//! allocated address or the additions of an admission plugin, are not set.

use mcpg_policies::GroupVersionKind;
use mcpg_policies::model::namespace::NAME_LABEL;
use mcpg_policies::syntax::name::is_dns_label;
use mcpg_policies::syntax::oci::ImageReference;
use mcpg_policies::value::{Map, Value};

use crate::unknown::is_unknown_name;

/// Dotted paths, each with its default as JSON. A default applies only if its parent exists, and `*` is every item.
type Defaults = &'static [(&'static str, &'static str)];

const POD_SPEC: Defaults = &[
    ("dnsPolicy", r#""ClusterFirst""#),
    ("restartPolicy", r#""Always""#),
    ("schedulerName", r#""default-scheduler""#),
    ("securityContext", "{}"),
    ("terminationGracePeriodSeconds", "30"),
    ("volumes.*.configMap.defaultMode", "420"),
    ("volumes.*.downwardAPI.defaultMode", "420"),
    ("volumes.*.downwardAPI.items.*.fieldRef.apiVersion", r#""v1""#),
    ("volumes.*.ephemeral.volumeClaimTemplate.spec.volumeMode", r#""Filesystem""#),
    ("volumes.*.hostPath.type", r#""""#),
    ("volumes.*.projected.defaultMode", "420"),
    ("volumes.*.projected.sources.*.serviceAccountToken.expirationSeconds", "3600"),
    ("volumes.*.secret.defaultMode", "420"),
];

const CONTAINER: Defaults = &[
    ("env.*.valueFrom.fieldRef.apiVersion", r#""v1""#),
    ("ports.*.protocol", r#""TCP""#),
    ("resources", "{}"),
    ("terminationMessagePath", r#""/dev/termination-log""#),
    ("terminationMessagePolicy", r#""File""#),
];

const PROBE: Defaults = &[
    ("failureThreshold", "3"),
    ("grpc.service", r#""""#),
    ("periodSeconds", "10"),
    ("successThreshold", "1"),
    ("timeoutSeconds", "1"),
];

const HTTP_GET: Defaults = &[("httpGet.path", r#""/""#), ("httpGet.scheme", r#""HTTP""#)];

const DEPLOYMENT: Defaults = &[
    ("progressDeadlineSeconds", "600"),
    ("replicas", "1"),
    ("revisionHistoryLimit", "10"),
    ("strategy", "{}"),
    ("strategy.type", r#""RollingUpdate""#),
];

const DAEMON_SET: Defaults =
    &[("revisionHistoryLimit", "10"), ("updateStrategy", "{}"), ("updateStrategy.type", r#""RollingUpdate""#)];

const STATEFUL_SET: Defaults = &[
    ("persistentVolumeClaimRetentionPolicy", "{}"),
    ("persistentVolumeClaimRetentionPolicy.whenDeleted", r#""Retain""#),
    ("persistentVolumeClaimRetentionPolicy.whenScaled", r#""Retain""#),
    ("podManagementPolicy", r#""OrderedReady""#),
    ("replicas", "1"),
    ("revisionHistoryLimit", "10"),
    ("serviceName", r#""""#),
    ("updateStrategy", r#"{"rollingUpdate": {}}"#),
    ("updateStrategy.rollingUpdate.partition", "0"),
    ("updateStrategy.type", r#""RollingUpdate""#),
    ("volumeClaimTemplates.*.spec.volumeMode", r#""Filesystem""#),
];

const JOB: Defaults =
    &[("completionMode", r#""NonIndexed""#), ("manualSelector", "false"), ("parallelism", "1"), ("suspend", "false")];

const CRON_JOB: Defaults = &[
    ("concurrencyPolicy", r#""Allow""#),
    ("failedJobsHistoryLimit", "1"),
    ("jobTemplate.metadata", "{}"),
    ("successfulJobsHistoryLimit", "3"),
    ("suspend", "false"),
];

const SERVICE: Defaults =
    &[("ports.*.protocol", r#""TCP""#), ("sessionAffinity", r#""None""#), ("type", r#""ClusterIP""#)];

const NETWORK_POLICY: Defaults =
    &[("egress.*.ports.*.protocol", r#""TCP""#), ("ingress.*.ports.*.protocol", r#""TCP""#), ("podSelector", "{}")];

const NAMESPACE: Defaults = &[("spec", "{}"), ("spec.finalizers", r#"["kubernetes"]"#)];

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// Sets the defaults of `object`. An object of another kind, or a field of the wrong type, is not changed.
pub(crate) fn set_default_fields(object: &mut Value) {
    let GroupVersionKind { group, kind, .. } = GroupVersionKind::from_object(object);
    let (path, set_defaults): (_, fn(&mut Value)) = match (group, kind) {
        ("", "Namespace") => {
            apply_defaults(object, NAMESPACE);
            ("metadata", set_name_label)
        }
        ("", "Pod") => ("spec", set_pod_defaults),
        ("", "PodTemplate") => ("template", set_template_defaults),
        ("", "PersistentVolume" | "PersistentVolumeClaim") => {
            ("spec", |spec| set_default(spec, "volumeMode", "Filesystem".into()))
        }
        ("", "Service") => ("spec", set_service_defaults),
        ("", "Secret") => return set_default(object, "type", "Opaque".into()),
        ("", "ReplicationController") | ("apps", "ReplicaSet") => {
            ("spec", |spec| set_workload_defaults(spec, &[("replicas", "1")]))
        }
        ("apps", "Deployment") => ("spec", |spec| {
            set_workload_defaults(spec, DEPLOYMENT);
            set_rolling_update_defaults(spec, "strategy", ["25%".into(), "25%".into()]);
        }),
        ("apps", "DaemonSet") => ("spec", |spec| {
            set_workload_defaults(spec, DAEMON_SET);
            set_rolling_update_defaults(spec, "updateStrategy", [Value::Int(0), Value::Int(1)]);
        }),
        ("apps", "StatefulSet") => ("spec", |spec| set_workload_defaults(spec, STATEFUL_SET)),
        ("autoscaling", "HorizontalPodAutoscaler") => ("spec", |spec| set_default(spec, "minReplicas", Value::Int(1))),
        ("batch", "Job") => ("spec", set_job_defaults),
        ("batch", "CronJob") => ("spec", |spec| {
            apply_defaults(spec, CRON_JOB);
            visit_objects(spec, "jobTemplate.spec.template", &mut set_template_defaults);
        }),
        ("networking.k8s.io", "NetworkPolicy") => ("spec", set_network_policy_defaults),
        (RBAC_GROUP, "ClusterRoleBinding" | "RoleBinding") => return set_role_binding_defaults(object),
        _ => return,
    };
    visit_objects(object, path, &mut |value| set_defaults(value));
}

fn set_name_label(metadata: &mut Value) {
    if let Some(name) = metadata.get("name").filter(|name| name.as_str().is_some_and(is_dns_label)).cloned() {
        set_default(metadata, "labels", Value::Map(Map::default()));
        visit_objects(metadata, "labels", &mut |labels| set_field(labels, NAME_LABEL, &name));
    }
}

fn set_workload_defaults(spec: &mut Value, defaults: Defaults) {
    apply_defaults(spec, defaults);
    visit_objects(spec, "template", &mut set_template_defaults);
}

fn set_rolling_update_defaults<'a>(
    spec: &mut Value<'a>,
    strategy_key: &str,
    [max_surge, max_unavailable]: [Value<'a>; 2],
) {
    visit_objects(spec, strategy_key, &mut |strategy| {
        if strategy.get_str("type") == Some("RollingUpdate") {
            set_default(strategy, "rollingUpdate", Value::Map(Map::default()));
            set_default(strategy, "rollingUpdate.maxSurge", max_surge.clone());
            set_default(strategy, "rollingUpdate.maxUnavailable", max_unavailable.clone());
        }
    });
}

fn set_job_defaults(spec: &mut Value) {
    if spec.get("parallelism").is_none() {
        set_default(spec, "completions", Value::Int(1));
    }
    let backoff_limit = if spec.get("backoffLimitPerIndex").is_some() { i32::MAX.into() } else { 6 };
    set_default(spec, "backoffLimit", Value::Int(backoff_limit));
    let replacement_policy = if spec.get("podFailurePolicy").is_some() { "Failed" } else { "TerminatingOrFailed" };
    set_default(spec, "podReplacementPolicy", replacement_policy.into());
    set_workload_defaults(spec, JOB);
}

fn set_template_defaults(template: &mut Value) {
    set_default(template, "metadata", Value::Map(Map::default()));
    visit_objects(template, "spec", &mut set_pod_spec_defaults);
}

/// Sets the defaults that a Pod has in addition to those of a template.
fn set_pod_defaults(spec: &mut Value) {
    set_pod_spec_defaults(spec);
    set_default(spec, "enableServiceLinks", Value::Bool(true));
    let uses_host_network = spec.get("hostNetwork") == Some(&Value::Bool(true));
    visit_containers(spec, |container| {
        if uses_host_network {
            visit_objects(container, "ports.*", &mut |port| copy_default(port, "containerPort", "hostPort"));
        }
        let limits = container.get_path("resources.limits").and_then(Value::as_map).cloned().unwrap_or_default();
        for (resource, limit) in limits.into_iter().filter(|(_, limit)| is_known(limit)) {
            set_default(container, "resources.requests", Value::Map(Map::default()));
            visit_objects(container, "resources.requests", &mut |requests| set_field(requests, &resource, &limit));
        }
    });
}

fn set_pod_spec_defaults(spec: &mut Value) {
    apply_defaults(spec, POD_SPEC);
    visit_objects(spec, "volumes.*", &mut |volume| {
        // Every type of volume source is an object.
        if volume.as_map().is_some_and(|fields| fields.iter().all(|(_, value)| value.as_map().is_none())) {
            set_default(volume, "emptyDir", Value::Map(Map::default()));
        }
    });
    visit_containers(spec, |container| {
        apply_defaults(container, CONTAINER);
        if let Some(image) = container.get("image").filter(|image| is_known(image)).and_then(Value::as_str) {
            let reference = ImageReference(image);
            let is_latest = reference.tag().map_or(reference.digest().is_none(), |tag| tag == "latest");
            set_default(container, "imagePullPolicy", if is_latest { "Always" } else { "IfNotPresent" }.into());
        }
        for path in ["livenessProbe", "readinessProbe", "startupProbe"] {
            visit_objects(container, path, &mut |probe| {
                apply_defaults(probe, PROBE);
                apply_defaults(probe, HTTP_GET);
            });
        }
        for path in ["lifecycle.postStart", "lifecycle.preStop"] {
            visit_objects(container, path, &mut |handler| apply_defaults(handler, HTTP_GET));
        }
    });
}

fn set_service_defaults(spec: &mut Value) {
    apply_defaults(spec, SERVICE);
    visit_objects(spec, "ports.*", &mut |port| {
        remove_zero_value(port, "targetPort", &Value::Int(0));
        copy_default(port, "port", "targetPort");
    });
    remove_zero_value(spec, "externalIPs", &Value::List(Vec::new()));
    let has_type = |expected| spec.get_str("type") == Some(expected);
    let is_load_balancer = has_type("LoadBalancer");
    let is_external = is_load_balancer || has_type("NodePort") || spec.get("externalIPs").is_some();
    if !has_type("ExternalName") {
        set_default(spec, "internalTrafficPolicy", "Cluster".into());
        if is_external {
            set_default(spec, "externalTrafficPolicy", "Cluster".into());
        }
    }
    if is_load_balancer {
        set_default(spec, "allocateLoadBalancerNodePorts", Value::Bool(true));
    }
}

fn set_network_policy_defaults(spec: &mut Value) {
    apply_defaults(spec, NETWORK_POLICY);
    let has_egress = spec.get("egress").and_then(Value::as_list).is_some_and(|rules| !rules.is_empty());
    let policy_types = ["Ingress"].into_iter().chain(has_egress.then_some("Egress"));
    remove_zero_value(spec, "policyTypes", &Value::List(Vec::new()));
    set_default(spec, "policyTypes", Value::List(policy_types.map(Value::from).collect()));
}

fn set_role_binding_defaults(binding: &mut Value) {
    set_default(binding, "roleRef.apiGroup", RBAC_GROUP.into());
    visit_objects(binding, "subjects.*", &mut |subject| {
        if matches!(subject.get_str("kind"), Some("Group" | "User")) {
            set_default(subject, "apiGroup", RBAC_GROUP.into());
        }
    });
}

fn apply_defaults(value: &mut Value, defaults: Defaults) {
    for (path, json) in defaults {
        set_default(value, path, Value::from_json(json.as_bytes()).expect("the defaults are JSON"));
    }
}

/// Sets each field at `path` whose parent exists to `default`, unless it is set.
fn set_default<'a>(value: &mut Value<'a>, path: &str, default: Value<'a>) {
    match path.rsplit_once('.') {
        Some((parent_path, key)) => visit_objects(value, parent_path, &mut |parent| set_field(parent, key, &default)),
        None => set_field(value, path, &default),
    }
}

/// Sets `target_key` of `object` to the value of `source_key`, unless it is set.
fn copy_default(object: &mut Value, source_key: &str, target_key: &str) {
    if let Some(default) = object.get(source_key).filter(|value| is_known(value)).cloned() {
        set_field(object, target_key, &default);
    }
}

/// Sets `key` of `object` to `default` if it is absent or an empty string.
fn set_field<'a>(object: &mut Value<'a>, key: &str, default: &Value<'a>) {
    if object.get(key).is_none_or(|value| *value == Value::from(""))
        && let Value::Map(fields) = object
    {
        *fields.entry(key.to_owned()) = default.clone();
    }
}

/// Removes `key` of `object` if it is `zero_value`, which the API server cannot distinguish from an absent field.
fn remove_zero_value<'a>(object: &mut Value<'a>, key: &str, zero_value: &Value<'a>) {
    if let Value::Map(fields) = object
        && fields.get(key) == Some(zero_value)
    {
        fields.remove(key);
    }
}

/// Returns `false` for a string with an unresolved variable or ciphertext, from which no default can be derived.
fn is_known(value: &Value) -> bool {
    !value.as_str().is_some_and(is_unknown_name)
}

fn visit_containers<'a>(pod_spec: &mut Value<'a>, mut visit: impl FnMut(&mut Value<'a>)) {
    for path in ["containers.*", "ephemeralContainers.*", "initContainers.*"] {
        visit_objects(pod_spec, path, &mut visit);
    }
}

/// Calls `visit` with each object at the dotted `path` of `value`.
fn visit_objects<'a>(value: &mut Value<'a>, path: &str, visit: &mut dyn FnMut(&mut Value<'a>)) {
    let (key, remaining_path) = path.split_once('.').unwrap_or((path, ""));
    match (value, key) {
        (object @ Value::Map(_), "") => visit(object),
        (Value::List(items), "*") => items.iter_mut().for_each(|item| visit_objects(item, remaining_path, visit)),
        (Value::Map(fields), _) => {
            if let Some(child) = fields.get_mut(key) {
                visit_objects(child, remaining_path, visit);
            }
        }
        _ => {}
    }
}

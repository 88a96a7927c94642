//! The URL or endpoint of a source. The messages do not quote it, because it may contain a password in any form.

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::flux_source::{AZURE, BUCKET, FluxSource, GIT, HELM, OCI};
use crate::report;
use crate::rules::fixes::replace_scheme;
use crate::syntax::git_url::validate_git_url;
use crate::syntax::url::{Url, starts_with_ignoring_case};
use crate::value::Node;

define_rules! {
    check check_url_credentials for [GIT, OCI, BUCKET, HELM, AZURE] {
        Deny NO_CREDENTIALS = "source.url.noCredentials" {
            enforced_upstream: false,
            description: "An HTTP or HTTPS URL has a user and a password before its host.",
            rationale: "Anyone who can read the object, its events or the repository that contains it can read the \
                        password.",
            invalid: "spec: {url: 'https://robot:not-a-real-password@git.example.com/payments/deploy'}",
            valid: "spec: {url: 'https://git.example.com/payments/deploy', secretRef: {name: git-login}}",
        }
    }
    check check_source_transport for [GIT, OCI, BUCKET, HELM, AZURE] {
        Warn SECURE_TRANSPORT = "source.transport.secure" {
            enforced_upstream: false,
            description: "A URL starts with `http://`, or `insecure` is true, as it is by default in the `bucket` of a \
                          FluxConfiguration.",
            rationale: "An attacker on the network path could change what the cluster applies.",
            fixes: [Unsafe],
            invalid: "spec: {url: 'http://git.example.com/payments/deploy'}",
            valid: "spec: {url: 'https://git.example.com/payments/deploy'}",
        }
    }
    check check_git_url for [GIT, AZURE] {
        Deny URL_FORMAT = "source.url.format" {
            enforced_upstream: false,
            description: "A Git URL is not a valid HTTP, HTTPS or SSH URL, for example because it has a colon before \
                          its path. A FluxConfiguration may also have the form `git@host:path`.",
            rationale: "The source is admitted, and Flux can never fetch it.",
            invalid: "spec: {url: 'ssh://git@git.example.com:payments/deploy'}",
            valid: "spec: {url: 'ssh://git@git.example.com/payments/deploy'}",
        }
    }
    check check_bucket_endpoint for [BUCKET] {
        Deny ENDPOINT_FORM = "bucket.endpoint.form" {
            enforced_upstream: false,
            description: "`endpoint` has a scheme with the provider `generic` (the default) or `aws`, or lacks one \
                          with `azure`.",
            rationale: "The S3 client requires a host, and Azure's client requires a URL. Neither can connect with the \
                        other form.",
            fixes: [Unsafe],
            invalid: "spec: {endpoint: 'https://storage.example.com'}",
            valid: "spec: {endpoint: storage.example.com}",
        }
    }
}

fn check_url_credentials(checker: &mut Checker, object: Node) {
    let is_http = |url: &Url| ["http", "https"].iter().any(|scheme| url.scheme.trim().eq_ignore_ascii_case(scheme));
    for url in FluxSource::find_all(checker, object).into_iter().map(FluxSource::url) {
        if Url::parse(url.str_or_empty()).filter(is_http).is_some_and(Url::contains_password) {
            report!(
                checker,
                NO_CREDENTIALS,
                url,
                "contains a password, which is visible to anyone who can read this object",
                "Move the user and the password to a Secret that the source refers to, and change the password."
            );
        }
    }
}

fn check_source_transport(checker: &mut Checker, object: Node) {
    for source in FluxSource::find_all(checker, object) {
        let (url, insecure) = (source.url(), source.insecure());
        let is_insecure_by_default = source.is_azure && source.is_resource(&BUCKET);
        if insecure.as_bool().unwrap_or(is_insecure_by_default) {
            let state = if insecure.is_present() { "is true" } else { "is true by default" };
            report!(
                checker,
                SECURE_TRANSPORT,
                insecure,
                "{state}, so the source may be fetched without TLS",
                "Set it to false.",
                Violation::from_path(insecure).with_values(url.value()),
                fix = Fix::new_unsafe(Correction::set(insecure, false))
            );
        }
        if starts_with_ignoring_case(url.str_or_empty(), "http://") {
            report!(
                checker,
                SECURE_TRANSPORT,
                url,
                "the source is fetched without TLS",
                "Use an https:// URL.",
                fix = replace_scheme(url, "https://")
            );
        }
    }
}

fn check_git_url(checker: &mut Checker, object: Node) {
    if let Some(source) = FluxSource::find_by_resource(&GIT, checker, object)
        && let Some(url) = source.url().as_str()
        // Azure converts the scp-like form, and a variable can stand for any part of the URL.
        && (url.contains("://") || !source.is_azure)
        && !url.contains("${")
        && let Err(error) = validate_git_url(url)
    {
        report!(
            checker,
            URL_FORMAT,
            source.url(),
            "{error}",
            "Write it like https://git.example.com/team/app or ssh://git@git.example.com/team/app."
        );
    }
}

fn check_bucket_endpoint(checker: &mut Checker, bucket: Node) {
    let field = bucket.get("spec.endpoint");
    let Some(endpoint) = field.as_str() else { return };
    let provider = bucket.get("spec.provider").non_blank_str().unwrap_or("generic");
    let (expected_form, example) = match (provider, endpoint.contains("://")) {
        ("generic" | "aws", true) => ("a host with no scheme", "storage.example.com:9000"),
        ("azure", false) => ("a URL", "https://account.blob.core.windows.net"),
        _ => return,
    };
    report!(
        checker,
        ENDPOINT_FORM,
        field,
        "must be {expected_form} for the provider {provider}",
        "Write it like {example}.",
        Violation::from_node(field).with_values(provider),
        fix = replace_scheme(field, "")
    );
}

//! Adds the flag or command that resolves an error to its message. The libraries name no flag.

use std::path::Path;

use mcpg_check::{
    AccessGap, AccessGapCause, InputError, InputErrorKind, Note, NoteKind, Report, TestError, UnknownValue,
};
use mcpg_loader::{
    BaseError, CollectError, FluxError, GitError, GraphError, GraphErrorKind, KUSTOMIZE_ARGUMENTS, ProjectError,
    RenderError, UnknownRevisionCause, WriteError,
};

use crate::shell::{quote_word, shell_quote};

const IMPORT_HINT: &str = "Convert it with `mcpg-policy import`";

/// Adds the flags that resolve the errors and findings of `report` to their messages.
pub(crate) fn add_report_hints(report: &mut Report) {
    report.errors.iter_mut().for_each(add_error_hint);
    for located in report.objects.iter_mut().flat_map(|object| &mut object.findings) {
        if located.may_need_newer_crd {
            located.finding.help.push_str(" Pass them with --crds.");
        }
    }
}

/// Sets the hint of `error` if a flag resolves it.
pub(crate) fn add_error_hint(error: &mut InputError) {
    error.hint = match error.kind {
        InputErrorKind::MissingNamespace { .. } => Some("Set metadata.namespace, or pass --namespace"),
        InputErrorKind::NoObjects => Some("Check the path, or pass --allow-empty"),
        InputErrorKind::NoTenants => Some(
            "Pass the platform's manifests or a snapshot with --context PATH, use --cluster, or pass \
             --allow-no-tenants",
        ),
        InputErrorKind::UnknownNamespace { .. } => Some("Correct --namespace, or pass --allow-no-tenants"),
        InputErrorKind::AbsentNamespace { .. } => Some(
            "Add it to the files or to the context, use --cluster, or use a snapshot that is exported with the same \
             --settings",
        ),
        InputErrorKind::EmptyContext { .. } => {
            Some("Check that it is not a failed download or a Git LFS pointer, or pass --allow-no-tenants")
        }
        InputErrorKind::UnknownValue { value: UnknownValue::Variable(_), .. } => Some(
            "Define it in the Flux Kustomization's postBuild.substitute or in a ConfigMap of its substituteFrom, or \
             supply it under clusters.NAME.variables in .mcpg-policy.yaml",
        ),
        InputErrorKind::UnknownValue { value: UnknownValue::Encrypted { .. }, .. } => {
            Some("Leave this field unencrypted with SOPS's encrypted_regex, or check the output of `sops decrypt`")
        }
        InputErrorKind::WithheldValues { .. } => Some(
            "Use --cluster, or a snapshot that is exported with the same --settings and with --full for the object's \
             namespace. No snapshot has a URL's credentials or a free-form value that only a custom rule reads",
        ),
        InputErrorKind::KindNotInSnapshot { .. } => Some(
            "Use --cluster, or a snapshot that this release exports with the same --settings. No snapshot has Secrets",
        ),
        InputErrorKind::UnknownAccess(AccessGap { cause: AccessGapCause::MaskedSnapshot, .. }) => {
            Some("Use --cluster, or a snapshot that this release exports")
        }
        InputErrorKind::UnknownAccess(AccessGap { cause: AccessGapCause::UnknownValue, .. }) => {
            Some("Supply the variable under clusters.NAME.variables in .mcpg-policy.yaml, or use --cluster")
        }
        InputErrorKind::NoGateways => {
            Some("Check the path, pass the platform's manifests with --context, or use --cluster")
        }
        InputErrorKind::PolicyAsSettings(_) => Some(IMPORT_HINT),
        InputErrorKind::Withheld { .. } => Some("Run the command without --tenant to read it"),
        InputErrorKind::UnknownAccess(_)
        | InputErrorKind::UnknownTenant { .. }
        | InputErrorKind::Parse(_)
        | InputErrorKind::InvalidSnapshotMarker { .. }
        | InputErrorKind::UnsupportedSnapshotVersion { .. }
        | InputErrorKind::IncompleteType
        | InputErrorKind::MisspelledField { .. }
        | InputErrorKind::MisspelledKey { .. }
        | InputErrorKind::MisspelledType { .. }
        | InputErrorKind::DuplicateObject { .. }
        | InputErrorKind::InvalidCrd { .. }
        | InputErrorKind::MultipleSettingsDocuments
        | InputErrorKind::InvalidSetting(_)
        | InputErrorKind::Test(_)
        | InputErrorKind::Unchecked(_)
        | InputErrorKind::Invocation(_)
        | InputErrorKind::Other(_) => None,
    };
}

/// Like [`add_error_hint`] for `test`, which lacks the flags of `check`.
pub(crate) fn add_test_error_hint(error: &mut InputError) {
    error.hint = match error.kind {
        InputErrorKind::MissingNamespace { .. } => Some("Set metadata.namespace"),
        InputErrorKind::AbsentNamespace { .. } => Some("Add it to the context of the test file"),
        InputErrorKind::PolicyAsSettings(_) => Some(IMPORT_HINT),
        InputErrorKind::UnknownValue { .. }
        | InputErrorKind::WithheldValues { .. }
        | InputErrorKind::Test(TestError::SkippedRules(_)) => Some("Use manifests that have the values themselves"),
        _ => None,
    };
}

/// Formats `note`, followed by the flag that it relates to.
pub(crate) fn format_note(note: &Note) -> String {
    match note.kind {
        NoteKind::Snapshot => format!("{note}. Pass a snapshot with --context"),
        NoteKind::DeployedByContext => format!("{note}. To apply them, check the cluster's directory"),
        NoteKind::ForeignSource => {
            format!("{note}. If a source is this repository, list it under sources in .mcpg-policy.yaml")
        }
        _ => note.to_string(),
    }
}

/// Formats `error`, followed by the flag that avoids it.
pub(crate) fn format_write_error(error: &WriteError) -> String {
    match error {
        WriteError::File(_) => error.to_string(),
        WriteError::ForeignFile { .. } => format!("{error}. Move or delete it, or select another directory with --out"),
    }
}

/// Formats `error`, followed by the command or the argument that resolves it.
pub(crate) fn format_base_error(error: &BaseError) -> String {
    let format_git_command = |checkout: &Path, arguments: &str| match checkout.as_os_str().is_empty() {
        true => format!("`git {arguments}`"),
        false => format!("`git -C {} {arguments}`", shell_quote(checkout)),
    };
    let advice = match error {
        BaseError::StandardInput => "Pass files or directories, or pass the old state with --context".into(),
        BaseError::NoCheckout { .. } => {
            "Check a copy that `git clone` has made, or pass a directory with the old files to --base".into()
        }
        BaseError::OutsideRoot { .. } => "Pass it with --context, or check it separately".into(),
        BaseError::Ambiguous(name) => {
            let [directory, revision] =
                [format!("./{name}"), format!("{name}~0")].map(|argument| quote_word(&argument));
            format!("Pass --base {directory} for the directory, or --base {revision} for the revision")
        }
        BaseError::TrackedDirectory(name) => {
            let [directory, revision] = [".", "origin"].map(|prefix| quote_word(&format!("{prefix}/{name}")));
            format!("Pass --base {directory} for the directory, or --base {revision} for a remote branch")
        }
        BaseError::UnknownRevision { cause: UnknownRevisionCause::RemoteOnly(revision), .. } => {
            format!("Pass --base {}", quote_word(revision))
        }
        BaseError::UnknownRevision { cause: UnknownRevisionCause::NotFetched { remote, name }, checkout, .. } => {
            let revision = format!("{remote}/{name}");
            let refspec = quote_word(&format!("{name}:refs/remotes/{revision}"));
            let command = format_git_command(checkout, &format!("fetch {} {refspec}", quote_word(remote)));
            format!("Correct it, or run {command} and pass --base {}", quote_word(&revision))
        }
        BaseError::UnknownRevision { cause: UnknownRevisionCause::ShallowClone, checkout, .. }
        | BaseError::ShallowClone { checkout, .. } => {
            format!("Fetch the history with {}", format_git_command(checkout, "fetch --unshallow"))
        }
        BaseError::UnknownRevision { cause: UnknownRevisionCause::Other, checkout, .. } => {
            format!("List the revisions with {}", format_git_command(checkout, "log --all --oneline --decorate"))
        }
        BaseError::NoCommit { checkout } => {
            format!("Create one with {}, or omit --base", format_git_command(checkout, "commit"))
        }
        BaseError::UnrelatedHistories { revision, checkout } => {
            let command =
                format_git_command(checkout, &format!("worktree add --detach .base {}", quote_word(revision)));
            format!("To compare with its files, run {command} and pass --base {}", shell_quote(&checkout.join(".base")))
        }
        BaseError::Git(GitError::NotInstalled) => {
            "Install it, for example with `apt-get install git`, or pass a directory with the old files to --base"
                .into()
        }
        BaseError::File(_) | BaseError::Git(_) => return error.to_string(),
    };
    format!("{error}. {advice}")
}

/// Converts `error`. If a directory was not rendered, the message includes a way to check it.
pub(crate) fn convert_collect_error(error: &CollectError) -> InputError {
    let (advice, location) = match error {
        CollectError::Syntax(error) | CollectError::Project(ProjectError::Invalid(error)) => return error.clone(),
        CollectError::HelmChart { chart_root } => {
            let command = format!("helm template {} | mcpg-policy check -", shell_quote(chart_root));
            (format!("Check it with `{command}`, and pass --exclude or --as-is to check the other files"), &None)
        }
        // A command would neither apply the fields of the Flux Kustomization nor generate a kustomization.
        CollectError::Render { cause: RenderError::NotInstalled, deployer: deployer @ Some(_), .. } => {
            ("Install one of them, or pass --as-is".into(), deployer)
        }
        CollectError::Render { deployer: deployer @ Some(_), .. } => (String::new(), deployer),
        CollectError::Render { kustomization, cause, deployer: None } => {
            let uses_helm = matches!(cause, RenderError::Graph(GraphError { kind: GraphErrorKind::HelmPlugin, .. }));
            let advice = format!(
                "Check it with `kubectl {} {}{} | mcpg-policy check -`, or pass --as-is",
                KUSTOMIZE_ARGUMENTS.join(" "),
                if uses_helm { "--enable-helm " } else { "" },
                shell_quote(kustomization.parent().unwrap_or(kustomization)),
            );
            (advice, &None)
        }
        CollectError::RemoteResource { .. } => {
            ("Copy it into the repository, or add a prefix of it to allowRemote in .mcpg-policy.yaml".into(), &None)
        }
        CollectError::Flux { cause: FluxError::UnknownVariable { .. }, location, .. } => {
            ("Set it under clusters.NAME.variables in .mcpg-policy.yaml".into(), location)
        }
        CollectError::Flux { cause: FluxError::UnknownHelmValues(_), location, .. } => {
            ("Deploy it unencrypted from this repository, or give each of its values a targetPath".into(), location)
        }
        CollectError::Flux { location, .. } => (String::new(), location),
        CollectError::File(_)
        | CollectError::Helm(_)
        | CollectError::Project(_)
        | CollectError::UnknownCluster { .. } => (String::new(), &None),
    };
    let message = if advice.is_empty() { error.to_string() } else { format!("{error}. {advice}") };
    InputError::other(message).with_locations(location.clone())
}

/// Converts an `error` in the input of `import`. If a directory was not rendered, the hint is a way to import it.
pub(crate) fn convert_import_collect_error(error: &CollectError) -> InputError {
    match error {
        CollectError::HelmChart { .. } | CollectError::Render { .. } | CollectError::RemoteResource { .. } => {
            InputError::other(format!(
                "{error}. Pipe the rendered manifests to `mcpg-policy import -`, or name the files to import"
            ))
        }
        _ => convert_collect_error(error),
    }
}

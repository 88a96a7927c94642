//! Checkouts with a history, for the tests of `--base`.

use crate::flux_support::REPOSITORY_URL;
use crate::support::{CliOutput, TestRepository, build_gateway, build_tenant};

/// The finding on the gateway of [`create_checkout`] if the base has it, and if it does not.
pub(crate) const INHERITED: &str = "warn quota.replicas apps/gateway.yaml:7:13";
pub(crate) const DENIED: &str = "deny quota.replicas apps/gateway.yaml:7:13";

/// Returns a checkout without a commit, whose gateway has 5 replicas in a tenant that allows 3.
pub(crate) fn create_checkout() -> TestRepository {
    TestRepository::new([("platform/tenant.yaml", build_tenant(3)), ("apps/gateway.yaml", build_gateway(5))])
        .with_remote(REPOSITORY_URL)
}

/// Commits the work tree of `repository` to `main`, and switches to the new branch `change`.
pub(crate) fn start_change(repository: TestRepository) -> TestRepository {
    repository.commit_all();
    repository.run_git(&["switch", "--create", "change"]);
    repository
}

/// Clones `repository` into its sibling `clone`, with `options`.
pub(crate) fn clone_checkout(repository: &TestRepository, options: &[&str]) {
    let url = format!("file://{}", repository.resolve_path("").display());
    repository.run_git(&[&["clone"], options, &[&url, "../clone"]].concat());
}

/// Runs `check --format json` with `arguments` in `directory`, which is relative to the checkout.
pub(crate) fn run_check_in(repository: &TestRepository, directory: &str, arguments: &str) -> CliOutput {
    let mut command = repository.build_command(&format!("check --format json {arguments}"));
    CliOutput::capture(command.current_dir(repository.resolve_path(directory)))
}

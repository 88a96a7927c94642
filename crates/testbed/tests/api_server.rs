//! The testbed API server enforces RBAC.

use mcpg_testbed::{ApiServer, run_command};

#[test]
fn service_account_is_denied_without_role_binding() -> anyhow::Result<()> {
    let cluster = ApiServer::start()?;
    cluster.apply("apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: reader}")?;
    let kubeconfig = cluster.create_service_account_kubeconfig("default", "reader")?;

    let error = run_command(cluster.kubectl().env("KUBECONFIG", kubeconfig).args(["get", "namespaces"]), "")?
        .expect_failure()?;

    assert!(error.contains(r#"User "system:serviceaccount:default:reader" cannot list"#), "{error}");
    Ok(())
}

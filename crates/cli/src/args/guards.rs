//! The flags that let a check pass although it has nothing to evaluate.

use clap::Args;

#[derive(Args, Clone, Copy)]
pub(crate) struct GuardArgs {
    /// Pass even if no object matches a rule
    #[arg(long)]
    pub(crate) allow_empty: bool,
    /// Pass even if there is no MCPGTenant, a context file has no object, or nothing mentions the --namespace
    #[arg(long)]
    pub(crate) allow_no_tenants: bool,
}

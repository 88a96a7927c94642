//! `--fix`, `--unsafe-fixes` and `--diff`.

use clap::Args;
use mcpg_policies::Applicability;

#[derive(Args)]
pub(crate) struct FixArgs {
    /// Apply the safe fixes to the checked files, and report the findings that remain
    #[arg(long)]
    fix: bool,
    /// With --fix or --diff, include the fixes that take a decision, such as lowering a replica count
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the fixes as a unified diff, and write no file
    #[arg(long, conflicts_with = "tenant")]
    pub(crate) diff: bool,
}

impl FixArgs {
    /// Returns the applicability up to which fixes are applied, or `None` if none are.
    pub(crate) fn max_applicability(&self) -> Option<Applicability> {
        (self.fix || self.diff).then_some(if self.unsafe_fixes { Applicability::Unsafe } else { Applicability::Safe })
    }
}

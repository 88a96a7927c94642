//! `request`: writes one object and its context as the input files of `kwctl run`.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;
use mcpg_check::replay::{self, KwctlReplay};
use mcpg_check::{Change, ClusterNames, Linter, ObjectRef};
use mcpg_loader::{ParsedTarget, write_files};
use mcpg_policies::display::Quoted;
use mcpg_policies::rules::custom_rules;
use mcpg_policies::value::track_opaque_reads;
use mcpg_policies::{GroupVersionKind, Module, registry};

use crate::args::InputArgs;
use crate::clock::get_current_time;
use crate::error::{CliError, Result, ensure_no_errors};
use crate::hint::convert_collect_error;
use crate::output::{print_stderr, print_stdout};
use crate::shell::shell_quote;

#[derive(Args)]
pub(super) struct RequestArgs {
    #[command(flatten)]
    input: InputArgs,
    /// The object to send, if the input has several. The other objects become part of the cluster state
    #[arg(long = "object", value_name = "[KIND/][NAMESPACE/]NAME")]
    object_selector: Option<String>,
    /// The module that receives the request [default: the module with the most rules for the object's kind]
    #[arg(long, value_parser = PossibleValuesParser::new(list_modules().map(|module| module.name)))]
    module: Option<String>,
    /// The directory for request.json, settings.json and replay.yaml
    #[arg(long = "out", short, value_name = "DIRECTORY", default_value = ".kwctl")]
    output_directory: PathBuf,
}

impl RequestArgs {
    pub(super) fn run(&self) -> Result<()> {
        let now = get_current_time();
        let inputs = self.input.load_inputs()?;
        ensure_no_errors(&inputs.unassigned.errors.iter().map(convert_collect_error).collect::<Vec<_>>())?;
        let [target] = inputs.targets.iter().filter(|target| target.is_deployed).collect::<Vec<_>>()[..] else {
            let names: Vec<_> = inputs.targets.iter().filter_map(|target| target.cluster_name.as_ref()).collect();
            return Err(CliError::new(format!(
                "the paths have the {}. Pass the directory of one",
                ClusterNames(&names)
            )));
        };
        let ParsedTarget { manifests, context, .. } = ParsedTarget::parse(&inputs, target, convert_collect_error);
        let linter = Linter { stored_objects: context.as_ref(), ..Linter::new(&inputs.policy, now) };
        let change_set = linter.plan_changes(&manifests);
        ensure_no_errors(&change_set.errors)?;

        let change = self.select_change(&change_set.changes)?;
        let module = self.select_module(&change.object.gvk());
        let module_policy = mcpg_cel::build_policy(&[module], &inputs.settings).map_err(CliError::new)?;
        let cluster: Vec<_> = change_set.final_state().collect();
        let (replay, opaque_reads) = track_opaque_reads(|| {
            KwctlReplay::record(module, &module_policy, &inputs.settings, &change.to_request(), &cluster, now)
        });
        ensure_no_errors(&linter.report_opaque_reads(&opaque_reads))?;
        write_files(&self.output_directory, &replay.files)?;

        let decision = if replay.result.is_admitted() { "admits" } else { "denies" };
        print_stderr(format_args!(
            "{} {decision} {}. To reproduce the decision:",
            module.name,
            change.object.object_ref()
        ));
        let wasm_path = format!("dist/{}.wasm", module.name);
        let command =
            replay::format_command(&wasm_path, |file_name| shell_quote(&self.output_directory.join(file_name)));
        print_stdout(|writer| writeln!(writer, "{command}"))
    }

    /// Returns the change that `--object` selects, or the only change. Fails unless exactly one matches.
    fn select_change<'a>(&self, changes: &'a [Change<'a>]) -> Result<&'a Change<'a>> {
        let selector = self.object_selector.as_deref();
        let selected: Vec<_> = changes
            .iter()
            .filter(|change| selector.is_none_or(|selector| matches_selector(change.object.object_ref(), selector)))
            .collect();
        match (&selected[..], selector) {
            ([change], _) => Ok(change),
            ([], None) => Err(CliError::new("no object to send was found")),
            ([], Some(selector)) => {
                Err(CliError::new(format!("no checked object matches --object {}", Quoted(selector))))
            }
            ([first, ..], _) => Err(CliError::new(format!(
                "a request contains one object, but {} were found. Select one, as in --object {}",
                selected.len(),
                shell_quote(Path::new(&first.object.object_ref().to_string().replacen(' ', "/", 1))),
            ))),
        }
    }

    /// Returns the module of `--module`, or else the one with the most checks for `gvk`, or else `custom-rules`.
    fn select_module(&self, gvk: &GroupVersionKind) -> &'static Module {
        let count_checks =
            |module: &&'static Module| module.all_checks().filter_map(|check| check.find_resource(gvk)).count();
        list_modules()
            .find(|module| Some(module.name) == self.module.as_deref())
            // `max_by_key` returns the last maximum. Reversing prefers a single module to a bundle that adds no check.
            .or_else(|| list_modules().rev().filter(|module| count_checks(module) > 0).max_by_key(count_checks))
            .unwrap_or(&custom_rules::MODULE)
    }
}

fn list_modules() -> impl DoubleEndedIterator<Item = &'static Module> {
    registry::MODULES.iter().map(|metadata| metadata.module)
}

/// Returns whether `object` matches `selector`, which is `[KIND/][NAMESPACE/]NAME`. `KIND` is case-insensitive.
fn matches_selector(object: ObjectRef, selector: &str) -> bool {
    let (qualifiers, name) = selector.rsplit_once('/').unwrap_or(("", selector));
    let matches_qualifier =
        |qualifier: &str| qualifier.eq_ignore_ascii_case(object.kind) || Some(qualifier) == object.namespace;
    name == object.name && qualifiers.split_terminator('/').all(matches_qualifier)
}

//! `explain`: prints the documentation of rules, from their definitions.

use std::io::{self, Write};

use clap::Args;
use mcpg_check::example::resolve_example;
use mcpg_policies::display::{Quoted, find_similar_name};
use mcpg_policies::engine::{ModuleMetadata, RuleAction, RuleMetadata, builtin};
use mcpg_policies::rules::custom_rules;
use mcpg_policies::settings::CUSTOM_PREFIX;
use mcpg_policies::value::Value;
use mcpg_policies::{Applicability, Level, registry};

use crate::error::{CliError, Result};
use crate::output::{BOLD, print_stdout};

/// The column at which paragraphs are wrapped.
const PARAGRAPH_WIDTH: usize = 100;
/// The length at which a line of YAML is truncated. The example of a size limit has very long lines.
const MAX_YAML_LINE_CHARS: usize = 400;

#[derive(Args)]
pub(super) struct ExplainArgs {
    /// A rule id or a module name. If omitted, every rule is listed
    #[arg(value_name = "RULE")]
    name: Option<String>,
}

impl ExplainArgs {
    pub(super) fn run(&self) -> Result<()> {
        let Some(name) = self.name.as_deref() else { return print_stdout(write_all_rules) };
        let name = if name.starts_with(CUSTOM_PREFIX) { custom_rules::MODULE.name } else { name };
        if let Some((module, rule)) = registry::find_rule(name) {
            return print_stdout(|writer| write_rule_page(writer, module, rule));
        }
        if let Some(module) = registry::find_module(name) {
            return print_stdout(|writer| write_module_rules(writer, module));
        }
        let module_names = registry::MODULES.iter().map(|metadata| metadata.module.name);
        let hint = match find_similar_name(name, registry::RULE_IDS.into_iter().chain(module_names)) {
            Some(similar_name) => format!("The closest match is {similar_name}"),
            None => "To list them, run `mcpg-policy explain`".into(),
        };
        Err(CliError::new(format!("unknown rule or module {}. {hint}", Quoted(name))))
    }
}

fn write_all_rules(writer: &mut dyn Write) -> io::Result<()> {
    for module in registry::MODULES.iter().filter(|metadata| metadata.module.includes.is_empty()) {
        write_module_rules(writer, module)?;
    }
    write_rule_table(writer, "Built-in rules", "These rules belong to no module.", builtin::METADATA.iter())?;
    writeln!(writer, "Run `mcpg-policy explain RULE` for the rationale and examples of a rule.")
}

fn write_module_rules(
    writer: &mut dyn Write,
    ModuleMetadata { module, summary, .. }: &ModuleMetadata,
) -> io::Result<()> {
    write_rule_table(writer, module.name, summary, registry::rules_in_module(module))
}

fn write_rule_table<'a>(
    writer: &mut dyn Write,
    title: &str,
    summary: &str,
    rules: impl Iterator<Item = &'a RuleMetadata>,
) -> io::Result<()> {
    writeln!(writer, "{BOLD}{title}{BOLD:#}: {summary}")?;
    let id_width = registry::RULE_IDS.iter().map(|id| id.len()).max().unwrap_or_default();
    for RuleMetadata { rule, description, fixes, .. } in rules {
        let fix_label = match fixes.iter().min() {
            Some(Applicability::Safe) => "fix",
            Some(Applicability::Unsafe) => "unsafe fix",
            None => "",
        };
        writeln!(writer, "  {:id_width$}  {:5}  {fix_label:10}  {description}", rule.id, rule.default_action_label())?;
    }
    writeln!(writer)
}

/// `module` is `None` for a built-in rule.
fn write_rule_page(writer: &mut dyn Write, module: Option<&ModuleMetadata>, metadata: &RuleMetadata) -> io::Result<()> {
    let RuleMetadata { rule, description, rationale, .. } = metadata;
    let module_label = module.map(|metadata| format!(", in {}", metadata.module.name)).unwrap_or_default();
    writeln!(writer, "{BOLD}{}{BOLD:#} ({}{module_label})", rule.id, rule.default_action_label())?;
    for paragraph in [description, rationale] {
        writeln!(writer, "\n{}", textwrap::fill(paragraph, PARAGRAPH_WIDTH))?;
    }
    if let Some(label) = metadata.fix_label() {
        let flags = if metadata.fixes.contains(&Applicability::Unsafe) { "--fix --unsafe-fixes" } else { "--fix" };
        writeln!(
            writer,
            "\n{BOLD}Fix:{BOLD:#} {label}. `mcpg-policy check {flags}` applies it where the value is known."
        )?;
    }
    if let Some(module) = module {
        write_example(writer, module, metadata)?;
    }
    write_exception_help(writer, metadata)
}

/// Writes the example of the rule `metadata`, if it has one.
fn write_example(writer: &mut dyn Write, module: &ModuleMetadata, metadata: &RuleMetadata) -> io::Result<()> {
    let Some(example) = resolve_example(module, metadata) else { return Ok(()) };
    if metadata.example.as_ref().is_some_and(|spec| spec.settings.is_some()) {
        write_section(writer, "With these settings", &mcpg_yaml::to_string(&example.settings))?;
    }
    let referenced_objects = filter_referenced_objects(module, metadata.rule.id, &example.cluster);
    let documents: Vec<_> = referenced_objects.map(mcpg_yaml::to_string).collect();
    if !documents.is_empty() {
        write_section(writer, "With these objects in the cluster", &documents.join("---\n"))?;
    }
    if let Some(old_object) = &example.old_object {
        write_section(writer, "As an UPDATE of", &mcpg_yaml::to_string(old_object))?;
    }
    write_section(writer, "Fails", &mcpg_yaml::to_string(&example.invalid))?;
    write_section(writer, "Passes", &mcpg_yaml::to_string(&example.valid))
}

/// Returns the objects in `cluster` whose kind the rule `rule_id` can look up.
fn filter_referenced_objects<'a>(
    metadata: &ModuleMetadata,
    rule_id: &str,
    cluster: &'a [Value<'a>],
) -> impl Iterator<Item = &'a Value<'a>> {
    let checks = metadata.module.all_checks().filter(|check| check.rules.iter().any(|rule| rule.id == rule_id));
    let kinds: Vec<_> = checks.flat_map(|check| check.indexes).map(|index| index.resource.kind).collect();
    cluster.iter().filter(move |object| object.get_str("kind").is_some_and(|kind| kinds.contains(&kind)))
}

/// Writes the settings that waive the rule or lower its level.
fn write_exception_help(writer: &mut dyn Write, metadata: &RuleMetadata) -> io::Result<()> {
    let RuleMetadata { rule, resources, enforced_upstream, .. } = metadata;
    let id = rule.id;
    if builtin::is_unconfigurable(id) || matches!(rule.action, RuleAction::Skip | RuleAction::RejectSettings) {
        return writeln!(writer, "\nNo setting changes this rule.");
    }
    if rule.level == Level::Warn {
        return write_section(writer, "To disable the rule, in the settings", &format!("rules:\n  {id}: ignore\n"));
    }
    let is_namespaced = resources.iter().all(|resource| resource.namespaced);
    let namespace_line = if is_namespaced { "    namespace: NAMESPACE\n" } else { "" };
    let exception = format!(
        "exceptions:\n  - rule: {id}\n{namespace_line}    name: NAME    # optional\n    reason: TEXT\n    \
         until: TIME   # optional, in RFC 3339\n"
    );
    let command = format!("mcpg-policy waive --settings FILE --rule {id} --reason TEXT --until DATE\n");
    write_section(writer, "To waive only the present violations", &command)?;
    write_section(writer, "To waive the rule for some objects, in the settings", &exception)?;
    write_section(writer, "To lower its level for all objects", &format!("rules:\n  {id}: warn   # or ignore\n"))?;
    if *enforced_upstream {
        writeln!(writer, "\nThe operator's validation also enforces this rule. These settings do not affect it.")?;
    }
    Ok(())
}

fn write_section(writer: &mut dyn Write, title: &str, yaml: &str) -> io::Result<()> {
    writeln!(writer, "\n{BOLD}{title}:{BOLD:#}\n")?;
    yaml.lines().try_for_each(|line| match line.char_indices().nth(MAX_YAML_LINE_CHARS) {
        Some((end, _)) => writeln!(writer, "    {}… # {} KiB in total", &line[..end], line.len() / 1024),
        None => writeln!(writer, "    {line}"),
    })
}

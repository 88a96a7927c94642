//! The terminal output of the demo. Colors are used only if the terminal supports them.

use anstream::{eprintln, println};
use anstyle::{AnsiColor, Style};
use mcpg_check::AccessChange;
use mcpg_policies::Level;
use mcpg_test_host::{FindingLine, Response, parse_finding_lines};
use serde_json::Value;
use textwrap::{Options, WordSplitter};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const LINE_WIDTH: usize = 100;
const INDENT: &str = "              ";

/// Reports on standard error that `module`, the `number`th of `module_count`, is being loaded.
pub(crate) fn print_progress(number: usize, module_count: usize, module: &str) {
    eprintln!("{DIM}[{number:>2}/{module_count}]{DIM:#} Loading dist/{module}.wasm");
}

pub(crate) fn print_title(title: &str, source_path: &str) {
    println!("\n{BOLD}{title}{BOLD:#}  {DIM}{source_path}{DIM:#}");
}

pub(crate) fn print_decision(object: &Value, is_admitted: bool) {
    let (color, decision) = if is_admitted { (AnsiColor::Green, "admitted") } else { (AnsiColor::Red, "DENIED") };
    let style = color.on_default().bold();
    let kind = object["kind"].as_str().unwrap_or_default();
    let name_parts: Vec<_> = ["namespace", "name"].iter().filter_map(|key| object["metadata"][key].as_str()).collect();
    println!("  {style}{decision:<8}{style:#}  {kind} {}", name_parts.join("/"));
}

pub(crate) fn print_deleted_line(line: &str) {
    let style = AnsiColor::Red.on_default();
    println!("  {style}-{}{style:#}", line.trim_end());
}

pub(crate) fn print_access_change(change: &AccessChange) {
    let style = AnsiColor::Red.on_default().bold();
    println!("  {style}{:<8}{style:#}  {change}", change.kind.as_str());
}

/// Prints the findings and the mutation in the `response` of `module` to `object`.
pub(crate) fn print_response(module: &str, object: &Value, response: &Response) {
    for line in parse_finding_lines(response) {
        print_finding(module, &line);
    }
    if let Some(mutated_object) = &response.mutated_object {
        print_heading(AnsiColor::Cyan, "patch", module);
        print_changed_fields("", object, mutated_object);
    }
}

fn print_heading(color: AnsiColor, label: &str, module: &str) {
    let style = color.on_default();
    println!("            {style}{label}{style:#} {DIM}from {module}.wasm{DIM:#}");
}

fn print_finding(module: &str, line: &FindingLine) {
    match line.level {
        Level::Deny => print_heading(AnsiColor::Red, "denial", module),
        Level::Warn => print_heading(AnsiColor::Yellow, "warning", module),
    }
    let options = Options::new(LINE_WIDTH).initial_indent(INDENT).subsequent_indent(INDENT).break_words(false);
    println!("{}", textwrap::fill(&line.text, options.word_splitter(WordSplitter::NoHyphenation)));
}

/// Prints each scalar of `after` that differs from `before`, with its path below `pointer`.
fn print_changed_fields(pointer: &str, before: &Value, after: &Value) {
    match after {
        _ if before == after => {}
        Value::Object(fields) => {
            for (key, field) in fields {
                print_changed_fields(&format!("{pointer}/{key}"), &before[key], field);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                print_changed_fields(&format!("{pointer}/{index}"), &before[index], item);
            }
        }
        _ => println!("{INDENT}{pointer} = {after}"),
    }
}

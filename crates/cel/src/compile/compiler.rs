//! The compiler for the expressions of one settings object, or of one CRD rule.

use std::error::Error;

use cel::IdedExpr;
use cel::parser::PrattParser;
use mcpg_policies::settings::{InvalidSetting, SettingsError};
use mcpg_policies::value::Node;

use super::error::{CompileError, ExpressionError, Location};
use super::limits::{MAX_EXPRESSION_LEN, MAX_TOTAL_LEN};
use super::lower::{LoweringContext, lower_program};
use super::source::{ExpressionSource, is_identifier_byte};
use crate::library::RegexCache;
use crate::program::{CompilationUnit, Program};

/// The maximum number of errors that are reported. Compilation stops when it is reached.
pub(crate) const MAX_ERROR_COUNT: usize = 20;

/// Compiles the expressions of one settings object, and collects its errors.
pub(crate) struct Compiler {
    context: LoweringContext,
    /// The length of all expressions so far, in bytes.
    total_len: usize,
    errors: Vec<InvalidSetting>,
}

impl Compiler {
    /// Creates a compiler for expressions that can read the identifiers `input_names`.
    pub(crate) fn new(input_names: &'static [&'static str]) -> Self {
        Compiler {
            context: LoweringContext { input_names, ..LoweringContext::default() },
            total_len: 0,
            errors: Vec::new(),
        }
    }

    /// Defines a variable that later expressions can read.
    pub(crate) fn define_variable(&mut self, name_node: Node, expression: Node) {
        let program = self.compile(expression);
        let (name, index) = (name_node.str_or_empty(), self.context.unit.variables.len());
        if name.starts_with(|c: char| c.is_ascii_digit()) || !name.bytes().all(is_identifier_byte) {
            self.add_error(name_node, &CompileError::InvalidVariableName(name.into()));
        } else if self.context.unit.variable_indexes.insert(name.into(), index).is_some() {
            self.add_error(name_node, &CompileError::DuplicateVariable(name.into()));
        }
        self.context.unit.variables.push(program);
    }

    /// Compiles the string at `expression`. If it is invalid, records the error and returns an empty program, which
    /// never runs because [`finish`](Self::finish) fails.
    pub(crate) fn compile(&mut self, expression: Node) -> Program {
        let text = expression.str_or_empty();
        if self.total_len > MAX_TOTAL_LEN || self.errors.len() >= MAX_ERROR_COUNT {
            return Program::default();
        }
        self.total_len += text.len().min(MAX_EXPRESSION_LEN);
        let program = match self.total_len {
            ..=MAX_TOTAL_LEN => self.compile_text(text),
            _ => Err(CompileError::TotalLenExceeded),
        };
        program.unwrap_or_else(|error| {
            self.add_error(expression, &error);
            Program::default()
        })
    }

    /// Parses the string at `node` with `parse`, and records its error. Returns `None` if the string is absent or
    /// invalid.
    pub(crate) fn parse_setting<T, E: Error>(&mut self, node: Node, parse: fn(&str) -> Result<T, E>) -> Option<T> {
        parse(node.as_str()?).map_err(|error| self.add_error(node, &error)).ok()
    }

    /// Records `error` for the setting at `node`.
    pub(crate) fn add_error(&mut self, node: Node, error: &dyn Error) {
        if self.errors.len() < MAX_ERROR_COUNT {
            self.errors.push(InvalidSetting { path: node.path(), message: error.to_string() });
        }
    }

    /// Returns the data that the compiled programs share, or all recorded errors.
    pub(crate) fn finish(self) -> Result<CompilationUnit, SettingsError> {
        if self.errors.is_empty() { Ok(self.context.unit) } else { Err(SettingsError(self.errors)) }
    }

    /// Returns the regular expressions that are literals in the compiled expressions.
    pub(crate) fn into_regexes(self) -> RegexCache {
        self.context.unit.regexes
    }

    /// Compiles `text`, and returns its error instead of recording it.
    pub(crate) fn compile_text(&mut self, text: &str) -> Result<Program, CompileError> {
        let source = ExpressionSource::new(text);
        source.check_limits()?;
        let program = lower_program(parse_expression(text)?, &source, &mut self.context)?;
        Ok(Program { source: text.into(), ..program })
    }
}

/// Parses `text`, and converts the parser's first error.
pub(crate) fn parse_expression(text: &str) -> Result<IdedExpr, CompileError> {
    PrattParser::new().enable_optional_syntax(true).parse(text).map_err(|errors| {
        let Some(error) = errors.errors.first() else { return ExpressionError::UnspecifiedSyntax.at(Location::START) };
        let [line, column] = [error.pos.0, error.pos.1].map(|number| usize::try_from(number).unwrap_or_default());
        ExpressionError::Syntax(error.msg.trim_start_matches("Syntax error: ").into()).at(Location { line, column })
    })
}

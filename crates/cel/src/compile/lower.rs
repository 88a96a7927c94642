//! Resolves the names in a parsed expression, and instruments it so that it charges for its work.
//!
//! The interpreter counts only loop iterations, and one iteration can double the length of a string. Therefore every
//! function call is routed through the [`library`], and every value that the interpreter copies or scans is charged
//! for first.

use std::mem;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, SelectExpr, operators};

use super::ast::{self, ACCUMULATOR, as_identifier};
use super::error::{CompileError, ExpressionError, Location};
use super::limits::MAX_TREE_DEPTH;
use super::macros;
use super::source::ExpressionSource;
use crate::activation::{NAMED_TYPES, VARIABLES};
use crate::budget::{self, CostBudget};
use crate::library::{self, CallStyle, Function, ResolveError};
use crate::program::{CompilationUnit, Program};

/// The cost of allocating and dropping a hash table.
const COST_PER_MAP: usize = 10;

/// The identifiers that only a ValidatingAdmissionPolicy or Kubewarden's cel-policy has, each with its help text.
const UNSUPPORTED_IDENTIFIERS: [(&str, &str); 2] = [
    ("authorizer", "Test request.userInfo instead."),
    ("kw", "A rule can look up only tenant, namespaceObject and gateway."),
];

type LowerResult<T = IdedExpr> = Result<T, CompileError>;

/// The state that persists across the expressions of one settings object.
#[derive(Default)]
pub(super) struct LoweringContext {
    /// The identifiers that the caller binds.
    pub(super) input_names: &'static [&'static str],
    pub(super) unit: CompilationUnit,
    /// Limits the cost of compiling regular expressions.
    pub(super) regex_budget: CostBudget,
}

/// Lowers `expression`, which was parsed from `source`, and adds its literal regular expressions to `context`.
pub(super) fn lower_program(
    expression: IdedExpr,
    source: &ExpressionSource,
    context: &mut LoweringContext,
) -> LowerResult<Program> {
    let mut lowerer = Lowerer { source, context, locals: Vec::new(), depth: 0, program: Program::default() };
    let expression = lowerer.lower_expr(expression)?;
    Ok(Program { expression, ..lowerer.program })
}

/// Returns the name of every function and macro that an expression can call. An overloaded name may be repeated.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    library::function_names().chain(macros::MACRO_NAMES)
}

struct Lowerer<'a> {
    source: &'a ExpressionSource<'a>,
    context: &'a mut LoweringContext,
    /// The identifiers that the enclosing macros bind.
    locals: Vec<String>,
    /// The depth of the current node.
    depth: usize,
    program: Program,
}

impl Lowerer<'_> {
    fn lower_expr(&mut self, expression: IdedExpr) -> LowerResult {
        self.depth += 1;
        self.check_depth(self.depth)?;
        self.program.base_cost += 1;
        let lowered = match expression.expr {
            // A leading dot selects the root namespace, which is the only one.
            Expr::Ident(name) => self.lower_identifier(name.trim_start_matches('.').into()),
            Expr::Select(select) => self.lower_select(select),
            Expr::Call(mut call) => match macros::expand_macro(&mut call) {
                Some(expansion) => self.lower_expr(expansion),
                None => self.lower_call(call),
            },
            Expr::Comprehension(comprehension) => self.lower_comprehension(*comprehension),
            Expr::Struct(message) => {
                let name = &message.type_name;
                Err(self.source.error_at_identifier(name, ExpressionError::UnknownType(name.clone())))
            }
            Expr::Unspecified => Err(ExpressionError::UnspecifiedSyntax.at(Location::START)),
            literal => self.lower_literal(literal),
        };
        self.depth -= 1;
        lowered
    }

    /// Lowers an expression whose value the interpreter copies or scans, and adds a charge for that value.
    fn lower_charged(&mut self, expression: IdedExpr) -> LowerResult {
        // A literal charges for its own parts. The interpreter appends to an accumulator in place only if it is not
        // wrapped in a call.
        let is_exempt = matches!(expression.expr, Expr::Literal(_) | Expr::List(_) | Expr::Map(_))
            || as_identifier(&expression) == Some(ACCUMULATOR);
        let lowered = self.lower_expr(expression)?;
        Ok(if is_exempt { lowered } else { self.build_internal_call("@charge", vec![lowered]) })
    }

    fn lower_all(
        &mut self,
        expressions: Vec<IdedExpr>,
        lower: fn(&mut Self, IdedExpr) -> LowerResult,
    ) -> LowerResult<Vec<IdedExpr>> {
        expressions.into_iter().map(|expression| lower(self, expression)).collect()
    }

    /// Records that the tree reaches `depth`, and fails if that exceeds [`MAX_TREE_DEPTH`].
    fn check_depth(&mut self, depth: usize) -> LowerResult<()> {
        self.program.depth = self.program.depth.max(depth);
        if depth <= MAX_TREE_DEPTH { Ok(()) } else { Err(ExpressionError::TreeTooDeep.at(Location::START)) }
    }

    fn lower_literal(&mut self, mut literal: Expr) -> LowerResult {
        match &mut literal {
            Expr::Literal(LiteralValue::String(text)) => self.program.base_cost += budget::cost_of_bytes(text.len()),
            Expr::Literal(LiteralValue::Bytes(bytes)) => {
                self.program.base_cost += budget::cost_of_bytes(bytes.inner().len())
            }
            Expr::List(list) => {
                // The interpreter searches `optional_indices` once for each element.
                self.program.base_cost += budget::cost_of_bytes(list.elements.len() * list.optional_indices.len());
                list.elements = self.lower_all(mem::take(&mut list.elements), Self::lower_charged)?;
            }
            Expr::Map(map) => {
                self.program.base_cost += COST_PER_MAP;
                for entry in &mut map.entries {
                    if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                        entry.key = self.lower_charged(mem::take(&mut entry.key))?;
                        entry.value = self.lower_charged(mem::take(&mut entry.value))?;
                    }
                }
            }
            _ => {}
        }
        Ok(ast::build_node(literal))
    }

    fn lower_identifier(&mut self, name: String) -> LowerResult {
        // The interpreter searches the scope of each enclosing loop for `name`.
        self.program.base_cost += (1 + budget::cost_of_bytes(name.len())) * self.locals.len() / 4;
        if self.is_global(&name) {
            if let Some(input_name) = self.context.input_names.iter().find(|input_name| **input_name == name) {
                self.program.add_input(input_name);
            } else if !NAMED_TYPES.iter().any(|cel_type| cel_type.name() == name) {
                return Err(self.source.error_at_identifier(&name, self.unknown_identifier_error(&name)));
            }
        }
        Ok(ast::build_node(Expr::Ident(name)))
    }

    /// Returns whether no enclosing macro binds `name`.
    fn is_global(&self, name: &str) -> bool {
        !self.locals.iter().any(|local| local == name)
    }

    fn unknown_identifier_error(&self, name: &str) -> ExpressionError {
        if let Some(&(name, help)) = UNSUPPORTED_IDENTIFIERS.iter().find(|(unsupported, _)| *unsupported == name) {
            ExpressionError::UnsupportedIdentifier { name, help }
        } else if name == VARIABLES {
            ExpressionError::VariablesUsedAsValue
        } else if self.context.unit.variable_indexes.contains_key(name) {
            ExpressionError::UnqualifiedVariable(name.into())
        } else {
            let locals = self.locals.iter().map(String::as_str).filter(|local| !local.starts_with('@'));
            let input_names = self.context.input_names.iter().copied();
            let known_names = locals.chain(input_names).chain([VARIABLES]).map(String::from).collect();
            ExpressionError::UnknownIdentifier { name: name.into(), known_names }
        }
    }

    /// Lowers `operand.field`, or `has(operand.field)` if `test` is true.
    fn lower_select(&mut self, SelectExpr { operand, field, test }: SelectExpr) -> LowerResult {
        if self.is_variables(&operand) {
            let value = self.lower_variable(&field)?;
            return Ok(if test { self.build_internal_call("@hasVariable", vec![value]) } else { value });
        }
        if !test && let Some(name) = self.find_qualified_type(&operand, &field) {
            return Ok(ast::build_identifier(name));
        }
        let operand = self.lower_expr(*operand)?;
        Ok(self.build_internal_call(if test { "@has" } else { "@get" }, vec![operand, ast::build_string(field)]))
    }

    /// Returns `namespace.field` if it is the name of a type, such as `net.IP`.
    fn find_qualified_type(&self, namespace: &IdedExpr, field: &str) -> Option<&'static str> {
        NAMED_TYPES.iter().map(|cel_type| cel_type.name()).find(|name| {
            name.rsplit_once('.').is_some_and(|(prefix, last)| last == field && self.is_global_name(namespace, prefix))
        })
    }

    /// Returns whether `expression` is `dotted_name`, and no enclosing macro binds its first identifier.
    fn is_global_name(&self, expression: &IdedExpr, dotted_name: &str) -> bool {
        match (&expression.expr, dotted_name.rsplit_once('.')) {
            (Expr::Select(SelectExpr { operand, field, test: false }), Some((prefix, last))) => {
                field == last && self.is_global_name(operand, prefix)
            }
            _ => as_identifier(expression) == Some(dotted_name) && self.is_global(dotted_name),
        }
    }

    /// Returns whether `expression` is `variables` or `dyn(variables)`.
    fn is_variables(&self, expression: &IdedExpr) -> bool {
        match &expression.expr {
            Expr::Call(CallExpr { func_name, target: None, args }) if func_name == "dyn" => {
                matches!(&args[..], [operand] if self.is_global_name(operand, VARIABLES))
            }
            _ => self.is_global_name(expression, VARIABLES),
        }
    }

    /// Lowers `variables.name` to `variables[index]`.
    fn lower_variable(&mut self, name: &str) -> LowerResult {
        let Some(&index) = self.context.unit.variable_indexes.get(name) else {
            let mut known_names: Vec<_> = self.context.unit.variable_indexes.keys().cloned().collect();
            known_names.sort_unstable();
            let error = ExpressionError::UndefinedVariable { name: name.into(), known_names };
            return Err(self.source.error_at_field(VARIABLES, name, error));
        };
        let Program { depth, ref read_inputs, .. } = self.context.unit.variables[index];
        read_inputs.iter().for_each(|name| self.program.add_input(name));
        self.check_depth(self.depth + depth)?;
        Ok(ast::build_call(operators::INDEX, vec![ast::build_identifier(VARIABLES), ast::build_int(index)]))
    }

    /// Lowers an operator or a function call.
    fn lower_call(&mut self, CallExpr { func_name: name, target, args }: CallExpr) -> LowerResult {
        use operators::*;
        if matches!(name.as_str(), INDEX | OPT_INDEX | OPT_SELECT)
            && let [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(variable_name)), .. }] = &args[..]
            && self.is_variables(operand)
        {
            let value = self.lower_variable(variable_name)?;
            return Ok(if name == INDEX { value } else { self.build_internal_call("optional.of", vec![value]) });
        }
        let internal_name = match name.as_str() {
            INDEX => "@get",
            OPT_INDEX | OPT_SELECT => "@getOptional",
            EQUALS => "@equal",
            NOT_EQUALS => "@notEqual",
            IN => "@in",
            CONDITIONAL | LOGICAL_AND | LOGICAL_OR | LOGICAL_NOT | NOT_STRICTLY_FALSE | NEGATE => {
                return Ok(ast::build_call(&name, self.lower_all(args, Self::lower_expr)?));
            }
            ADD
            | SUBSTRACT
            | MULTIPLY
            | DIVIDE
            | MODULO
            | LESS
            | LESS_EQUALS
            | GREATER
            | GREATER_EQUALS
            | macros::MAP_INSERT => {
                // The interpreter builds an error value for each of these operators even if the operation succeeds.
                self.program.base_cost += 2;
                return Ok(ast::build_call(&name, self.lower_all(args, Self::lower_charged)?));
            }
            _ => return self.lower_function_call(&name, target.map(|target| *target), args),
        };
        let args = self.lower_all(args, Self::lower_expr)?;
        Ok(self.build_internal_call(internal_name, args))
    }

    fn lower_function_call(&mut self, name: &str, target: Option<IdedExpr>, args: Vec<IdedExpr>) -> LowerResult {
        let namespace =
            target.as_ref().and_then(as_identifier).filter(|name| library::is_namespace(name) && self.is_global(name));
        let (name, receiver) = match namespace {
            Some(namespace) => (format!("{namespace}.{name}"), None),
            None => (name.into(), target),
        };
        let style = if receiver.is_some() { CallStyle::Method } else { CallStyle::Global };
        let resolved = library::resolve_function(&name, style, args.len());
        let (function, receiver) = match (resolved, receiver.map(|receiver| self.lower_expr(receiver)).transpose()) {
            (Ok(function), receiver) => (function, receiver?),
            // A chain of calls is reported at its first error. The function is named too, because an unknown
            // identifier before it is probably the namespace of an unsupported library.
            (Err(error), Err(receiver_error)) => {
                let call_error = to_call_error(&name, error, true).into();
                return Err(CompileError::Chained { receiver_error: receiver_error.into(), call_error });
            }
            (Err(error), Ok(_)) => return Err(self.source.error_at_call(&name, to_call_error(&name, error, false))),
        };
        let mut operands = Vec::from_iter(receiver);
        operands.extend(self.lower_all(args, Self::lower_expr)?);
        if function.takes_pattern()
            && let Expr::Literal(LiteralValue::String(pattern)) = &operands[1].expr
        {
            let LoweringContext { unit, regex_budget, .. } = &mut *self.context;
            regex_budget
                .run(|| unit.regexes.add_pattern(pattern))
                .map_err(|error| self.source.error_at_string(pattern, &name, ExpressionError::InvalidRegex(error)))?;
        }
        Ok(self.build_call(function, operands))
    }

    /// Lowers a loop. Its range is wrapped in a call that charges for all iterations before the first one runs.
    fn lower_comprehension(&mut self, mut comprehension: ComprehensionExpr) -> LowerResult {
        let range = self.lower_expr(comprehension.iter_range)?;
        comprehension.accu_init = self.lower_charged(comprehension.accu_init)?;
        let outer_local_count = self.locals.len();
        self.locals.push(comprehension.accu_var.clone());
        comprehension.result = self.lower_charged(comprehension.result)?;

        self.locals.extend([comprehension.iter_var.clone()].into_iter().chain(comprehension.iter_var2.clone()));
        let outer_cost = mem::take(&mut self.program.base_cost);
        comprehension.loop_cond = self.lower_expr(comprehension.loop_cond)?;
        comprehension.loop_step = self.lower_expr(comprehension.loop_step)?;
        let names_len = self.locals.drain(outer_local_count..).map(|name| name.len()).sum();
        let iteration_cost = mem::replace(&mut self.program.base_cost, outer_cost) + budget::cost_of_bytes(names_len);

        comprehension.iter_range = self.build_internal_call("@loop", vec![range, ast::build_int(iteration_cost)]);
        Ok(ast::build_node(Expr::Comprehension(Box::new(comprehension))))
    }

    fn build_internal_call(&mut self, name: &str, args: Vec<IdedExpr>) -> IdedExpr {
        let function = library::resolve_function(name, CallStyle::Global, args.len());
        self.build_call(function.expect("the library defines every internal function"), args)
    }

    fn build_call(&mut self, function: Function, mut args: Vec<IdedExpr>) -> IdedExpr {
        self.program.base_cost += 1;
        args.push(ast::build_int(function.id()));
        ast::build_call(library::DISPATCH_FUNCTION, args)
    }
}

/// Describes why a call of `name` does not resolve. `is_secondary_error` is true if its receiver is also invalid.
fn to_call_error(name: &str, error: ResolveError, is_secondary_error: bool) -> ExpressionError {
    let (is_macro, name) = (macros::MACRO_NAMES.contains(&name), name.to_owned());
    match error {
        ResolveError::WrongSignature { signatures } => ExpressionError::WrongSignature { name, signatures },
        ResolveError::UnknownName if is_macro => ExpressionError::InvalidMacroArguments(name),
        ResolveError::UnknownName if is_secondary_error => ExpressionError::UnknownChainedFunction(name),
        ResolveError::UnknownName => ExpressionError::UnknownFunction { name, known_names: function_names().collect() },
    }
}

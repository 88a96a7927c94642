//! Computes the shape of an expression, and records each field that it reads.

use std::collections::HashMap;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, SelectExpr, operators};
use mcpg_policies::value::Node;

use super::position::{FieldSyntax, ReadId};
use super::reads::ReadLog;
use super::shape::Shape;
use crate::activation::VARIABLES;
use crate::compile::{expand_macro, parse_expression};

/// The identifiers that the rules of one policy can read, for one list of kinds.
pub(super) struct Environment<'s> {
    /// An identifier that is not listed has an unknown shape.
    inputs: Vec<(&'static str, Shape<'s>)>,
    variable_expressions: HashMap<&'s str, Node<'s>>,
    /// The variables that have been read.
    variable_shapes: HashMap<&'s str, Shape<'s>>,
}

impl<'s> Environment<'s> {
    /// `variables` is the list of that name in the settings.
    pub(super) fn new(inputs: Vec<(&'static str, Shape<'s>)>, variables: Node<'s>) -> Self {
        let to_entry = |variable: Node<'s>| (variable.get("name").str_or_empty(), variable.get("expression"));
        Environment {
            inputs,
            variable_expressions: variables.items().map(to_entry).collect(),
            variable_shapes: HashMap::new(),
        }
    }

    /// Returns the shape of the expression at `node`, which compiles, and adds its reads to `log`.
    pub(super) fn analyze_expression(&mut self, rule_id: &str, node: Node<'s>, log: &mut ReadLog) -> Shape<'s> {
        let Some(Ok(expression)) = node.non_blank_str().map(parse_expression) else { return Shape::Unknown };
        let (locals, read_counts) = Default::default();
        Analyzer { environment: self, rule_id, node, log, locals, read_counts }.visit_expr(expression)
    }

    fn analyze_variable(&mut self, rule_id: &str, name: &str, log: &mut ReadLog) -> Shape<'s> {
        if let Some(shape) = self.variable_shapes.get(name) {
            return shape.clone();
        }
        let Some((&name, &node)) = self.variable_expressions.get_key_value(name) else { return Shape::Unknown };
        let shape = self.analyze_expression(rule_id, node, log);
        self.variable_shapes.insert(name, shape.clone());
        shape
    }
}

/// Visits the nodes of one expression in the order of its text, by which a [`ReadId`] identifies a read.
struct Analyzer<'a, 's> {
    environment: &'a mut Environment<'s>,
    rule_id: &'a str,
    node: Node<'s>,
    log: &'a mut ReadLog,
    /// The identifiers that the enclosing macros bind, innermost last.
    locals: Vec<(String, Shape<'s>)>,
    read_counts: HashMap<(String, FieldSyntax), usize>,
}

impl<'s> Analyzer<'_, 's> {
    fn visit_expr(&mut self, expression: IdedExpr) -> Shape<'s> {
        match expression.expr {
            Expr::Ident(name) => self.find_identifier(&name).cloned().unwrap_or(Shape::Unknown),
            Expr::Select(SelectExpr { operand, field, .. }) => self.visit_field(*operand, field, FieldSyntax::Select),
            Expr::Call(mut call) => match expand_macro(&mut call) {
                Some(expansion) => self.visit_expr(expansion),
                None => self.visit_call(call),
            },
            Expr::Comprehension(comprehension) => self.visit_comprehension(*comprehension),
            Expr::List(list) => {
                merge_shapes(list.elements.into_iter().map(|item| self.visit_expr(item))).wrap_in_list()
            }
            Expr::Map(map) if !map.entries.is_empty() => {
                for entry in map.entries {
                    if let EntryExpr::MapEntry(entry) = entry.expr {
                        self.visit_expr(entry.key);
                        self.visit_expr(entry.value);
                    }
                }
                Shape::Unknown
            }
            Expr::Map(_) | Expr::Literal(_) => Shape::EMPTY,
            Expr::Struct(_) | Expr::Unspecified => Shape::Unknown,
        }
    }

    fn find_identifier(&self, name: &str) -> Option<&Shape<'s>> {
        let locals = self.locals.iter().rev().map(|(name, shape)| (name.as_str(), shape));
        let inputs = self.environment.inputs.iter().map(|(name, shape)| (*name, shape));
        locals.chain(inputs).find_map(|(bound_name, shape)| (bound_name == name).then_some(shape))
    }

    fn visit_field(&mut self, operand: IdedExpr, name: String, syntax: FieldSyntax) -> Shape<'s> {
        let is_variable = matches!(&operand.expr, Expr::Ident(identifier) if identifier == VARIABLES)
            && self.find_identifier(VARIABLES).is_none();
        let operand = self.visit_expr(operand);
        let read_count = self.read_counts.entry((name.clone(), syntax)).or_default();
        let id = ReadId { name, syntax, occurrence: *read_count };
        *read_count += 1;
        match is_variable {
            true => self.environment.analyze_variable(self.rule_id, &id.name, self.log),
            false => self.log.record_read(self.rule_id, self.node, id, &operand),
        }
    }

    fn visit_call(&mut self, CallExpr { func_name, target, mut args }: CallExpr) -> Shape<'s> {
        use operators::{ADD, CONDITIONAL, INDEX, OPT_INDEX, OPT_SELECT};
        if let (INDEX | OPT_INDEX | OPT_SELECT, [_, key]) = (func_name.as_str(), &args[..])
            && let Expr::Literal(LiteralValue::String(name)) = &key.expr
        {
            let syntax = if func_name == OPT_SELECT { FieldSyntax::Select } else { FieldSyntax::Index };
            let name = name.inner().into();
            return self.visit_field(args.swap_remove(0), name, syntax);
        }
        let operands = target.map(|target| *target).into_iter().chain(args);
        let operands: Vec<_> = operands.map(|operand| self.visit_expr(operand)).collect();
        // The first operand of a function such as `optional.of` is its namespace.
        match (func_name.as_str(), &operands[..]) {
            (INDEX | OPT_INDEX | "first" | "last", [container, ..]) => container.select_element(),
            (CONDITIONAL | "of" | "ofNonZeroValue" | "none" | "unwrap", [_, results @ ..]) => {
                merge_shapes(results.iter().cloned())
            }
            (ADD | "or" | "orValue", _) => merge_shapes(operands.into_iter()),
            ("value" | "unwrapOpt" | "distinct" | "reverse" | "slice" | "@sortByAssociatedKeys", [receiver, ..]) => {
                receiver.clone()
            }
            _ => Shape::Unknown,
        }
    }

    /// Visits the loop once. No macro reads a field of its accumulator, so more iterations would find no other read.
    fn visit_comprehension(&mut self, comprehension: ComprehensionExpr) -> Shape<'s> {
        let ComprehensionExpr { iter_range, iter_var, iter_var2, accu_var, accu_init, loop_step, result, .. } =
            comprehension;
        let element = self.visit_expr(iter_range).select_element();
        let initial = self.visit_expr(accu_init);
        let accumulator_index = self.locals.len();
        self.locals.push((accu_var, initial.clone()));
        // The only variable of a loop over a map is a key. That has no fields, so any shape gives no false warning.
        match iter_var2 {
            Some(value_var) => self.locals.extend([(iter_var, Shape::Unknown), (value_var, element)]),
            None => self.locals.push((iter_var, element)),
        }
        self.locals[accumulator_index].1 = initial.merge(self.visit_expr(loop_step));
        self.locals.truncate(accumulator_index + 1);
        let shape = self.visit_expr(result);
        self.locals.pop();
        shape
    }
}

fn merge_shapes<'s>(shapes: impl Iterator<Item = Shape<'s>>) -> Shape<'s> {
    shapes.fold(Shape::EMPTY, Shape::merge)
}

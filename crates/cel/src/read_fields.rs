//! Fingerprints the fields of `object` that an expression can read. An exception for a custom rule is bound to them.
//!
//! The expression is interpreted with sets of fields in place of values. Unlike an evaluation, that follows both
//! branches of a condition and every item of a list, so no field after the first violation is missed.

use std::collections::{HashMap, HashSet};

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, SelectExpr, operators};
use mcpg_policies::rules::custom_rules::{Lookup, find_gateway_key};
use mcpg_policies::value::Value;
use mcpg_policies::violation::StableHash;
use mcpg_policies::{Request, Violation};

use crate::activation::VARIABLES;
use crate::compile::{expand_macro, parse_expression};
use crate::program::{CompilationUnit, Program};

/// The parts of the object that an expression can evaluate to.
type Fields<'v> = Vec<&'v Value<'v>>;

/// Returns a violation that is identified by what `program`, which belongs to `unit`, can read of the object of `request`.
pub(crate) fn identify_read_fields(program: &Program, unit: &CompilationUnit, request: &Request) -> Violation {
    let object = request.object;
    let mut reader = FieldReader {
        unit,
        object,
        locals: Vec::new(),
        variables: HashMap::new(),
        visible_count: unit.variables.len(),
        violation: Violation::default(),
    };
    let result = reader.visit_program(program);
    reader.record(result.as_slice());
    if program.reads_input(Lookup::Gateway.identifier()) {
        reader.record(find_gateway_key(request));
    }
    reader.violation
}

struct FieldReader<'v> {
    unit: &'v CompilationUnit,
    object: &'v Value<'v>,
    /// The identifiers that the enclosing macros bind, innermost last.
    locals: Vec<(String, Fields<'v>)>,
    /// The variables that have been read, by index.
    variables: HashMap<usize, Fields<'v>>,
    /// The number of variables that the current program can read, which are those before it.
    visible_count: usize,
    violation: Violation,
}

impl<'v> FieldReader<'v> {
    fn record(&mut self, values: impl StableHash) {
        self.violation = std::mem::take(&mut self.violation).with_values(values);
    }

    fn visit_program(&mut self, program: &Program) -> Fields<'v> {
        let outer_locals = std::mem::take(&mut self.locals);
        let fields = parse_expression(&program.source).map(|expression| self.visit_expr(expression));
        self.locals = outer_locals;
        fields.unwrap_or_default()
    }

    /// Records the complete value of each field that one of `expressions` can evaluate to.
    fn read_values(&mut self, expressions: impl IntoIterator<Item = IdedExpr>) -> Fields<'v> {
        for expression in expressions {
            let fields = self.visit_expr(expression);
            if !fields.is_empty() {
                self.record(fields.as_slice());
            }
        }
        Vec::new()
    }

    fn visit_expr(&mut self, expression: IdedExpr) -> Fields<'v> {
        match expression.expr {
            Expr::Ident(name) => match (self.find_local(&name), name.trim_start_matches('.')) {
                (Some(fields), _) => fields.clone(),
                (None, "object") => vec![self.object],
                // The expression does not name the variable that it reads.
                (None, VARIABLES) => {
                    let fields: Vec<_> = (0..self.visible_count).flat_map(|index| self.visit_variable(index)).collect();
                    self.record(fields.as_slice());
                    Vec::new()
                }
                (None, _) => Vec::new(),
            },
            Expr::Select(SelectExpr { operand, field, test }) => {
                let fields = self.visit_field(*operand, &field);
                if test { Vec::new() } else { fields }
            }
            Expr::Call(mut call) => match expand_macro(&mut call) {
                Some(expansion) => self.visit_expr(expansion),
                None => self.visit_call(call),
            },
            Expr::Comprehension(comprehension) => self.visit_comprehension(*comprehension),
            Expr::List(list) => self.read_values(list.elements),
            Expr::Map(map) => self.read_values(map.entries.into_iter().flat_map(|entry| match entry.expr {
                EntryExpr::MapEntry(entry) => [entry.key, entry.value],
                EntryExpr::StructField(field) => [field.value, IdedExpr::default()],
            })),
            Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => Vec::new(),
        }
    }

    fn find_local(&self, name: &str) -> Option<&Fields<'v>> {
        self.locals.iter().rfind(|(local_name, _)| local_name == name).map(|(_, fields)| fields)
    }

    /// Returns the field `name` of `operand`, and records where it is present.
    fn visit_field(&mut self, operand: IdedExpr, name: &str) -> Fields<'v> {
        if let Expr::Ident(identifier) = &operand.expr
            && identifier.trim_start_matches('.') == VARIABLES
            && self.find_local(identifier).is_none()
        {
            return self.unit.variable_indexes.get(name).map(|&index| self.visit_variable(index)).unwrap_or_default();
        }
        let fields: Vec<_> = self.visit_expr(operand).into_iter().map(|parent| parent.get(name)).collect();
        fields.iter().for_each(|field| self.record((name, field.is_some())));
        fields.into_iter().flatten().collect()
    }

    fn visit_variable(&mut self, index: usize) -> Fields<'v> {
        if !self.variables.contains_key(&index) {
            let outer_count = std::mem::replace(&mut self.visible_count, index);
            let fields = self.visit_program(&self.unit.variables[index]);
            self.visible_count = outer_count;
            self.variables.insert(index, fields);
        }
        self.variables[&index].clone()
    }

    fn visit_call(&mut self, CallExpr { func_name, target, mut args }: CallExpr) -> Fields<'v> {
        use operators::{ADD, CONDITIONAL, INDEX, OPT_INDEX, OPT_SELECT};
        if let (INDEX | OPT_INDEX | OPT_SELECT, [_, key]) = (func_name.as_str(), &args[..])
            && let Expr::Literal(LiteralValue::String(name)) = &key.expr
        {
            let name = name.inner().to_owned();
            return self.visit_field(args.swap_remove(0), &name);
        }
        let mut operands = target.map(|target| *target).into_iter().chain(args);
        if func_name == CONDITIONAL {
            self.read_values(operands.next());
        }
        match func_name.as_str() {
            CONDITIONAL | ADD | "or" | "orValue" | "value" => {
                remove_duplicates(operands.flat_map(|operand| self.visit_expr(operand)).collect())
            }
            // The selection of the operand has recorded whether it is present.
            "hasValue" | "@isNone" => {
                operands.for_each(|operand| _ = self.visit_expr(operand));
                Vec::new()
            }
            _ => self.read_values(operands),
        }
    }

    fn visit_comprehension(&mut self, comprehension: ComprehensionExpr) -> Fields<'v> {
        let ComprehensionExpr { iter_range, iter_var, iter_var2, accu_var, accu_init, loop_cond, loop_step, result } =
            comprehension;
        let mut items = Vec::new();
        for range in self.visit_expr(iter_range) {
            match range.as_list() {
                Some(list) => {
                    self.record(list.len());
                    items.extend(list);
                }
                None => self.record(range),
            }
        }
        let accumulator = self.visit_expr(accu_init);
        let accumulator_index = self.locals.len();
        self.locals.push((accu_var, accumulator));
        match iter_var2 {
            Some(item_var) => self.locals.extend([(iter_var, Vec::new()), (item_var, items)]),
            None => self.locals.push((iter_var, items)),
        }
        self.read_values([loop_cond, loop_step]);
        self.locals.truncate(accumulator_index + 1);
        let fields = self.visit_expr(result);
        self.locals.pop();
        fields
    }
}

/// Keeps the first reference to each field. Otherwise a chain of variables could double the length at each step.
fn remove_duplicates(mut fields: Fields) -> Fields {
    let mut addresses = HashSet::new();
    fields.retain(|field| addresses.insert(std::ptr::from_ref(*field)));
    fields
}

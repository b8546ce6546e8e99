//! The tree that an expression is compiled to.

use std::sync::Arc;

use porpoise_types::{Error, Lane, Result, Value};
use porpoise_vector::{Chunk, Column, Flat, selection};

use super::dictionary::DictionaryShortcut;
use super::reads::Reads;
use super::{TextMemory, arguments, call, forms, repeated};
use crate::declare::{Call, Kernel, Stability};
use crate::{ColumnId, Context, Expr, ExprKind, Form, Function};

#[derive(Clone)]
pub struct Node {
    operation: Operation,
    args: Vec<Node>,
    pub lane: Lane,
    /// Whether nothing in this subtree can fail or warn.
    pub total: bool,
    /// Whether no string occurs in it, so that it costs little for each row.
    pub is_numeric: bool,
    reads: Reads,
}

#[derive(Clone)]
enum Operation {
    Column(usize),
    Literal(Arc<Flat>),
    Call(&'static Function, Kernel),
    Form(Form),
    Shortcut(Box<DictionaryShortcut>),
    /// The second argument, which finds the first as the column at this position.
    With(usize),
}

/// The rows to evaluate: all of a chunk, or a selection. Results have a row for each of them.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub chunk: &'a Chunk,
    selection: Option<&'a [u32]>,
    pub context: &'a Context,
    pub memory: &'a TextMemory,
}

impl<'a> Input<'a> {
    pub fn whole(chunk: &'a Chunk, context: &'a Context, memory: &'a TextMemory) -> Input<'a> {
        Input {
            chunk,
            selection: None,
            context,
            memory,
        }
    }

    /// The same rows of other columns.
    pub fn over(self, chunk: &'a Chunk) -> Input<'a> {
        Input { chunk, ..self }
    }

    pub fn rows(&self) -> usize {
        self.selection.map_or(self.chunk.rows(), <[u32]>::len)
    }

    pub fn column(&self, position: usize) -> Column {
        let column = &self.chunk.columns()[position];
        self.selection
            .map_or_else(|| column.clone(), |rows| column.take(rows))
    }

    /// Runs `evaluate` on some of these rows.
    pub fn within<R>(self, rows: &[u32], evaluate: impl FnOnce(Input<'_>) -> R) -> R {
        if rows.len() == self.rows() {
            return evaluate(self);
        }
        let composed = self
            .selection
            .map(|outer| selection::compose(outer, rows.to_vec()));
        evaluate(Input {
            selection: Some(composed.as_deref().unwrap_or(rows)),
            ..self
        })
    }
}

impl Node {
    pub fn compile(expr: &Expr, layout: &[ColumnId], context: &Context) -> Result<Node> {
        Node::compile_part(expr, layout, context, true)
    }

    /// Copies of a volatile call are not looked for within an expression that had none.
    fn compile_part(
        expr: &Expr,
        layout: &[ColumnId],
        context: &Context,
        may_share: bool,
    ) -> Result<Node> {
        if let Some(read) = expr.read_through_choice() {
            return Node::compile_part(&read, layout, context, may_share);
        }
        let shares = may_share && repeated::has_copies(expr);
        if shares && let Some(part) = repeated::shared_part(expr) {
            // Halfway up, ids are clear of both the query's and a projection's own.
            let id = ColumnId(u32::MAX / 2 + layout.len() as u32);
            let mut body = expr.clone();
            repeated::replace(&mut body, part, id);
            let body = Node::compile(&body, &[layout, &[id]].concat(), context)?;
            return body.after(part, layout, context);
        }
        let lane = expr.ty.lane();
        match &expr.kind {
            ExprKind::Column(id) => {
                let position = layout.iter().position(|column| column == id);
                let position = position.ok_or_else(|| Error::internal("a column is missing"))?;
                Ok(Node::new(Operation::Column(position), Vec::new(), lane))
            }
            ExprKind::Literal(value) => Ok(Node::literal(value, lane)),
            ExprKind::Call(function, _) => Node::call(function, expr, layout, context, shares),
            ExprKind::Form(form, args) => {
                let args = args
                    .iter()
                    .map(|arg| Node::compile_part(arg, layout, context, shares));
                Ok(Node::new(
                    Operation::Form(*form),
                    args.collect::<Result<_>>()?,
                    lane,
                ))
            }
        }
    }

    /// Has `first` evaluated before it, as one more column than `layout` has.
    fn after(self, first: &Expr, layout: &[ColumnId], context: &Context) -> Result<Node> {
        let (first, lane) = (Node::compile(first, layout, context)?, self.lane);
        Ok(Node::new(
            Operation::With(layout.len()),
            vec![first, self],
            lane,
        ))
    }

    fn new(operation: Operation, args: Vec<Node>, lane: Lane) -> Node {
        let (total, reads) = match &operation {
            Operation::Call(function, _) if function.own_stability() != Stability::Stable => {
                (false, Reads::Much)
            }
            Operation::Call(_, kernel) => (kernel.total, Reads::NOTHING),
            Operation::Column(position) => (true, Reads::Few(vec![*position])),
            _ => (true, Reads::NOTHING),
        };
        let total = total && args.iter().all(|arg| arg.total);
        let reads = args.iter().fold(reads, |reads, arg| reads.and(&arg.reads));
        Node {
            is_numeric: lane != Lane::Bytes && args.iter().all(|arg| arg.is_numeric),
            operation,
            args,
            lane,
            total,
            reads,
        }
    }

    fn literal(value: &Value, lane: Lane) -> Node {
        let value = Arc::new(Flat::from_values(lane, [value.as_ref()]));
        Node::new(Operation::Literal(value), Vec::new(), lane)
    }

    fn call(
        function: &'static Function,
        expr: &Expr,
        layout: &[ColumnId],
        context: &Context,
        shares: bool,
    ) -> Result<Node> {
        let (strict, lane) = (function.is_strict(), expr.ty.lane());
        let is_null = |arg: &Expr| arg.as_literal() == Some(&Value::Null);
        if strict && let Some(first_null) = expr.args().iter().position(is_null) {
            // The result is known, but assignments on the way to the NULL still happen.
            let effects = expr.args()[..first_null]
                .iter()
                .filter(|arg| arg.is_volatile());
            return effects
                .rev()
                .try_fold(Node::literal(&Value::Null, lane), |rest, arg| {
                    rest.after(arg, layout, context)
                });
        }
        let mut call = Call {
            expr,
            settings: &context.settings,
            fast_paths: context.fast_paths,
            context,
            taken: vec![false; expr.args().len()],
        };
        let kernel = function.kernel(&mut call)?;
        let remaining = expr
            .args()
            .iter()
            .zip(call.taken)
            .filter(|(_, taken)| !taken);
        let args = remaining.map(|(arg, _)| Node::compile_part(arg, layout, context, shares));
        Ok(Node::new(
            Operation::Call(function, kernel),
            args.collect::<Result<_>>()?,
            lane,
        ))
    }

    /// Lets each largest subtree over the same few columns run on their dictionaries.
    pub fn with_dictionary_shortcuts(mut self, parent: &Reads) -> Node {
        // A conjunction of several columns does better by passing on its survivors.
        let is_and = matches!(self.operation, Operation::Form(Form::And));
        let positions = match &self.reads {
            Reads::Few(few) if is_and && few.len() > 1 => {
                return self.shortcuts_below(&Reads::Much);
            }
            Reads::Few(few)
                if self.reads != *parent && !few.is_empty() && !self.args.is_empty() =>
            {
                few.clone()
            }
            reads => {
                let reads = reads.clone();
                return self.shortcuts_below(&reads);
            }
        };
        let (lane, total, is_numeric) = (self.lane, self.total, self.is_numeric);
        let reads = self.reads.clone();
        self.renumber(&positions);
        let renumbered = self.reads.clone();
        let shortcut = DictionaryShortcut::new(positions, self.shortcuts_below(&renumbered));
        Node {
            total,
            is_numeric,
            reads,
            ..Node::new(Operation::Shortcut(Box::new(shortcut)), Vec::new(), lane)
        }
    }

    fn shortcuts_below(mut self, covered: &Reads) -> Node {
        let args = self.args.into_iter();
        self.args = args
            .map(|arg| arg.with_dictionary_shortcuts(covered))
            .collect();
        self
    }

    /// Makes it read a chunk that has only the columns at `positions`.
    fn renumber(&mut self, positions: &[usize]) {
        let renumber =
            |position: &mut usize| *position = positions.partition_point(|it| it < position);
        if let Operation::Column(position) = &mut self.operation {
            renumber(position);
        }
        if let Reads::Few(read) = &mut self.reads {
            read.iter_mut().for_each(renumber);
        }
        self.args.iter_mut().for_each(|arg| arg.renumber(positions));
    }

    pub fn evaluate(&mut self, input: Input<'_>) -> Result<Column> {
        let rows = input.rows();
        if rows == 0 {
            return Ok(Flat::all_null(self.lane, 0).into());
        }
        match &mut self.operation {
            Operation::Column(position) => Ok(input.column(*position)),
            Operation::Literal(value) => Ok(Column::Constant {
                value: value.clone(),
                rows,
            }),
            Operation::Call(function, kernel) => {
                let earlier = input.memory.bytes();
                let args = arguments::evaluate(function.demand, &mut self.args, input)?;
                let with_args = input.memory.bytes();
                let result = call::apply(function, kernel, self.lane, &args, input)?;
                // Strings that needed no memory of their own may be parts of the arguments.
                if self.lane != Lane::Bytes || input.memory.bytes() > with_args {
                    input.memory.release(with_args - earlier);
                }
                Ok(result)
            }
            Operation::Form(Form::And) => forms::connective(false, &mut self.args, input),
            Operation::Form(Form::Or) => forms::connective(true, &mut self.args, input),
            Operation::Form(Form::Case) => forms::case(self.lane, &mut self.args, input),
            Operation::Form(Form::Coalesce) => forms::coalesce(self.lane, &mut self.args, input),
            Operation::Shortcut(shortcut) => shortcut.evaluate(input),
            Operation::With(position) => forms::with(*position, &mut self.args, input),
        }
    }

    /// The rows of `input` for which this condition is true.
    pub fn select(&mut self, input: Input<'_>) -> Result<Vec<u32>> {
        let (Operation::Form(Form::And), [first, rest @ ..]) =
            (&self.operation, &mut self.args[..])
        else {
            return Ok(selection::true_rows(&self.evaluate(input)?));
        };
        let mut survivors = first.select(input)?;
        for conjunct in rest {
            let kept = input.within(&survivors, |input| conjunct.select(input))?;
            survivors = selection::compose(&survivors, kept);
        }
        Ok(survivors)
    }
}

//! The tree that an expression is compiled to.

use std::sync::Arc;

use porpoise_types::{Error, Lane, Result, Value};
use porpoise_vector::{Chunk, Column, Flat, selection};

use super::dictionary::DictionaryShortcut;
use super::{TextMemory, call, forms};
use crate::declare::{Call, Kernel};
use crate::{ColumnId, Context, Expr, ExprKind, Form, Function};

#[derive(Clone)]
pub struct Node {
    operation: Operation,
    args: Vec<Node>,
    lane: Lane,
    /// Whether nothing in this subtree can fail or warn.
    pub total: bool,
    reads: Reads,
}

#[derive(Clone)]
enum Operation {
    Column(usize),
    Literal(Arc<Flat>),
    Call(&'static Function, Kernel),
    Form(Form),
    Shortcut(Box<DictionaryShortcut>),
}

/// Which of the chunk's columns a subtree reads.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    Nothing,
    Only(usize),
    Several,
}

impl Reads {
    fn and(self, other: Reads) -> Reads {
        match (self, other) {
            (Reads::Nothing, reads) | (reads, Reads::Nothing) => reads,
            _ if self == other => self,
            _ => Reads::Several,
        }
    }
}

/// The rows to evaluate: all of a chunk, or a selection. Results have a row for each of them.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    chunk: &'a Chunk,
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
        let lane = expr.ty.lane();
        match &expr.kind {
            ExprKind::Column(id) => {
                let position = layout.iter().position(|column| column == id);
                let position = position.ok_or_else(|| Error::internal("a column is missing"))?;
                Ok(Node::column(position, lane))
            }
            ExprKind::Literal(value) => Ok(Node::literal(value, lane)),
            ExprKind::Call(function, _) => Node::call(function, expr, layout, context),
            ExprKind::Form(form, args) => {
                let args = args.iter().map(|arg| Node::compile(arg, layout, context));
                Ok(Node::new(
                    Operation::Form(*form),
                    args.collect::<Result<_>>()?,
                    lane,
                ))
            }
        }
    }

    fn new(operation: Operation, args: Vec<Node>, lane: Lane) -> Node {
        let fallible = matches!(&operation, Operation::Call(_, kernel) if !kernel.total);
        let total = !fallible && args.iter().all(|arg| arg.total);
        let reads = args
            .iter()
            .fold(Reads::Nothing, |reads, arg| reads.and(arg.reads));
        Node {
            operation,
            args,
            lane,
            total,
            reads,
        }
    }

    fn column(position: usize, lane: Lane) -> Node {
        Node {
            reads: Reads::Only(position),
            ..Node::new(Operation::Column(position), vec![], lane)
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
    ) -> Result<Node> {
        let (strict, lane) = (function.is_strict(), expr.ty.lane());
        if strict
            && expr
                .args()
                .iter()
                .any(|arg| arg.as_literal() == Some(&Value::Null))
        {
            return Ok(Node::literal(&Value::Null, lane));
        }
        let mut call = Call {
            expr,
            settings: &context.settings,
            fast_paths: context.fast_paths,
            taken: vec![false; expr.args().len()],
        };
        let kernel = function.kernel(&mut call)?;
        let remaining = expr
            .args()
            .iter()
            .zip(call.taken)
            .filter(|(_, taken)| !taken);
        let args = remaining.map(|(arg, _)| Node::compile(arg, layout, context));
        Ok(Node::new(
            Operation::Call(function, kernel),
            args.collect::<Result<_>>()?,
            lane,
        ))
    }

    /// Lets each largest total subtree over a single column run on that column's dictionary.
    pub fn with_dictionary_shortcuts(mut self) -> Node {
        match self.reads {
            Reads::Only(position) if self.total && !self.args.is_empty() => {
                let (lane, reads) = (self.lane, self.reads);
                self.read_first_column();
                let shortcut = Box::new(DictionaryShortcut::new(position, self));
                Node {
                    reads,
                    ..Node::new(Operation::Shortcut(shortcut), Vec::new(), lane)
                }
            }
            _ => {
                self.args = self
                    .args
                    .into_iter()
                    .map(Node::with_dictionary_shortcuts)
                    .collect();
                self
            }
        }
    }

    fn read_first_column(&mut self) {
        if let Operation::Column(position) = &mut self.operation {
            *position = 0;
        }
        self.args.iter_mut().for_each(Node::read_first_column);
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
                let args = self.args.iter_mut().map(|arg| arg.evaluate(input));
                let args = args.collect::<Result<Vec<_>>>()?;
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

//! Calls of window functions.

mod definition;
mod frame;

use porpoise_functions::declare::Param;
use porpoise_functions::unify::common_type;
use porpoise_functions::window::{Edge, Pick, Ranking, Window, WindowCall, WindowFunction};
use porpoise_functions::{Context, Expr, aggregate, evaluate_constant};
use porpoise_syntax::ast;
use porpoise_types::{Code, DataType, DecimalType, Error, Result};

use super::Binder;
use super::block::{Clause, Use};
use super::rows::stored;
use definition::{Definition, UNNAMED};

/// A window's keys and frame, ready for calls.
struct Target {
    window: Window,
    frame: [Edge; 2],
}

impl<'a> Binder<'a> {
    pub(super) fn window_call(&mut self, call: &'a ast::Call, over: &'a ast::Over) -> Result<Expr> {
        let name = call.name.name.as_str();
        self.check_window_allowed(name)?;
        let definition = Definition::of(over, self.named_windows)?;
        self.block().open_window = Some(definition.name.to_owned());
        let target = self.window_target(&definition)?;
        let result = self.window_function(call, &target)?;
        let block = self.block();
        block.open_window = None;
        block.uses.push(Use::Window);
        Ok(result)
    }

    /// MySQL checks even the windows that nothing uses.
    pub(super) fn check_named_windows(&mut self) -> Result<()> {
        for definition in Definition::all(self.named_windows)? {
            self.block().open_window = Some(definition.name.to_owned());
            self.window_target(&definition)?;
            self.block().open_window = None;
            self.block().finish_term(Expr::boolean(true));
        }
        Ok(())
    }

    fn check_window_allowed(&mut self, function: &str) -> Result<()> {
        let block = self.block();
        let (number, message) = match (block.clause, block.open_window.as_deref()) {
            (Clause::Select | Clause::OrderBy, None) if block.open_aggregates == 0 => return Ok(()),
            (Clause::GlobalOrderBy, _) => {
                return Err(super::select::stray_aggregate(1, block.clause));
            }
            (Clause::WindowPartition | Clause::WindowOrder, window) => {
                let window = window.unwrap_or(UNNAMED);
                (
                    3595,
                    format!(
                        "You cannot nest a window function in the specification of window '{window}'."
                    ),
                )
            }
            _ => (
                3593,
                format!("You cannot use the window function '{function}' in this context.'"),
            ),
        };
        Err(Error::new(Code::new(number, "HY000"), message))
    }

    fn window_target(&mut self, definition: &Definition<'a>) -> Result<Target> {
        let clause = self.block().clause;
        let mut window = Window {
            partition: Vec::new(),
            order: Vec::new(),
            calls: Vec::new(),
        };
        self.enter(Clause::WindowPartition);
        for key in definition.partition_by {
            let key = self.window_key(key, definition)?;
            window.partition.push(key.into_group_key(self.settings)?);
        }
        self.enter(Clause::WindowOrder);
        for key in definition.order_by {
            let expr = self.window_key(&key.expr, definition)?;
            window.order.push((self.sortable(expr)?, key.descending));
        }
        let frame = self.frame(definition, &window.order)?;
        self.enter(clause);
        Ok(Target { window, frame })
    }

    fn window_key(&mut self, key: &'a ast::Expr, definition: &Definition<'a>) -> Result<Expr> {
        if let ast::ExprKind::Literal(ast::Literal::Number(digits)) = &key.kind
            && !digits.contains('.')
        {
            let flaw = ": ORDER BY or PARTITION BY uses legacy position indication which is not \
                        supported, use expression.";
            return Err(definition.error(3592, flaw).at(key.span));
        }
        let mark = self.block().uses.len();
        let expr = self.expr(key)?;
        let block = self.block();
        let term = super::block::Term {
            expr: expr.clone(),
            subqueries: Vec::new(),
            uses: block.uses.split_off(mark),
        };
        block
            .uses
            .extend(term.has_aggregate().then_some(Use::Aggregate));
        block.window_keys.push(term);
        stored(expr)
    }

    fn window_function(&mut self, call: &'a ast::Call, target: &Target) -> Result<Expr> {
        let name = call.name.name.as_str();
        let ranking = match (name, &call.args[..]) {
            ("row_number", _) => Ranking::RowNumber,
            ("rank", _) => Ranking::Rank,
            ("dense_rank", _) => Ranking::DenseRank,
            ("percent_rank", _) => Ranking::PercentRank,
            ("cume_dist", _) => Ranking::CumeDist,
            ("ntile", [buckets]) => Ranking::Ntile(self.count(buckets, 1, name)?),
            ("first_value", [value]) => return self.pick_of(Pick::Nth(1), value, name, target),
            ("last_value", [value]) => return self.pick_of(Pick::Last, value, name, target),
            ("nth_value", [value, number]) => {
                let pick = Pick::Nth(self.count(number, 1, name)?);
                return self.pick_of(pick, value, name, target);
            }
            ("lag" | "lead", [value, rest @ ..]) => return self.shifted(name, value, rest, target),
            _ => return self.window_aggregate(call, target),
        };
        Ok(self.add_window_call(WindowFunction::Ranking(ranking), name, target))
    }

    /// A constant integer of at least `least`.
    fn count(&mut self, arg: &'a ast::Expr, least: u64, function: &str) -> Result<u64> {
        let expr = self.expr(arg)?;
        let count = match expr.ty {
            DataType::Int(_) if expr.is_constant() => self.constant(&expr)?.as_i64(),
            _ => None,
        };
        let count = count.and_then(|count| u64::try_from(count).ok());
        let message = || format!("Incorrect arguments to {function}");
        count
            .filter(|&count| count >= least)
            .ok_or_else(|| Error::new(Code::WRONG_ARGUMENTS, message()).at(arg.span))
    }

    pub(super) fn constant(&self, expr: &Expr) -> Result<porpoise_types::Value> {
        evaluate_constant(expr, &Context::new(self.settings.clone()))
    }

    /// A value as a pick gives it.
    fn picked(&mut self, value: &'a ast::Expr) -> Result<Expr> {
        let value = self.expr(value)?;
        match value.ty {
            DataType::Enum(_) | DataType::Set(_) => Param::Text.convert(value, self.settings),
            _ => stored(value),
        }
    }

    fn pick_of(
        &mut self,
        pick: Pick,
        value: &'a ast::Expr,
        name: &str,
        target: &Target,
    ) -> Result<Expr> {
        let value = self.picked(value)?;
        Ok(self.add_window_call(WindowFunction::Pick(pick, value), name, target))
    }

    /// LAG or LEAD. A default stands in where there is no row, which picking TRUE finds out.
    fn shifted(
        &mut self,
        name: &str,
        value: &'a ast::Expr,
        rest: &'a [ast::Expr],
        target: &Target,
    ) -> Result<Expr> {
        let rows = rest
            .first()
            .map_or(Ok(1), |rows| self.count(rows, 0, name))?;
        let pick = if name == "lag" {
            Pick::Lag(rows)
        } else {
            Pick::Lead(rows)
        };
        let Some(default) = rest.get(1) else {
            return self.pick_of(pick, value, name, target);
        };
        let (value, default) = (self.picked(value)?, self.picked(default)?);
        let ty = common_type(&[&value.ty, &default.ty], name, self.settings)?;
        let (value, default) = (value.cast(&ty)?, default.cast(&ty)?);
        let nullable = value.nullable;
        let [exists, found] = [Expr::boolean(true), value]
            .map(|value| self.add_window_call(WindowFunction::Pick(pick, value), name, target));
        Ok(Expr::case(
            vec![(exists, Expr { nullable, ..found })],
            default,
        ))
    }

    fn window_aggregate(&mut self, call: &'a ast::Call, target: &Target) -> Result<Expr> {
        let name = call.name.name.as_str();
        if name == "group_concat" {
            return Err(Error::unsupported("group_concat as window function"));
        }
        if call.distinct && !matches!(name, "min" | "max") {
            return Err(Error::unsupported("<window function>(DISTINCT ..)"));
        }
        let function = aggregate::find(name).ok_or_else(|| Error::unsupported(name))?;
        let (args, settings) = (self.operands(&call.args)?, self.settings);
        let bind = |args: Vec<Expr>| {
            let keep = if name.starts_with("json_") {
                as_column
            } else {
                stored
            };
            let args = args.into_iter().map(keep).collect::<Result<_>>()?;
            function.bind(args, false, settings)
        };
        let bound = self.with_arguments(args, bind, |call| &call.args)?;
        stored(self.add_window_call(WindowFunction::Aggregate(bound), name, target))
    }

    fn add_window_call(&mut self, function: WindowFunction, name: &str, target: &Target) -> Expr {
        let (ty, nullable) = match &function {
            WindowFunction::Ranking(ranking) => (ranking.result_type(), false),
            WindowFunction::Pick(_, value) => (value.ty.clone(), true),
            WindowFunction::Aggregate(call) => (call.ty.clone(), call.function.nullable),
        };
        let frame = match function {
            WindowFunction::Ranking(_) | WindowFunction::Pick(Pick::Lag(_) | Pick::Lead(_), _) => {
                [Edge::Unbounded, Edge::Unbounded]
            }
            _ => target.frame.clone(),
        };
        let (call, level) = (WindowCall { function, frame }, self.level());
        let (windows, keys) = (&mut self.blocks[level].windows, &target.window);
        let known = windows
            .iter()
            .position(|it| it.partition == keys.partition && it.order == keys.order);
        let index = known.unwrap_or_else(|| {
            windows.push(keys.clone());
            windows.len() - 1
        });
        let calls = &mut windows[index].calls;
        let known = calls
            .iter()
            .find(|(_, other)| *other == call)
            .map(|(id, _)| *id);
        let id = known.unwrap_or_else(|| {
            let id = self.statement.columns.add(format!("{name}()"), ty.clone());
            calls.push((id, call));
            id
        });
        self.blocks[level].own.insert(id);
        Expr::column(id, ty, nullable)
    }
}

/// A window reads its arguments from stored rows, so JSON cannot tell how they were computed.
fn as_column(value: Expr) -> Result<Expr> {
    let value = stored(value)?.written_as_condition(false);
    match value.ty {
        DataType::Decimal(ty) => {
            value.cast(&DataType::decimal(DecimalType::MAX_PRECISION, ty.scale))
        }
        _ => Ok(value),
    }
}

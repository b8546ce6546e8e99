//! Spelling out what a view's query leaves to the moment of its definition.
//!
//! Wildcards become columns, tables gain their databases and columns their tables, and strings
//! become UTF-8. So the view keeps its meaning for any client, and when a table or a file gains
//! more columns. What the binder cannot vouch for stays as it was written.

use porpoise_functions::Context;
use porpoise_planner::{ResultColumn, bind_query};
use porpoise_storage::catalog::Name;
use porpoise_syntax::ast::{
    ColumnName, Expr, ExprKind, JoinCondition, Literal, OrderItem, Query, QueryBody, Select,
    SelectExpr, SelectItem, TableName, TableRef, With,
};
use porpoise_types::{Result, Span};

use crate::Session;
use crate::scope::Scope;
use crate::statement::define::walk::{subquery, walk};
use crate::statement::name;
use crate::statement::query::{ident, of_body};

pub(super) struct Resolver<'a> {
    session: &'a Session,
    scope: Scope<'a>,
    context: Context,
    /// The common table expressions in sight, outermost first.
    enclosing: Vec<With>,
    /// Under EXISTS a wildcard selects nothing.
    only_exists: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(session: &'a Session, view: &'a Name) -> Resolver<'a> {
        let mut settings = session.diagnostics.context.settings.clone();
        // MySQL looks at that only when the view is used.
        settings.sql_mode.only_full_group_by = false;
        Resolver {
            session,
            context: Context::new(settings),
            scope: Scope::of_view(session, view),
            enclosing: Vec::new(),
            only_exists: false,
        }
    }

    pub fn bind(&self, query: &Query) -> Result<Vec<ResultColumn>> {
        Ok(bind_query(query, &self.scope, &self.context)?.columns)
    }

    pub fn query(&mut self, query: &mut Query) -> Result<()> {
        self.nested(query, false)
    }

    fn nested(&mut self, query: &mut Query, only_exists: bool) -> Result<()> {
        let (depth, outer) = (self.enclosing.len(), self.only_exists);
        if let Some(with) = &mut query.with {
            for at in 0..with.tables.len() {
                let tables = with.tables[..at + usize::from(with.recursive)].to_vec();
                self.enclosing.push(With { tables, ..*with });
                self.query(&mut with.tables[at].query)?;
                self.enclosing.pop();
            }
            self.enclosing.push(with.clone());
        }
        self.only_exists = only_exists;
        self.body(&mut query.body, &mut query.order_by)?;
        self.enclosing.truncate(depth);
        self.only_exists = outer;
        Ok(())
    }

    fn body(&mut self, body: &mut QueryBody, order_by: &mut [OrderItem]) -> Result<()> {
        match body {
            QueryBody::Select(select) => return self.select(select, order_by),
            QueryBody::Nested(query) => self.query(query)?,
            QueryBody::Values(rows) => {
                rows.iter_mut()
                    .flatten()
                    .try_for_each(|value| self.expr(value, &[], &[]))?;
            }
            QueryBody::SetOperation(operation) => {
                self.body(&mut operation.first, &mut [])?;
                let mut rest = operation.rest.iter_mut();
                rest.try_for_each(|operand| self.body(&mut operand.body, &mut []))?;
            }
        }
        order_by
            .iter_mut()
            .try_for_each(|item| self.expr(&mut item.expr, &[], &[]))
    }

    fn select(&mut self, select: &mut Select, order_by: &mut [OrderItem]) -> Result<()> {
        select
            .from
            .iter_mut()
            .try_for_each(|table| self.table(table))?;
        let inputs = self.columns_of(None, &select.from).unwrap_or_default();
        for item in std::mem::take(&mut select.items) {
            let columns = match &item {
                SelectItem::Wildcard(table) if !self.only_exists => {
                    self.columns_of(table.clone(), &select.from)
                }
                _ => None,
            };
            match (columns, item) {
                (Some(columns), _) => select.items.extend(columns.iter().map(selected)),
                (None, SelectItem::Expr(mut item)) => {
                    self.expr(&mut item.expr, &inputs, &[])?;
                    select.items.push(SelectItem::Expr(item));
                }
                (None, wildcard) => select.items.push(wildcard),
            }
        }
        select
            .filter
            .iter_mut()
            .try_for_each(|filter| self.expr(filter, &inputs, &[]))?;
        let mut in_windows = select
            .windows
            .iter_mut()
            .flat_map(|it| it.window.exprs_mut());
        in_windows.try_for_each(|expr| self.expr(expr, &inputs, &[]))?;
        let keys = order_by.iter_mut().map(|item| &mut item.expr);
        let mut later = select
            .group_by
            .iter_mut()
            .chain(&mut select.having)
            .chain(keys);
        later.try_for_each(|expr| self.expr(expr, &inputs, &select.items))
    }

    fn table(&mut self, table: &mut TableRef) -> Result<()> {
        match table {
            TableRef::Named { name, .. } => {
                let mut ctes = self.enclosing.iter().flat_map(|with| &with.tables);
                if name.database.is_none() && !ctes.any(|cte| cte.name == name.name) {
                    name.database = self.session.current_database().map(ident);
                }
            }
            TableRef::File { .. } => {}
            TableRef::Json(table) => self.expr(&mut table.document, &[], &[])?,
            TableRef::Derived { query, .. } => self.query(query)?,
            TableRef::Join(join) => {
                self.table(&mut join.left)?;
                self.table(&mut join.right)?;
                if let JoinCondition::On(condition) = &mut join.condition {
                    let inputs = self.columns_of(None, &[join.left.clone(), join.right.clone()]);
                    self.expr(condition, &inputs.unwrap_or_default(), &[])?;
                }
            }
        }
        Ok(())
    }

    /// `items` are those whose names the clause may use in place of the names of `inputs`.
    fn expr(
        &mut self,
        expr: &mut Expr,
        inputs: &[ResultColumn],
        items: &[SelectItem],
    ) -> Result<()> {
        walk(expr, &mut |part| {
            if let ExprKind::Column(column) = &part.kind
                && column.table.is_none()
                && let Some(qualified) = qualified(&column.name.name, inputs, items)
            {
                part.kind = qualified;
            }
            if let ExprKind::Literal(Literal::String {
                bytes,
                charset: None,
            }) = &mut part.kind
            {
                *bytes = self
                    .context
                    .settings
                    .client_charset
                    .decode(bytes)
                    .into_owned();
            }
            let only_exists = matches!(part.kind, ExprKind::Exists(_));
            subquery(&mut part.kind).map_or(Ok(()), |query| self.nested(query, only_exists))
        })
    }

    /// Asks the binder what a wildcard alone would select.
    fn columns_of(&self, table: Option<TableName>, from: &[TableRef]) -> Option<Vec<ResultColumn>> {
        let select = Select {
            items: vec![SelectItem::Wildcard(table)],
            from: from.to_vec(),
            ..Select::default()
        };
        let enclose = |inner, with: &With| Query {
            with: Some(with.clone()),
            ..of_body(QueryBody::Nested(Box::new(inner)))
        };
        let probe = of_body(QueryBody::Select(Box::new(select)));
        self.bind(&self.enclosing.iter().rfold(probe, enclose)).ok()
    }
}

/// The one input of this name, unless an item has taken the name for something else.
fn qualified(column: &str, inputs: &[ResultColumn], items: &[SelectItem]) -> Option<ExprKind> {
    let mut found = inputs
        .iter()
        .filter(|input| name::same(&input.field.name, column));
    let qualified = reference(found.next()?);
    let is_rival = |item: &SelectItem| match item {
        SelectItem::Expr(item) => name::same(item.name(), column) && item.expr.kind != qualified,
        SelectItem::Wildcard(_) => true,
    };
    (found.next().is_none() && !items.iter().any(is_rival)).then_some(qualified)
}

fn reference(ResultColumn { field, origin }: &ResultColumn) -> ExprKind {
    let table = (!origin.alias.is_empty()).then(|| TableName {
        database: None,
        name: ident(&origin.alias),
    });
    let name = ident(&field.name);
    ExprKind::Column(Box::new(ColumnName { table, name }))
}

fn selected(column: &ResultColumn) -> SelectItem {
    let (kind, span) = (reference(column), Span::default());
    SelectItem::Expr(SelectExpr {
        expr: Expr { kind, span },
        alias: None,
        text: column.field.name.clone(),
    })
}

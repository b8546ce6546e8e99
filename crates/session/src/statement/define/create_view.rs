//! CREATE VIEW.

use std::collections::HashSet;
use std::sync::Arc;

use porpoise_functions::Context;
use porpoise_planner::{ResultColumn, View, bind_query};
use porpoise_storage::catalog::Entry;
use porpoise_syntax::ast::{
    ColumnName, CreateView, Expr, ExprKind, Ident, Query, QueryBody, Select, SelectExpr,
    SelectItem, TableName, TableRef, With,
};
use porpoise_types::{Code, Error, Result, Span};

use crate::Session;
use crate::scope::Scope;
use crate::statement::{name, query};

pub(super) fn run(session: &Session, create: &CreateView) -> Result<()> {
    let full_name = session.qualify(&create.name)?;
    let (database, view_name) = (&full_name.database, &full_name.name);
    session.lock(
        &full_name,
        porpoise_storage::store::LockMode::Exclusive,
        true,
    )?;
    name::check_table(view_name)?;
    let mut expander = Expander {
        scope: Scope::of_view(session, &full_name),
        context: &session.diagnostics.context,
        enclosing: Vec::new(),
    };
    let columns = expander.bind(&create.query)?;
    let mut view = View {
        query: create.query.clone(),
        columns: column_names(create, &columns)?,
        database: session.current_database.clone(),
    };
    expander.query(&mut view.query)?;

    let catalog = session.catalog();
    match catalog.schema(database)?.entries.get(&**view_name) {
        Some(_) if !create.or_replace => return Err(name::table_exists(view_name)),
        Some(Entry::Table(_)) => return Err(name::not_a_view(database, view_name)),
        _ => session
            .work()
            .put(&full_name, Some(Entry::View(Arc::new(view)))),
    };
    Ok(())
}

fn column_names(create: &CreateView, columns: &[ResultColumn]) -> Result<Vec<String>> {
    let names: Vec<String> = match create.columns.len() {
        0 => derived_names(&create.query.body, columns),
        count if count == columns.len() => create
            .columns
            .iter()
            .map(|column| column.name.clone())
            .collect(),
        _ => {
            let message = "In definition of view, derived table or common table expression, \
                           SELECT list and column names list have different column counts";
            return Err(Error::new(Code::VIEW_WRONG_LIST, message));
        }
    };
    name::check_columns(names.iter().map(String::as_str))?;
    Ok(names)
}

/// The query's own names, but with another wherever an expression's text will not do as one.
fn derived_names(body: &QueryBody, columns: &[ResultColumn]) -> Vec<String> {
    let texts: HashSet<&str> = first_items(body).iter().filter_map(unnamed_text).collect();
    let mut seen = HashSet::new();
    let derive = |(column, position): (&ResultColumn, usize)| match &column.field.name {
        name if !texts.contains(name.as_str()) => name.clone(),
        text if !name::is_valid(text) => format!("Name_exp_{position}"),
        text if !seen.insert(text.to_lowercase()) => format!("Name_exp_{text}"),
        text => text.clone(),
    };
    columns.iter().zip(1..).map(derive).collect()
}

fn first_items(body: &QueryBody) -> &[SelectItem] {
    match body {
        QueryBody::Select(select) => &select.items,
        QueryBody::SetOperation(operation) => first_items(&operation.first),
        QueryBody::Nested(query) => first_items(&query.body),
        QueryBody::Values(_) => &[],
    }
}

fn unnamed_text(item: &SelectItem) -> Option<&str> {
    let SelectItem::Expr(item) = item else {
        return None;
    };
    let is_named = item.alias.is_some() || matches!(item.expr.kind, ExprKind::Column(_));
    (!is_named).then_some(&item.text)
}

/// Replaces the wildcards that give a view its columns, so that it keeps those it was made with
/// when a table or a file gains more.
struct Expander<'a> {
    scope: Scope<'a>,
    context: &'a Context,
    /// The WITH clauses around the current query, outermost first.
    enclosing: Vec<With>,
}

impl Expander<'_> {
    fn bind(&self, query: &Query) -> Result<Vec<ResultColumn>> {
        Ok(bind_query(query, &self.scope, self.context)?.columns)
    }

    fn query(&mut self, query: &mut Query) -> Result<()> {
        let depth = self.enclosing.len();
        self.enclosing.extend(query.with.clone());
        self.body(&mut query.body)?;
        self.enclosing.truncate(depth);
        Ok(())
    }

    fn body(&mut self, body: &mut QueryBody) -> Result<()> {
        match body {
            QueryBody::Select(select) => self.select(select),
            QueryBody::Nested(query) => self.query(query),
            QueryBody::Values(_) => Ok(()),
            QueryBody::SetOperation(operation) => {
                self.body(&mut operation.first)?;
                let mut rest = operation.rest.iter_mut();
                rest.try_for_each(|operand| self.body(&mut operand.body))
            }
        }
    }

    fn select(&self, select: &mut Select) -> Result<()> {
        let qualify = matches!(select.from[..], [TableRef::Join(_)] | [_, _, ..]);
        for item in std::mem::take(&mut select.items) {
            if matches!(item, SelectItem::Wildcard(_)) {
                let columns = self.columns_of(item, &select.from)?.into_iter();
                select
                    .items
                    .extend(columns.map(|column| reference(column, qualify)));
            } else {
                select.items.push(item);
            }
        }
        Ok(())
    }

    /// Asks the binder what the wildcard alone would select.
    fn columns_of(&self, wildcard: SelectItem, from: &[TableRef]) -> Result<Vec<ResultColumn>> {
        let select = Select {
            items: vec![wildcard],
            from: from.to_vec(),
            ..Select::default()
        };
        let enclose = |inner, with: &With| Query {
            with: Some(with.clone()),
            ..query::of_body(QueryBody::Nested(Box::new(inner)))
        };
        let probe = query::of_body(QueryBody::Select(Box::new(select)));
        self.bind(&self.enclosing.iter().rfold(probe, enclose))
    }
}

fn reference(ResultColumn { field, origin }: ResultColumn, qualify: bool) -> SelectItem {
    let span = Span::default();
    let ident = |name| Ident { name, span };
    let table = (qualify && !origin.alias.is_empty()).then(|| TableName {
        database: None,
        name: ident(origin.alias),
    });
    let name = ident(field.name.clone());
    let kind = ExprKind::Column(Box::new(ColumnName { table, name }));
    SelectItem::Expr(SelectExpr {
        expr: Expr { kind, span },
        alias: None,
        text: field.name,
    })
}

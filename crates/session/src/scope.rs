//! A session as the binder sees it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use porpoise_exec::source::Source;
use porpoise_functions::Expr;
use porpoise_planner::{Catalog, Relation, Variable};
use porpoise_storage::catalog::{Entry, no_such_table};
use porpoise_storage::table::UniqueKey;
use porpoise_syntax::ast::FileTable;
use porpoise_types::{Code, DataType, Error, Result, Value};

use crate::variables::system_text;
use crate::{Session, VERSION};

pub(crate) struct Scope<'a> {
    session: &'a Session,
    /// The database and name of the view being defined, which may use neither itself nor variables.
    new_view: Option<(&'a str, &'a str)>,
    /// Every mention of a table in one statement reads the same snapshot.
    seen: RefCell<HashMap<(String, String), (Entry, Relation)>>,
}

impl<'a> Scope<'a> {
    pub fn new(session: &'a Session) -> Scope<'a> {
        Scope {
            session,
            new_view: None,
            seen: RefCell::default(),
        }
    }

    pub fn of_view(session: &'a Session, database: &'a str, name: &'a str) -> Scope<'a> {
        Scope {
            new_view: Some((database, name)),
            ..Scope::new(session)
        }
    }

    fn look_up(&self, database: &str, name: &str) -> Result<(Entry, Relation)> {
        if self.new_view == Some((database, name)) {
            return Err(no_such_table(database, name));
        }
        if database.eq_ignore_ascii_case("information_schema") {
            return Err(Error::unsupported("information_schema"));
        }
        let key = (database.to_owned(), name.to_owned());
        if let Some(found) = self.seen.borrow().get(&key) {
            return Ok(found.clone());
        }
        let entry = self
            .session
            .database
            .catalog()
            .read()
            .entry(database, name)?;
        let relation = match &entry {
            Entry::Table(table) => Relation::Table(table.snapshot()),
            Entry::View(view) => Relation::View(view.clone()),
        };
        let found = (entry, relation);
        self.seen.borrow_mut().insert(key, found.clone());
        Ok(found)
    }
}

impl Catalog for Scope<'_> {
    fn current_database(&self) -> Option<&str> {
        self.session.current_database()
    }

    fn relation(&self, database: &str, name: &str) -> Result<Relation> {
        Ok(self.look_up(database, name)?.1)
    }

    fn unique_keys(&self, database: &str, table: &str) -> Vec<Vec<usize>> {
        let Ok((Entry::Table(table), _)) = self.look_up(database, table) else {
            return Vec::new();
        };
        let columns = |key: &UniqueKey| key.parts.iter().map(|part| part.column).collect();
        table.definition().unique_keys.iter().map(columns).collect()
    }

    fn files(&self, files: &FileTable) -> Result<Arc<dyn Source>> {
        let control = &self.session.diagnostics.context.control;
        self.session.database.files().open(files, control)
    }

    fn variable(&self, variable: Variable<'_>) -> Result<Expr> {
        if self.new_view.is_some() {
            let message = "View's SELECT contains a variable or parameter";
            return Err(Error::new(Code::VIEW_SELECT_VARIABLE, message));
        }
        match variable {
            Variable::System(variable) => self.session.system.get(variable),
            Variable::User(name) => Ok(self.session.user.get(name)),
        }
    }

    fn session_value(&self, function: &str) -> Option<Expr> {
        let session = self.session;
        let unsigned = |value: u64| Expr::literal(Value::int(value), DataType::UNSIGNED_BIGINT);
        Some(match function {
            "connection_id" => unsigned(session.id().into()),
            "current_user" | "session_user" | "system_user" | "user" => {
                system_text(Some("root@localhost"))
            }
            "database" | "schema" => system_text(session.current_database()),
            "last_insert_id" => unsigned(session.last_insert_id),
            "row_count" => Expr::literal(Value::int(session.row_count), DataType::BIGINT),
            "version" => system_text(Some(VERSION)),
            _ => return None,
        })
    }
}

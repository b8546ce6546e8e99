//! One client's state.

use std::sync::Arc;

use porpoise_storage::catalog::Name;
use porpoise_storage::store::FIRST_DATABASE;
use porpoise_syntax::ast::{Show, Statement, TableName};
use porpoise_types::{Code, Error, Result, Settings};

use crate::diagnostics::Diagnostics;
use crate::found_rows::FoundRows;
use crate::transaction::TransactionState;
use crate::variables::{SystemVariables, UserVariables};
use crate::{Database, Monitor, Outcome, statement};

pub struct Session {
    pub(crate) database: Database,
    pub(crate) current_database: Option<String>,
    pub(crate) system: SystemVariables,
    pub(crate) user: UserVariables,
    pub(crate) transaction: TransactionState,
    /// Of the running statement, or else the last.
    pub(crate) diagnostics: Arc<Diagnostics>,
    pub(crate) last_insert_id: u64,
    /// What `ROW_COUNT()` gives.
    pub(crate) row_count: i64,
    pub(crate) found_rows: FoundRows,
    monitor: Monitor,
    id: u32,
}

impl Session {
    pub(crate) fn new(database: Database, id: u32) -> Session {
        let has_first = database.store().latest().schema(FIRST_DATABASE).is_ok();
        Session {
            transaction: TransactionState::new(database.store().clone()),
            database,
            current_database: has_first.then(|| FIRST_DATABASE.to_owned()),
            system: SystemVariables::default(),
            user: UserVariables::default(),
            diagnostics: Arc::default(),
            last_insert_id: 0,
            row_count: -1,
            found_rows: FoundRows::zero(),
            monitor: Monitor::default(),
            id,
        }
    }

    /// Runs a statement, or for a query starts it. A statement that fails changes no table.
    pub fn execute(&mut self, statement: &Statement) -> Result<Outcome> {
        self.absorb_effects();
        if matches!(statement, Statement::Show(Show::Warnings)) {
            // It keeps the last statement's diagnostics, but not its cancellation.
            self.monitor.follow(Arc::default());
        } else {
            let memory = self.database.engine().memory();
            let mut settings = self.system.settings();
            settings.sql_mode.strict &= !statement::says_ignore(statement);
            self.diagnostics = Arc::new(Diagnostics::new(settings, memory));
            self.monitor
                .follow(self.diagnostics.context.control.clone());
        }
        let mut outcome = statement::run(self, statement);
        if let Ok(Outcome::Done {
            last_insert_id: reported @ 0,
            ..
        }) = &mut outcome
        {
            *reported = self.absorb_effects().unwrap_or(0);
        }
        self.found_rows.note(statement);
        self.row_count = match outcome {
            Ok(Outcome::Done { affected_rows, .. }) => affected_rows.cast_signed(),
            _ => -1,
        };
        outcome.inspect_err(|error| self.diagnostics.fail(error))
    }

    /// Keeps what the last statement's expressions set, and gives the id if they set one. A query
    /// goes on setting things as long as its rows are read.
    pub(crate) fn absorb_effects(&mut self) -> Option<u64> {
        let context = &self.diagnostics.context;
        let effects = std::mem::take(&mut *context.effects.lock());
        self.user.absorb(effects.variables, &context.settings);
        self.last_insert_id = effects.last_insert_id.unwrap_or(self.last_insert_id);
        effects.last_insert_id
    }

    /// Counts an error that came before [`execute`](Self::execute), such as a syntax error, as
    /// the last statement's.
    pub fn record_error(&mut self, error: &Error) {
        self.absorb_effects();
        self.diagnostics = Arc::default();
        self.diagnostics.fail(error);
        self.row_count = -1;
    }

    /// Lets another thread watch or cancel this session's statements.
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// The settings under which the next statement would run.
    pub fn settings(&self) -> Settings {
        self.system.settings()
    }

    pub fn use_database(&mut self, name: &str) -> Result<()> {
        self.system.database_collation = self.catalog().schema(name)?.collation;
        self.current_database = Some(name.to_owned());
        Ok(())
    }

    pub fn current_database(&self) -> Option<&str> {
        self.current_database.as_deref()
    }

    /// What `CONNECTION_ID()` gives.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Complete once the last statement's rows have all been read.
    pub fn warning_count(&self) -> u64 {
        self.diagnostics.count()
    }

    /// What SHOW WARNINGS would list.
    pub fn warnings(&self) -> Vec<Error> {
        let conditions = self.diagnostics.conditions().into_iter();
        conditions.map(|(_, condition)| condition).collect()
    }

    pub fn autocommit(&self) -> bool {
        self.system.autocommit
    }

    pub(crate) fn require_database(&self) -> Result<&str> {
        let missing = || Error::new(Code::NO_DB, "No database selected");
        self.current_database().ok_or_else(missing)
    }

    pub(crate) fn qualify(&self, table: &TableName) -> Result<Name> {
        let database = match &table.database {
            Some(database) => &database.name,
            None => self.require_database()?,
        };
        Ok(Name::new(database, &table.name.name))
    }
}

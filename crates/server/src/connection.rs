//! The command phase: one client's session, and the answers to its commands.

use std::io;
use std::time::Duration;

use porpoise_session::{Database, MAX_ALLOWED_PACKET, Outcome, ResultSet, Session};
use porpoise_syntax::{Statements, parse, parse_in};
use porpoise_types::{Collation, Result};

use crate::protocol::reply::{self, Status};
use crate::protocol::{Channel, Command, Failure, Results, column};
use crate::{Config, login};

/// MySQL's default `wait_timeout`.
const IDLE_TIMEOUT: Duration = Duration::from_secs(8 * 60 * 60);

/// Talks to one client until it leaves or must be sent away.
pub fn serve(mut channel: Channel, id: u32, database: &Database, config: &Config) {
    channel.set_deadline(config.login_timeout);
    let ending = Connection::open(&mut channel, id, database, config).and_then(Connection::run);
    if let Err(Failure::Sql(error)) = ending {
        // The client may be gone already, and there is no one else to tell.
        let _ = channel.close_with(&error);
    }
}

struct Connection<'a> {
    channel: &'a mut Channel,
    database: &'a Database,
    session: Session,
    /// The number of the collation announced at login, to which a reset returns.
    collation: u8,
    allows_multiple_statements: bool,
}

impl<'a> Connection<'a> {
    fn open(
        channel: &'a mut Channel,
        id: u32,
        database: &'a Database,
        config: &Config,
    ) -> Result<Connection<'a>, Failure> {
        let client = login::authenticate(channel, id, &config.password)?;
        let collation = client.collation;
        let mut connection = Connection {
            channel,
            database,
            session: new_session(database, collation, client.database.as_deref())?,
            collation,
            allows_multiple_statements: client.allows_multiple_statements,
        };
        connection.acknowledge(Ok(()))?;
        Ok(connection)
    }

    fn run(mut self) -> Result<(), Failure> {
        loop {
            self.channel.begin_exchange();
            self.channel.set_deadline(IDLE_TIMEOUT);
            let packet = self.channel.receive(MAX_ALLOWED_PACKET)?;
            let result = match Command::parse(&packet) {
                Ok(Command::Quit) => return Ok(()),
                Ok(Command::Unanswered) => continue,
                Ok(Command::Query(sql)) => {
                    self.query(sql)?;
                    continue;
                }
                Ok(Command::UseDatabase(name)) => self.session.use_database(&name),
                Ok(Command::Ping) => Ok(()),
                Ok(Command::Reset) => self.reset(),
                Err(error) => Err(error),
            };
            self.acknowledge(result)?;
        }
    }

    fn reset(&mut self) -> Result<()> {
        let current = self.session.current_database();
        self.session = new_session(self.database, self.collation, current)?;
        Ok(())
    }

    /// Runs the statements of `sql` up to the first that fails.
    fn query(&mut self, sql: &[u8]) -> io::Result<()> {
        let mut statements = Statements::new(sql);
        if !statements.has_more() {
            return self.acknowledge(parse(sql).map(drop));
        }
        while let Some(mut statement) = statements.next_in(self.session.dialect()) {
            let more_results = statement.is_ok() && statements.has_more();
            if more_results && !self.allows_multiple_statements {
                statement = parse_in(self.session.dialect(), sql);
            }
            let outcome = statement
                .inspect_err(|error| self.session.record_error(error))
                .and_then(|statement| self.session.execute(&statement));
            let sent = outcome
                .map_err(Failure::from)
                .and_then(|outcome| self.send_outcome(outcome, more_results));
            match sent {
                Ok(()) => {}
                Err(Failure::Sql(error)) => return self.acknowledge(Err(error)),
                Err(Failure::Io(cause)) => return Err(cause),
            }
        }
        Ok(())
    }

    fn send_outcome(&mut self, outcome: Outcome, more_results: bool) -> Result<(), Failure> {
        match outcome {
            Outcome::Done {
                affected_rows,
                last_insert_id,
                info,
            } => {
                let status = self.status(more_results);
                self.channel
                    .send(|out| reply::ok(out, affected_rows, last_insert_id, status, &info))?;
            }
            Outcome::Rows(rows) => {
                self.send_columns(&rows, more_results)?;
                self.send_rows(rows)?;
                let status = self.status(more_results);
                self.channel.send(|out| reply::end(out, status))?;
            }
        }
        Ok(self.channel.flush()?)
    }

    fn send_columns(&mut self, rows: &ResultSet, more_results: bool) -> io::Result<()> {
        let (columns, results) = (rows.columns(), Results::of(rows.settings()));
        self.channel.send(|out| column::count(out, columns))?;
        for column in columns {
            self.channel
                .send(|out| column::definition(out, column, results))?;
        }
        let status = self.status(more_results);
        self.channel.send(|out| reply::end(out, status))
    }

    fn send_rows(&mut self, mut rows: ResultSet) -> Result<(), Failure> {
        while let Some(chunk) = rows.next_chunk()? {
            for row in 0..chunk.rows() {
                self.channel
                    .send(|out| reply::row(out, &chunk, row, rows.columns(), rows.settings()))?;
            }
        }
        Ok(())
    }

    /// Sends a bare OK, or the error.
    fn acknowledge(&mut self, result: Result<()>) -> io::Result<()> {
        let status = Status {
            warnings: 0,
            ..self.status(false)
        };
        let results = Results::of(&self.session.settings());
        self.channel.send(|out| match &result {
            Ok(()) => reply::ok(out, 0, 0, status, ""),
            Err(error) => reply::error(out, error, results),
        })
    }

    fn status(&self, more_results: bool) -> Status {
        Status {
            in_transaction: self.session.in_transaction(),
            autocommit: self.session.autocommit(),
            no_backslash_escapes: self.session.dialect().no_backslash_escapes,
            more_results,
            warnings: self.session.warning_count(),
        }
    }
}

fn new_session(database: &Database, collation: u8, name: Option<&str>) -> Result<Session> {
    let mut session = database.session();
    let collation = login::client_collation(collation)?;
    if collation != Collation::DEFAULT {
        let (charset, collation) = (collation.charset().name(), collation.name());
        let set_names = format!("SET NAMES '{charset}' COLLATE '{collation}'");
        session.execute(&parse(set_names.as_bytes())?)?;
    }
    if let Some(name) = name {
        session.use_database(name)?;
    }
    Ok(session)
}

//! The command phase: one client's session, and the answers to its commands.

use std::io;
use std::time::Duration;

use porpoise_session::{Database, MAX_ALLOWED_PACKET, Session};
use porpoise_syntax::{parse, parse_in};
use porpoise_types::{Collation, Result};

use crate::protocol::handshake::Response;
use crate::protocol::{Channel, Command, Failure, StatementCommand, binary, reply};
use crate::responder::Responder;
use crate::statements::Statements;
use crate::{Config, login};

/// MySQL's default `wait_timeout`.
const IDLE_TIMEOUT: Duration = Duration::from_secs(8 * 60 * 60);

/// Talks to one client until it leaves or must be sent away.
pub fn serve(mut channel: Channel, database: &Database, config: &Config) {
    channel.set_deadline(config.login_timeout);
    let ending = Connection::open(&mut channel, database, config).and_then(Connection::run);
    if let Err(Failure::Sql(error)) = ending {
        // The client may be gone already, and there is no one else to tell.
        let _ = channel.close_with(&error);
    }
}

struct Connection<'a> {
    channel: &'a mut Channel,
    config: &'a Config,
    session: Session,
    statements: Statements,
    /// What it announced at login, to which a reset returns.
    client: Response,
}

impl<'a> Connection<'a> {
    fn open(
        channel: &'a mut Channel,
        database: &Database,
        config: &'a Config,
    ) -> Result<Connection<'a>, Failure> {
        let session = database.session();
        let mut connection = Connection {
            client: login::authenticate(channel, session.id(), &config.password)?,
            channel,
            config,
            session,
            statements: Statements::default(),
        };
        connection.start_afresh()?;
        connection.respond().acknowledge(Ok(()))?;
        Ok(connection)
    }

    fn run(mut self) -> Result<(), Failure> {
        loop {
            self.channel.begin_exchange();
            self.channel.set_deadline(IDLE_TIMEOUT);
            let packet = self.channel.receive(MAX_ALLOWED_PACKET)?;
            match Command::parse(&packet) {
                Ok(Command::Quit) => return Ok(()),
                Ok(command) => self.obey(command)?,
                Err(error) => self.respond().acknowledge(Err(error))?,
            }
        }
    }

    fn obey(&mut self, command: Command<'_>) -> Result<(), Failure> {
        let result = match command {
            Command::Query(sql) => return Ok(self.query(sql)?),
            Command::OnStatement(id, command) => return Ok(self.on_statement(id, command)?),
            Command::Prepare(sql) => match self.statements.prepare(&mut self.session, sql) {
                Ok((id, prepared)) => return Ok(self.respond().prepared(id, &prepared)?),
                Err(error) => Err(error),
            },
            Command::AllowMultipleStatements(allowed) => {
                self.client.allows_multiple_statements = allowed;
                return Ok(self.respond().end()?);
            }
            Command::ChangeUser(packet) => Ok(self.change_user(packet)?),
            Command::UseDatabase(name) => self.session.use_database(&name),
            Command::Reset => self.reset(),
            Command::Ping | Command::Quit => Ok(()),
        };
        Ok(self.respond().acknowledge(result)?)
    }

    /// Runs the statements of `sql` up to the first that fails.
    fn query(&mut self, sql: &[u8]) -> io::Result<()> {
        let mut statements = porpoise_syntax::Statements::new(sql);
        if !statements.has_more() {
            return self.respond().acknowledge(parse(sql).map(drop));
        }
        while let Some(mut statement) = statements.next_in(self.session.dialect()) {
            let more_results = statement.is_ok() && statements.has_more();
            if more_results && !self.client.allows_multiple_statements {
                statement = parse_in(self.session.dialect(), sql);
            }
            let outcome = statement
                .inspect_err(|error| self.session.record_error(error))
                .and_then(|statement| self.session.execute(&statement));
            let responder = Responder {
                more_results,
                ..self.respond()
            };
            if !responder.outcome(outcome, reply::row)? {
                break;
            }
        }
        Ok(())
    }

    fn on_statement(&mut self, id: u32, command: StatementCommand<'_>) -> io::Result<()> {
        match command {
            StatementCommand::Execute(packet) => {
                let bound = self.statements.bind(id, packet, &self.session.settings());
                let outcome = bound.and_then(|it| self.session.execute_prepared(&it.0, &it.1));
                self.respond().outcome(outcome, binary::row)?;
            }
            StatementCommand::LongData(at, piece) => self.statements.add_long_data(id, at, piece),
            StatementCommand::Close => self.statements.close(id),
            StatementCommand::Reset => {
                let result = self.statements.reset(id);
                self.respond().acknowledge(result)?;
            }
            StatementCommand::Fetch => {
                let result = self.statements.fetch(id);
                self.respond().acknowledge(result)?;
            }
        }
        Ok(())
    }

    /// A failure ends the connection, as in MySQL.
    fn change_user(&mut self, packet: &[u8]) -> Result<(), Failure> {
        self.channel.set_deadline(self.config.login_timeout);
        self.client.change_user(packet)?;
        login::authenticate_again(self.channel, &self.client, &self.config.password)?;
        Ok(self.start_afresh()?)
    }

    fn reset(&mut self) -> Result<()> {
        self.client.database = self.session.current_database().map(str::to_owned);
        self.start_afresh()
    }

    fn start_afresh(&mut self) -> Result<()> {
        self.statements = Statements::default();
        self.session.reset();
        self.session.counts_found_rows = self.client.counts_found_rows;
        let collation = login::client_collation(self.client.collation)?;
        if collation != Collation::DEFAULT {
            let (charset, collation) = (collation.charset().name(), collation.name());
            let set_names = format!("SET NAMES '{charset}' COLLATE '{collation}'");
            self.session.execute(&parse(set_names.as_bytes())?)?;
        }
        let database = self.client.database.as_deref();
        database.map_or(Ok(()), |name| self.session.use_database(name))
    }

    fn respond(&mut self) -> Responder<'_> {
        Responder {
            channel: self.channel,
            session: &self.session,
            more_results: false,
        }
    }
}

//! Accepting clients, each onto a thread of its own.

use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use porpoise_session::{Database, STACK_BYTES};
use porpoise_types::{Code, Error};

use crate::auth::Password;
use crate::connection;
use crate::protocol::{Channel, reply};

/// How long to wait after a failed `accept`, as when the process is out of descriptors.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(50);

pub struct Config {
    /// The password of `root`, the only account.
    pub password: Password,
    /// Counts clients that have yet to log in.
    pub max_connections: usize,
    /// How long a client has for the whole login.
    pub login_timeout: Duration,
}

impl Config {
    /// MySQL's default limits.
    pub fn new(password: Password) -> Config {
        Config {
            password,
            max_connections: 151,
            login_timeout: Duration::from_secs(10),
        }
    }
}

pub struct Server {
    listener: TcpListener,
    database: Database,
    /// Each connection holds a clone for as long as it lasts, so the count of clones is theirs.
    config: Arc<Config>,
}

impl Server {
    pub fn bind(
        address: impl ToSocketAddrs,
        database: Database,
        config: Config,
    ) -> io::Result<Server> {
        Ok(Server {
            listener: TcpListener::bind(address)?,
            database,
            config: Arc::new(config),
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves clients until the process ends.
    pub fn run(self) -> ! {
        loop {
            let Ok((stream, _)) = self.listener.accept() else {
                thread::sleep(ACCEPT_BACKOFF);
                continue;
            };
            // A failure closes this client's socket and concerns no other.
            let _ = self.admit(stream);
        }
    }

    fn admit(&self, stream: TcpStream) -> io::Result<()> {
        let mut channel = Channel::new(stream)?;
        if Arc::strong_count(&self.config) > self.config.max_connections {
            let error = Error::new(Code::TOO_MANY_CONNECTIONS, "Too many connections");
            channel.send(|out| reply::error_as_greeting(out, &error))?;
            return channel.flush();
        }
        let (database, config) = (self.database.clone(), self.config.clone());
        thread::Builder::new()
            .name("connection".to_owned())
            .stack_size(STACK_BYTES)
            .spawn(move || connection::serve(channel, &database, &config))
            .map(drop)
    }
}

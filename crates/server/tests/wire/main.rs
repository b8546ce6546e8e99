//! The server, driven over loopback. Expected numbers are those that MySQL 8.4 sent.

mod client;
mod commands;
mod login;
mod metadata;
mod prepared;

use std::net::SocketAddr;
use std::thread;

use porpoise_server::{Config, Password, Server};
use porpoise_session::{Database, Options};

use client::{Client, ROOT};

fn config() -> Config {
    Config::new(Password::new(ROOT.password.as_bytes()))
}

/// Starts a server that lasts until the tests end.
fn start(config: Config) -> SocketAddr {
    let database = Database::open(Options::default()).unwrap();
    let server = Server::bind("127.0.0.1:0", database, config).unwrap();
    let address = server.address().unwrap();
    thread::spawn(|| server.run());
    address
}

/// A client of a server of its own.
fn root() -> Client {
    Client::log_in(start(config()), ROOT).unwrap()
}

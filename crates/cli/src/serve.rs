//! `porpoise serve`.

use std::convert::Infallible;
use std::env;
use std::io::{self, Write};

use porpoise_server::{Config, Password, Server, generate_password};
use porpoise_session::{Database, FileAccess};
use porpoise_types::{Code, Error, Result};

use crate::args::ServeArgs;

/// Returns only if the server cannot start.
pub fn run(args: ServeArgs) -> Result<Infallible> {
    let (host, port) = (args.host, args.port);
    let files = args.files.map_or(FileAccess::None, FileAccess::Under);
    let server = start(&host, port, args.database.open(files)?).map_err(|cause| {
        let message = format!("Can't listen on {host}, port {port}: {cause}");
        Error::new(Code::CANT_CREATE_SOCKET, message)
    })?;
    server.run()
}

fn start(host: &str, port: u16, database: Database) -> io::Result<Server> {
    let (password, notice) = match env::var_os("PORPOISE_PASSWORD") {
        Some(password) => (password.into_encoded_bytes(), String::new()),
        None => {
            let password = generate_password()?;
            let notice = format!("Generated password for root: {password}\n");
            (password.into_bytes(), notice)
        }
    };
    let config = Config::new(Password::new(&password));
    let server = Server::bind((host, port), database, config)?;
    writeln!(io::stdout(), "{notice}Listening on {}", server.address()?)?;
    Ok(server)
}

//! Starting `porpoise serve`. The protocol itself is tested in the server's crate.

use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use crate::process::Running;

fn serve(port: u16) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_porpoise"));
    command.args(["serve", "--port", &port.to_string()]);
    command.env_remove("PORPOISE_PASSWORD");
    command
}

/// Also gives the first line that the server prints.
fn start(command: &mut Command) -> (Running, String) {
    let mut server = Running::start(command.stdout(Stdio::piped()));
    let stdout = BufReader::new(server.0.stdout.as_mut().unwrap());
    let line = stdout.lines().next().unwrap().unwrap();
    (server, line)
}

#[test]
fn it_listens_on_loopback_at_the_address_it_prints() {
    let (_server, line) = start(serve(0).env("PORPOISE_PASSWORD", "secret"));
    let address = line.strip_prefix("Listening on ").unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    let mut greeting = [0; 20];
    TcpStream::connect(address)
        .unwrap()
        .read_exact(&mut greeting)
        .unwrap();
    assert_eq!(&greeting[5..], b"8.4.0-porpoise-");
}

#[test]
fn without_a_password_it_makes_a_new_one() {
    let [first, second] = [(); 2].map(|()| start(&mut serve(0)).1);
    let password = first.strip_prefix("Generated password for root: ").unwrap();
    assert_eq!(password.len(), 20);
    assert_ne!(first, second);
}

#[test]
fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let output = serve(port).output().unwrap();
    let expected = format!("ERROR 1081 (08S01): Can't listen on 127.0.0.1, port {port}: ");
    assert!(output.stderr.starts_with(expected.as_bytes()));
    assert_eq!((output.status.code(), output.stdout), (Some(1), Vec::new()));
}

//! A small client that shares no code with the server, and shows each packet as it came.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use sha2::{Digest, Sha256};

pub const MAX_FRAME: usize = 0xFF_FFFF;

pub struct Login {
    pub user: &'static str,
    pub password: &'static str,
    pub database: &'static str,
    pub plugin: &'static str,
    pub collation: u8,
    pub multiple_statements: bool,
    pub found_rows: bool,
}

pub const ROOT: Login = Login {
    user: "root",
    password: "secret",
    database: "",
    plugin: "caching_sha2_password",
    collation: 255,
    multiple_statements: false,
    found_rows: false,
};

/// An error's number.
pub type Reply<T> = Result<T, u16>;

#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    /// The type code, length, decimals, collation and flags of each column.
    pub columns: Vec<(u8, u32, u8, u16, u16)>,
    pub rows: Vec<Vec<Option<String>>>,
    pub affected_rows: usize,
    pub status: u16,
    pub warnings: u16,
}

impl Answer {
    pub fn value(&self) -> &str {
        self.rows[0][0].as_deref().unwrap()
    }
}

pub struct Client {
    pub stream: TcpStream,
    sequence: u8,
}

impl Client {
    pub fn connect(address: SocketAddr) -> Client {
        let stream = TcpStream::connect(address).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(120)))
            .unwrap();
        Client {
            stream,
            sequence: 0,
        }
    }

    pub fn log_in(address: SocketAddr, login: Login) -> Reply<Client> {
        let mut client = Client::connect(address);
        let greeting = client.receive()?;
        let version_end = greeting.iter().position(|&byte| byte == 0).unwrap();
        let rest = &greeting[version_end + 5..];
        let scramble = [&rest[..8], &rest[27..39]].concat();

        let capabilities = 0x8_8208
            | u32::from(login.found_rows) << 1
            | u32::from(login.multiple_statements) << 16;
        let answer = match login.plugin {
            "caching_sha2_password" => prove(login.password, &scramble),
            _ => vec![1; 20],
        };
        let mut response = capabilities.to_le_bytes().to_vec();
        response.extend([0, 0, 0, 1, login.collation]);
        response.extend([0; 23]);
        response.extend(
            login
                .user
                .bytes()
                .chain([0, answer.len() as u8])
                .chain(answer),
        );
        response.extend(format!("{}\0{}\0", login.database, login.plugin).bytes());
        client.send(&response);

        client.finish_login(login.password).map(|()| client)
    }

    pub fn finish_login(&mut self, password: &str) -> Reply<()> {
        let mut reply = self.receive()?;
        if let Some(scramble) = reply.strip_prefix(b"\xFEcaching_sha2_password\0") {
            self.send(&prove(password, &scramble[..20]));
            reply = self.receive()?;
        }
        if !password.is_empty() {
            assert_eq!(reply, [1, 3]);
            reply = self.receive()?;
        }
        assert_eq!(reply[0], 0);
        Ok(())
    }

    pub fn query(&mut self, sql: &str) -> Reply<Answer> {
        self.command(0x03, sql)
    }

    pub fn command(&mut self, command: u8, argument: impl AsRef<[u8]>) -> Reply<Answer> {
        self.begin(command, argument);
        self.answer()
    }

    pub fn begin(&mut self, command: u8, argument: impl AsRef<[u8]>) {
        self.sequence = 0;
        self.send(&[&[command], argument.as_ref()].concat());
    }

    pub fn answer(&mut self) -> Reply<Answer> {
        let mut answer = Answer::default();
        let first = self.receive()?;
        if let [0, rest @ ..] = first.as_slice() {
            let mut rest = rest;
            answer.affected_rows = take_length(&mut rest);
            take_length(&mut rest);
            (answer.status, answer.warnings) = (short(rest), short(&rest[2..]));
            return Ok(answer);
        }
        for _ in 0..take_length(&mut first.as_slice()) {
            let packet = self.receive()?;
            let tail = &packet[packet.len() - 12..];
            let length = u32::from_le_bytes(tail[2..6].try_into().unwrap());
            answer
                .columns
                .push((tail[6], length, tail[9], short(tail), short(&tail[7..])));
        }
        assert_eq!(self.receive()?[0], 0xFE);
        loop {
            let packet = self.receive()?;
            if packet[0] == 0xFE && packet.len() < 9 {
                (answer.warnings, answer.status) = (short(&packet[1..]), short(&packet[3..]));
                return Ok(answer);
            }
            let mut rest = packet.as_slice();
            answer.rows.push(
                answer
                    .columns
                    .iter()
                    .map(|_| take_cell(&mut rest))
                    .collect(),
            );
        }
    }

    pub fn send(&mut self, packet: &[u8]) {
        let closing = packet.len().is_multiple_of(MAX_FRAME).then_some(&[][..]);
        for frame in packet.chunks(MAX_FRAME).chain(closing) {
            let header = frame.len() as u32 | u32::from(self.sequence) << 24;
            self.stream
                .write_all(&[&header.to_le_bytes(), frame].concat())
                .unwrap();
            self.sequence = self.sequence.wrapping_add(1);
        }
    }

    pub fn receive(&mut self) -> Reply<Vec<u8>> {
        let mut packet = Vec::new();
        loop {
            let mut header = [0; 4];
            self.stream.read_exact(&mut header).unwrap();
            assert_eq!(header[3], self.sequence);
            self.sequence = self.sequence.wrapping_add(1);
            let mut frame = vec![0; u32::from_le_bytes(header) as usize & MAX_FRAME];
            self.stream.read_exact(&mut frame).unwrap();
            packet.extend_from_slice(&frame);
            if frame.len() < MAX_FRAME {
                break;
            }
        }
        match packet.as_slice() {
            [0xFF, error @ ..] => Err(short(error)),
            _ => Ok(packet),
        }
    }

    pub fn is_closed(&mut self) -> bool {
        matches!(self.stream.read(&mut [0]), Ok(0))
    }
}

fn prove(password: &str, scramble: &[u8]) -> Vec<u8> {
    if password.is_empty() {
        return Vec::new();
    }
    let hash = Sha256::digest(password);
    let mask = Sha256::digest([&Sha256::digest(hash), scramble].concat());
    hash.iter().zip(mask).map(|(a, b)| a ^ b).collect()
}

fn short(bytes: &[u8]) -> u16 {
    u16::from_le_bytes([bytes[0], bytes[1]])
}

fn take_length(rest: &mut &[u8]) -> usize {
    let bytes = match *rest.split_off_first().unwrap() {
        0xFC => 2,
        0xFD => 3,
        0xFE => 8,
        small => return small.into(),
    };
    let from_highest = rest.split_off(..bytes).unwrap().iter().rev();
    from_highest.fold(0, |value, &byte| value << 8 | usize::from(byte))
}

fn take_cell(rest: &mut &[u8]) -> Option<String> {
    if let [0xFB, after @ ..] = rest {
        *rest = after;
        return None;
    }
    let length = take_length(rest);
    Some(String::from_utf8(rest.split_off(..length).unwrap().to_vec()).unwrap())
}

//! Packets over a socket.
//!
//! A packet travels as frames, each with a three-byte length and a sequence number. A frame of
//! the greatest length means that another follows, even if that one is empty.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use porpoise_types::{Code, Error};

use super::{Failure, Results, reply};

const MAX_FRAME: usize = 0xFF_FFFF;
const BUFFER_BYTES: usize = 64 << 10;
/// MySQL's default `net_write_timeout`. A client that stops reading holds a query's memory.
const WRITE_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a refused client may go on sending.
const LINGER: Duration = Duration::from_secs(2);

pub struct Channel {
    reader: BufReader<TimedStream>,
    writer: BufWriter<TcpStream>,
    sequence: u8,
    /// Reused from one outgoing packet to the next.
    payload: Vec<u8>,
}

impl Channel {
    /// A channel that can send. It receives nothing until it has a deadline.
    pub fn new(stream: TcpStream) -> io::Result<Channel> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
        Ok(Channel {
            writer: BufWriter::with_capacity(BUFFER_BYTES, stream.try_clone()?),
            reader: BufReader::new(TimedStream {
                stream,
                deadline: Instant::now(),
            }),
            sequence: 0,
            payload: Vec::new(),
        })
    }

    pub fn peer(&self) -> io::Result<SocketAddr> {
        self.writer.get_ref().peer_addr()
    }

    /// Makes receiving fail once `timeout` has passed.
    pub fn set_deadline(&mut self, timeout: Duration) {
        self.reader.get_mut().deadline = Instant::now() + timeout;
    }

    /// Each command numbers its frames from zero.
    pub fn begin_exchange(&mut self) {
        self.sequence = 0;
        self.payload.clear();
        self.payload.shrink_to(BUFFER_BYTES);
    }

    /// Sends what is buffered, then waits for a packet of at most `limit` bytes.
    pub fn receive(&mut self, limit: usize) -> Result<Vec<u8>, Failure> {
        self.flush()?;
        let mut packet = Vec::new();
        loop {
            let length = self.receive_header()?;
            if packet.len() + length > limit {
                let message =
                    format!("Got a packet bigger than 'max_allowed_packet' bytes ({limit})");
                return Err(Error::new(Code::PACKET_TOO_LARGE, message).into());
            }
            // Memory grows with the bytes that arrive, not with the length that is claimed.
            let mut frame = self.reader.by_ref().take(length as u64);
            if frame.read_to_end(&mut packet)? < length {
                return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
            }
            if length < MAX_FRAME {
                return Ok(packet);
            }
        }
    }

    fn receive_header(&mut self) -> Result<usize, Failure> {
        let mut header = [0; 4];
        self.reader.read_exact(&mut header)?;
        let [low, middle, high, sequence] = header;
        let expected = std::mem::replace(&mut self.sequence, sequence.wrapping_add(1));
        if sequence != expected {
            return Err(Error::new(Code::PACKETS_OUT_OF_ORDER, "Got packets out of order").into());
        }
        Ok(u32::from_le_bytes([low, middle, high, 0]) as usize)
    }

    /// Buffers one packet: whatever `encode` appends.
    pub fn send(&mut self, encode: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        self.payload.clear();
        encode(&mut self.payload);
        self.send_payload()
    }

    fn send_payload(&mut self) -> io::Result<()> {
        let mut rest = self.payload.as_slice();
        loop {
            let (frame, after) = rest.split_at(rest.len().min(MAX_FRAME));
            let [low, middle, high, _] = (frame.len() as u32).to_le_bytes();
            self.writer.write_all(&[low, middle, high, self.sequence])?;
            self.writer.write_all(frame)?;
            self.sequence = self.sequence.wrapping_add(1);
            if frame.len() < MAX_FRAME {
                return Ok(());
            }
            rest = after;
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    /// Sends a last error. Closing with input unread would reset the connection and lose the
    /// error, so the input is discarded for a moment first.
    pub fn close_with(mut self, error: &Error) -> io::Result<()> {
        self.send(|out| reply::error(out, error, Results::default()))?;
        self.flush()?;
        self.writer.get_ref().shutdown(Shutdown::Write)?;
        self.set_deadline(LINGER);
        io::copy(&mut self.reader, &mut io::sink()).map(drop)
    }
}

/// A socket's own timeout starts over with each byte, so a slow sender would never meet it.
struct TimedStream {
    stream: TcpStream,
    deadline: Instant,
}

impl Read for TimedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(Some(left))?;
        self.stream.read(buffer)
    }
}

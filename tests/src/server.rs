//! A running `zoomloc serve`, and a client for it that speaks HTTP by hand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::Value;

/// It is killed when this is dropped.
pub struct Serving {
    child: Child,
    /// Its host and port.
    pub address: String,
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

impl Serving {
    /// Runs a `command` that listens on a port of the system's choice.
    pub fn start(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = notes
            .find_map(|line| Some(line.split_once("listening on http://")?.1.to_owned()))
            .unwrap();
        Self { child, address }
    }

    /// The status and the body of the answer to a `request`, such as `GET /ping`. The client half-closes.
    pub fn send(&self, request: &str, headers: &str, body: &[u8]) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let mut reply = Vec::new();
        let head = format!(
            "{request} HTTP/1.1\r\nHost: {}\r\n{headers}Content-Length: {}\r\n\r\n",
            self.address,
            body.len()
        );
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        stream.read_to_end(&mut reply).unwrap();
        let start = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
        (String::from_utf8_lossy(&reply[9..12]).parse().unwrap(), reply[start..].into())
    }

    /// The same with JSON both ways.
    pub fn ask(&self, request: &str, body: &Value) -> (u16, Value) {
        let (status, reply) = self.send(request, "", body.to_string().as_bytes());
        (status, serde_json::from_slice(&reply).unwrap_or_default())
    }

    /// Asks for `/v1/status` until it `is_ready`.
    pub fn wait(&self, is_ready: impl Fn(&Value) -> bool) -> Value {
        let look = |_| {
            std::thread::sleep(Duration::from_millis(50));
            Some(self.ask("GET /v1/status", &Value::Null).1).filter(&is_ready)
        };
        (0..6000).find_map(look).expect("it never got there")
    }

    /// Sends it SIGHUP.
    pub fn hang_up(&self) {
        assert!(
            Command::new("kill")
                .args(["-HUP", &self.child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }
}

use std::io::{self, BufRead, BufReader, Read};

use sha2::{Digest, Sha256};

/// The SHA-256 of `parts`, one after the other, in hexadecimal.
pub fn sha256(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    hex(parts.into_iter().fold(Sha256::new(), Digest::chain_update))
}

/// The SHA-256 of all that `reader` has left, in hexadecimal.
pub fn sha256_of(reader: impl Read) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 20, reader);
    let mut hash = Sha256::new();
    loop {
        let bytes = file.fill_buf()?;
        if bytes.is_empty() {
            return Ok(hex(hash));
        }
        hash.update(bytes);
        let read = bytes.len();
        file.consume(read);
    }
}

fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

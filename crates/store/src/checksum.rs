use std::io::{self, BufRead, BufReader, Read};

use sha2::{Digest, Sha256};

/// The SHA-256 of `parts`, one after the other, in hexadecimal.
pub fn sha256(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    hex(parts.into_iter().fold(Sha256::new(), Digest::chain_update))
}

/// A device's `name` as it may be stored and shown. ESPresense calls a phone by its identity key, with which anyone could
/// follow the phone, so a checksum takes the key's place.
pub fn without_identity_key(name: &str) -> std::borrow::Cow<'_, str> {
    match name.split_at_checked(4).filter(|(start, _)| start.eq_ignore_ascii_case("irk:")) {
        Some((_, key)) => format!("irk-{:.8}", sha256([key.to_lowercase()])).into(),
        None => name.into(),
    }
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

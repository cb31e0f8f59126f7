use std::collections::BTreeMap;
use std::io::Read;

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorView};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The version of the layout that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 3;
/// safetensors' own limit on the bytes of its header.
const LONGEST_HEADER: u64 = 100_000_000;
/// The one key of safetensors' metadata. Several would be written in no stable order.
const STAMP: &str = "zoomloc";
/// An entry that holds further entries, as the compressed file of an archive of those.
const DEFLATED: &str = "deflated";
/// Past its first 64 MB, that file is at most so many times as large.
const MOST_INFLATION: u64 = 20;

/// Why a file cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is some other kind of file.
    #[error("not a zoomloc {0}")]
    Foreign(&'static str),
    /// A later release wrote it.
    #[error(
        "written in format {0}, but this release reads up to format {FORMAT}\n  Upgrade zoomloc."
    )]
    Newer(u32),
    /// It was cut short or changed.
    #[error("the file is cut short or corrupt ({0})\n  Copy it again, or make it anew.")]
    Corrupt(String),
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Fails unless `holds`: the parts of an archive must agree about `what`.
    pub fn unless(holds: bool, what: &str) -> Result<(), Self> {
        holds.then_some(()).ok_or_else(|| Self::Corrupt(format!("inconsistent {what}")))
    }
}

/// A number that an archive can hold.
pub trait Element: bytemuck::Pod {
    /// Its name in safetensors.
    const DTYPE: Dtype;
}

impl Element for u8 {
    const DTYPE: Dtype = Dtype::U8;
}
impl Element for u32 {
    const DTYPE: Dtype = Dtype::U32;
}
impl Element for f32 {
    const DTYPE: Dtype = Dtype::F32;
}
impl Element for f64 {
    const DTYPE: Dtype = Dtype::F64;
}

#[derive(Serialize, Deserialize)]
struct Stamp {
    format: u32,
    #[serde(default)]
    kind: String,
    #[serde(default)]
    sha256: String,
}

/// Named, flat arrays of numbers, and named values as JSON.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Archive(BTreeMap<String, (Dtype, Vec<u8>)>);

impl Archive {
    /// Adds an array.
    pub fn put<T: Element>(&mut self, name: &str, values: &[T]) {
        self.0.insert(name.into(), (T::DTYPE, bytemuck::cast_slice(values).to_vec()));
    }

    /// Adds a value, as the bytes of its JSON.
    pub fn put_json(&mut self, name: &str, value: &impl Serialize) {
        self.put(name, &serde_json::to_vec(value).expect("stored values have text keys"));
    }

    /// Whether anything is called `name`.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The array called `name`.
    pub fn get<T: Element>(&self, name: &str) -> Result<Vec<T>, Error> {
        match self.0.get(name) {
            Some((dtype, bytes)) if *dtype == T::DTYPE => {
                Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
            }
            _ => Err(missing(name)),
        }
    }

    /// Removes the bytes called `name`, and hands them over without a copy.
    pub fn take(&mut self, name: &str) -> Result<Vec<u8>, Error> {
        self.0.remove(name).map(|(_, bytes)| bytes).ok_or_else(|| missing(name))
    }

    /// Removes the finite numbers called `name`, so that a large model is not in memory twice.
    pub fn take_finite(&mut self, name: &str) -> Result<Vec<f32>, Error> {
        let values: Vec<f32> = self.get(name)?;
        self.0.remove(name);
        Error::unless(values.iter().all(|value| value.is_finite()), name)?;
        Ok(values)
    }

    /// The array called `name`, which must be `len` finite numbers.
    pub fn get_finite(&self, name: &str, len: usize) -> Result<Vec<f32>, Error> {
        let values: Vec<f32> = self.get(name)?;
        Error::unless(values.len() == len && values.iter().all(|v| v.is_finite()), name)?;
        Ok(values)
    }

    /// The value called `name`.
    pub fn get_json<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        serde_json::from_slice(&self.get::<u8>(name)?)
            .map_err(|error| Error::Corrupt(format!("`{name}`: {error}")))
    }

    /// The file's content. `kind` says what it is, such as `model`.
    pub fn to_bytes(&self, kind: &str) -> Vec<u8> {
        self.to_bytes_in(FORMAT, kind)
    }

    /// The same, with each entry compressed that then takes at most this `share` of its size. Those take longer to open.
    pub fn to_small_bytes(&self, kind: &str, share: f64) -> Vec<u8> {
        let deflate = |bytes: &[u8]| {
            let mut deflated = Vec::new();
            let mut encoder = DeflateEncoder::new(bytes, Compression::best());
            encoder.read_to_end(&mut deflated).expect("memory can always be read");
            deflated
        };
        let shrinks = |(_, (_, bytes)): &(String, (Dtype, Vec<u8>))| {
            deflate(bytes).len() as f64 <= share * bytes.len() as f64
        };
        let (inner, outer) = self.0.clone().into_iter().partition(shrinks);
        let mut outer = Self(outer);
        outer.put(DEFLATED, &deflate(&Self(inner).to_bytes(kind)));
        outer.to_bytes(kind)
    }

    /// The same under the number of another `format`, for testing its reader.
    pub fn to_bytes_in(&self, format: u32, kind: &str) -> Vec<u8> {
        let stamp = Stamp { format, kind: kind.into(), sha256: self.checksum(format) };
        let stamp = serde_json::to_string(&stamp).expect("a stamp is plain data");
        let tensors = self.0.iter().map(|(name, (dtype, bytes))| {
            let shape = vec![bytes.len() * 8 / dtype.bitsize()];
            (name, TensorView::new(*dtype, shape, bytes).expect("the shape fits the bytes"))
        });
        safetensors::serialize(tensors, Some(FromIterator::from_iter([(STAMP.into(), stamp)])))
            .expect("the header is far below safetensors' limit")
    }

    /// Whether a file that begins with `start`, ten bytes or more, may be an archive.
    pub fn may_begin_with(start: &[u8]) -> bool {
        // safetensors has no magic number, only eight bytes of length and then JSON. No text has the zeros.
        start.get(4..10).is_some_and(|bytes| bytes == b"\0\0\0\0{\"")
    }

    /// Opens the content of a file of the given `kind`, in whichever format it has.
    pub fn from_bytes(bytes: &[u8], kind: &'static str) -> Result<Self, Error> {
        Self::read(bytes, kind).map(|(archive, _)| archive)
    }

    /// Reads a file of the given `kind`, checks its checksum, and gives it with the number of its
    /// format. Each array is read straight into its place, so the file is in memory once.
    pub fn read(file: impl Read, kind: &'static str) -> Result<(Self, u32), Error> {
        let (mut archive, format) = Self::read_entries(file, kind)?;
        if let Ok(deflated) = archive.take(DEFLATED) {
            let most = (MOST_INFLATION * deflated.len() as u64).max(64 << 20);
            let (inner, _) =
                Self::read_entries(DeflateDecoder::new(&deflated[..]).take(most), kind)?;
            archive.0.extend(inner.0);
        }
        Ok((archive, format))
    }

    fn read_entries(mut file: impl Read, kind: &'static str) -> Result<(Self, u32), Error> {
        let corrupt = |error: serde_json::Error| Error::Corrupt(error.to_string());
        let mut next = |count: u64| {
            // The length may be false, so little is reserved before the bytes have come.
            let mut bytes = Vec::with_capacity(count.min(1 << 26) as usize);
            (&mut file).take(count).read_to_end(&mut bytes).map(|_| bytes)
        };
        let start = next(10)?;
        let length = start.first_chunk().map(|&length| u64::from_le_bytes(length));
        let length = length
            .filter(|length| Self::may_begin_with(&start) && (2..=LONGEST_HEADER).contains(length));
        let header =
            [&start[start.len().min(8)..], &next(length.ok_or(Error::Foreign(kind))? - 2)?]
                .concat();
        let header: Metadata = serde_json::from_slice(&header).map_err(corrupt)?;
        let stamp = header.metadata().as_ref().and_then(|metadata| metadata.get(STAMP));
        let stamp: Stamp =
            serde_json::from_str(stamp.ok_or(Error::Foreign(kind))?).map_err(corrupt)?;
        if stamp.format > FORMAT {
            return Err(Error::Newer(stamp.format));
        }
        if stamp.kind != kind {
            return Err(Error::Foreign(kind));
        }
        let mut archive = Self::default();
        for name in header.offset_keys() {
            let info = header.info(&name).ok_or_else(|| missing(&name))?;
            let (start, end) = info.data_offsets;
            let bytes = next(end.saturating_sub(start) as u64)?;
            if start + bytes.len() != end {
                return Err(Error::Corrupt(format!("it ends within `{name}`")));
            }
            archive.0.insert(name, (info.dtype, bytes));
        }
        if stamp.format == 0
            || !next(1)?.is_empty()
            || archive.checksum(stamp.format) != stamp.sha256
        {
            return Err(Error::Corrupt("the checksum does not match".into()));
        }
        Ok((archive, stamp.format))
    }

    fn checksum(&self, format: u32) -> String {
        let line = |(name, (dtype, bytes)): (&String, &(Dtype, Vec<u8>))| {
            format!("{name} {dtype} {}\n", crate::sha256([bytes]))
        };
        // Formats 1 and 2 left their number out.
        let first = (format >= 3).then(|| format!("format {format}\n"));
        crate::sha256(first.into_iter().chain(self.0.iter().map(line)))
    }
}

fn missing(name: &str) -> Error {
    Error::Corrupt(format!("`{name}` is missing"))
}

//! The most that is read. Each is far above any survey we know of, and stops a runaway file early.

/// Scans in one file.
pub const SCANS: usize = 2_000_000;
/// Readings in one file.
pub const READINGS: usize = 100_000_000;
/// Columns in a table, and access points in a file.
pub const COLUMNS: usize = 100_000;
/// Bytes in a line, and in a scanner's whole output.
pub const LINE: usize = 8 << 20;
/// Lines in a row that hold no data.
pub const EMPTY_LINES: u64 = 2_000_000;
/// Bytes in a Parquet file.
pub const PARQUET: u64 = 2 << 30;
/// Bytes in a download.
pub const DOWNLOAD: u64 = 2 << 30;
/// Past its first 64 MB, how many times larger a gzip file may unpack.
pub const GZIP_RATIO: u64 = 300;

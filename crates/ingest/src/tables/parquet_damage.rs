//! polars trusts a Parquet file, so a damaged one could end the program.

use std::cell::Cell;
use std::io::Cursor;
use std::panic::{self, UnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use polars_buffer::Buffer;
use polars_parquet::parquet::metadata::{FileMetadata, RowGroupMetadata};
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::parquet::read::get_page_iterator;

/// Whether the pages of a column hold as many values as the file has rows. polars allocates what a
/// page's header asks for, and an allocation that fails cannot be caught.
pub(super) fn pages_add_up(bytes: &Buffer<u8>, metadata: &FileMetadata, column: &str) -> bool {
    let values = |group: &RowGroupMetadata| {
        let chunk = group.columns_under_root_iter(column)?.next()?;
        let pages = get_page_iterator(chunk, Cursor::new(bytes.clone()), Vec::new(), bytes.len());
        pages.ok()?.try_fold(0_usize, |sum, page| match page.ok()? {
            CompressedPage::Data(page) => sum.checked_add(page.num_values()),
            CompressedPage::Dict(_) => Some(sum),
        })
    };
    let rows = metadata.row_groups.iter().try_fold(0_usize, |sum, group| {
        sum.checked_add(values(group).filter(|&values| values == group.num_rows())?)
    });
    rows == Some(metadata.num_rows)
}

/// polars panics on some damaged files, on this thread or on one of its own. That is the file's
/// fault, so it is caught, and not reported as the program's.
pub(super) fn without_panic<T>(read: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    static READERS: AtomicUsize = AtomicUsize::new(0);
    static HOOK: Once = Once::new();
    thread_local!(static READING: Cell<bool> = const { Cell::new(false) });
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let in_polars = thread::current().name().is_some_and(|name| name.starts_with("polars"));
            if !(READING.get() || in_polars && READERS.load(SeqCst) > 0) {
                report(panic);
            }
        }));
    });
    READERS.fetch_add(1, SeqCst);
    READING.set(true);
    let outcome = panic::catch_unwind(read);
    READING.set(false);
    READERS.fetch_sub(1, SeqCst);
    outcome.ok()
}

//! Settings that an experiment's kind would not read.

use toml::{Table, Value};

use crate::design::Series;
use crate::kind::Kind;
use crate::tasks::Task;

/// Read by every kind.
const ALWAYS: [&str; 2] = ["data", "most_seeds"];

/// The dotted key of each value in `table`.
pub(crate) fn keys(table: &Table) -> Vec<String> {
    let of_entry = |(key, value): (&String, &Value)| match value {
        Value::Table(inner) => keys(inner).iter().map(|rest| format!("{key}.{rest}")).collect(),
        _ => vec![key.clone()],
    };
    table.iter().flat_map(of_entry).collect()
}

fn is_under(key: &str, table: &str) -> bool {
    key.strip_prefix(table).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Those of `keys` that none of the `series` reads.
pub(crate) fn unread(kind: &Kind, series: &[Series], keys: &[String]) -> Vec<String> {
    let tasks = series.iter().flat_map(|series| (kind.tasks)(&series.setup));
    let read: Vec<&str> = tasks
        .flat_map(|task| Task::reads(&task))
        .chain(kind.reads.iter().copied())
        .chain(ALWAYS)
        .collect();
    keys.iter().filter(|key| !read.iter().any(|table| is_under(key, table))).cloned().collect()
}

/// Fails if one of the `keys` is a setting of a method that none of the `series` runs. A series or a
/// sweep that sets it would put its name to another method's results. Returns the other unread keys.
pub(crate) fn refuse(
    kind: &Kind,
    series: &[Series],
    keys: &[String],
) -> Result<Vec<String>, String> {
    let unread = unread(kind, series, keys);
    match unread.iter().find(|key| is_under(key, "agent") || is_under(key, "locator")) {
        None => Ok(unread),
        Some(key) => Err(format!(
            "`{key}` would be ignored: the series `{}` of the kind `{}` does not read it\n  Remove it. To compare methods, set `locator.method` in each series of a `cdf` or a `suite`.",
            series[0].name, kind.name
        )),
    }
}

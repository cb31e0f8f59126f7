//! What a killed `zoomloc record` leaves at the end of a survey.

use store::Log;

use super::Dialect;
use crate::Error;

/// Fails unless the `lines` from an unfinished one on are all of its scan, of which the last may be torn. Others
/// were put there since, and must not be lost with it.
pub(crate) fn check_unfinished(lines: &[String], dialect: &Dialect) -> Result<(), Error> {
    let Some((first, rest)) = lines.split_first() else { return Ok(()) };
    let is_alike = |line: &String| {
        let restored = first.replacen(Log::UNFINISHED, line.get(..1)?, 1);
        let first = dialect.split(&restored).filter(|cells| cells.len() == dialect.width)?;
        // The rows of a scan differ in their access point and its strength alone.
        Some(
            dialect.split(line).into_iter().flatten().zip(first).filter(|(a, b)| a != b).count()
                <= 2,
        )
    };
    if first.starts_with(Log::UNFINISHED)
        && rest.iter().all(|line| line.is_empty() || is_alike(line) == Some(true))
    {
        return Ok(());
    }
    Err(Error::new(
        "the file was changed after `zoomloc record` left a scan unfinished",
        "Remove that scan's rows. The first has the control character 0x18.",
    ))
}

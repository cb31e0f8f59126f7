/// Why a site cannot do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What was given is wrong by itself.
    #[error("{0}")]
    Invalid(String),
    /// It would pass a limit on this many of something.
    #[error("More than {0} {1}, which is the limit")]
    TooMany(usize, String),
    /// It cannot be done as things stand.
    #[error("{0}")]
    Conflict(String),
    /// There is no such visit, floor, room or model.
    #[error("There is no such {0}")]
    NoSuch(&'static str),
    /// The folder cannot be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A model cannot be trained or opened.
    #[error(transparent)]
    Model(#[from] locator::Error),
}

use std::path::PathBuf;

/// Why a model cannot be trained, opened or asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] survey::setting::Invalid),
    /// A settings file cannot be read.
    #[error("{}", .0.to_string().trim_end())]
    Config(#[from] toml::de::Error),
    /// The survey cannot give a model that can be trusted.
    #[error("{0}")]
    Survey(String),
    /// A scan cannot be answered.
    #[error(transparent)]
    Runtime(#[from] runtime::Error),
    /// Scans do not fit the model.
    #[error(transparent)]
    Mismatch(#[from] survey::Mismatch),
    /// Anchors put the site nowhere.
    #[error(transparent)]
    Anchors(#[from] survey::BadAnchors),
    /// A network failed.
    #[error(transparent)]
    Network(#[from] nn::Error),
    /// The paper's agent failed.
    #[error(transparent)]
    Paper(#[from] agent::Error),
    /// The top-down search failed.
    #[error(transparent)]
    Zoom(#[from] zoom::Error),
    /// The bytes are not a whole model.
    #[error(transparent)]
    Stored(#[from] store::Error),
    /// A model file cannot be read or written.
    #[error("{}: {error}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: std::io::Error,
    },
    /// A model file's content is at fault.
    #[error("{}: {error}", path.display())]
    InFile {
        /// The file.
        path: PathBuf,
        /// The fault.
        error: Box<Error>,
    },
    /// The progress callback asked to stop.
    #[error("training was stopped")]
    Stopped,
}

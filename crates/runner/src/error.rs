use std::path::Path;

/// Why an experiment cannot be run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is at fault, or cannot be read or written.
    #[error("{file}: {}", cause.trim_end())]
    File {
        /// The file.
        file: String,
        /// The fault.
        cause: String,
    },
    /// Data cannot be read.
    #[error(transparent)]
    Data(#[from] ingest::Error),
    /// Surveys do not fit together.
    #[error(transparent)]
    Mismatch(#[from] survey::Mismatch),
    /// KNN failed.
    #[error(transparent)]
    Knn(#[from] knn_init::Error),
    /// A network failed.
    #[error(transparent)]
    Network(#[from] nn::Error),
    /// The paper's agent failed.
    #[error(transparent)]
    Agent(#[from] agent::Error),
    /// The top-down search failed.
    #[error(transparent)]
    Zoom(#[from] zoom::Error),
    /// A method failed.
    #[error(transparent)]
    Locator(#[from] locator::Error),
    /// A stored run is damaged.
    #[error(transparent)]
    Stored(#[from] store::Error),
    /// A figure cannot be saved.
    #[error(transparent)]
    Plot(#[from] plot::Error),
}

impl Error {
    pub(crate) fn in_file(file: impl AsRef<Path>, cause: impl ToString) -> Self {
        Self::File { file: file.as_ref().display().to_string(), cause: cause.to_string() }
    }
}

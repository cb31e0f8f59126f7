/// Why a model cannot be opened or asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A value of a query is out of range.
    #[error(transparent)]
    Setting(#[from] survey::setting::Invalid),
    /// A value of a scan is no signal strength.
    #[error(transparent)]
    Reading(#[from] survey::NotDbm),
    /// Values are no sample of motion.
    #[error(transparent)]
    Motion(#[from] survey::NotMotion),
    /// Scans do not fit the model.
    #[error(transparent)]
    Mismatch(#[from] survey::Mismatch),
    /// KNN failed.
    #[error(transparent)]
    Knn(#[from] knn_init::Error),
    /// The bytes are not a whole model.
    #[error(transparent)]
    Stored(#[from] store::Error),
    /// The model is of an earlier format.
    #[error(
        "this model is in format {0}\n  Open it with `zoomloc-locator` or Python, and save it again."
    )]
    Older(u32),
}

/// What a runner tells while it works.
#[derive(Debug)]
pub enum Event {
    /// Something for the user to know.
    Note(String),
    /// The share of the training that is done.
    Progress(f64),
    /// The latest figures of a run, in a line.
    Figures(String),
}

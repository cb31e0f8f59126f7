//! What a kind of experiment makes of its runs.

use plot::Figure;

use crate::claim::Claim;
use crate::table::Table;

pub(crate) struct Findings {
    pub figure: Figure,
    /// Further figures, each with its file's name and a paragraph.
    pub more_figures: Vec<(String, String, Figure)>,
    /// The name and content of the CSV file.
    pub numbers: (&'static str, Table),
    /// Tables for the report, each under a paragraph. They go into `table.tex` too.
    pub sections: Vec<(String, Table)>,
    pub claims: Vec<Claim>,
    /// What `check` compares.
    pub metrics: Vec<(String, f64)>,
}

impl Findings {
    /// Findings whose numbers go into `table.csv`.
    pub fn new(figure: Figure, numbers: Table) -> Self {
        Self {
            figure,
            more_figures: Vec::new(),
            numbers: ("table.csv", numbers),
            sections: Vec::new(),
            claims: Vec::new(),
            metrics: Vec::new(),
        }
    }
}

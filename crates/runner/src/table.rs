//! Tables, as Markdown, as LaTeX and as CSV.

/// Rows of text under a header.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table(Vec<Vec<String>>);

/// A row of cells from values of any kind.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

impl Table {
    pub fn new(header: Vec<String>) -> Self {
        Self(vec![header])
    }

    pub fn push(&mut self, row: Vec<String>) {
        self.0.push(row);
    }

    /// Adds a row, unless it is there already.
    pub fn push_new(&mut self, row: Vec<String>) {
        if !self.0.contains(&row) {
            self.push(row);
        }
    }

    pub fn has_rows(&self) -> bool {
        self.0.len() > 1
    }

    pub fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| {
            format!("| {} |\n", cells.iter().map(|cell| text(cell)).collect::<Vec<_>>().join(" | "))
        };
        let rule = format!("{}|\n", "|---".repeat(self.0[0].len()));
        [line(&self.0[0]), rule].into_iter().chain(self.0[1..].iter().map(line)).collect()
    }

    /// A `tabular` for the package booktabs, with columns of numbers to the right.
    pub fn latex(&self) -> String {
        let is_number =
            |cell: &str| cell.chars().all(|c| c.is_ascii_digit() || ".-–± ".contains(c));
        let align = |column: usize| {
            if self.0[1..].iter().all(|row| is_number(&row[column])) { 'r' } else { 'l' }
        };
        let line = |cells: &Vec<String>| {
            cells.iter().map(|cell| latex(cell)).collect::<Vec<_>>().join(" & ") + " \\\\\n"
        };
        format!(
            "\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
            (0..self.0[0].len()).map(align).collect::<String>(),
            line(&self.0[0]),
            self.0[1..].iter().map(line).collect::<String>()
        )
    }

    pub fn csv(&self) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        for row in &self.0 {
            csv.write_record(row.iter().map(|cell| store::spreadsheet_text(cell).into_owned()))?;
        }
        Ok(csv.into_inner()?)
    }
}

/// Text that Markdown shows as it is.
pub(crate) fn text(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('|', "\\|")
        .replace('<', "&lt;")
        .replace('[', "\\[")
        .replace(['\n', '\r'], " ")
}

/// Text that LaTeX shows as it is. The symbols that reports use become mathematics, which pdfLaTeX has.
fn latex(text: &str) -> String {
    let escaped = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After the `\\` that ends the row before, these would be read as its arguments.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        '−' => "$-$".into(),
        c if c.is_control() => " ".into(),
        'ο' => "$o$".into(),
        'α'..='ω' => {
            format!("$\\{}$", GREEK.split(' ').nth(c as usize - 'α' as usize).unwrap_or_default())
        }
        c => {
            SYMBOLS.iter().find(|symbol| symbol.0 == c).map_or(c.into(), |s| format!("$\\{}$", s.1))
        }
    };
    text.chars().map(escaped).collect()
}

/// In the order of Unicode.
const GREEK: &str = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau upsilon varphi chi psi omega";
const SYMBOLS: [(char, &str); 10] = [
    ('±', "pm"),
    ('÷', "div"),
    ('×', "times"),
    ('≤', "leq"),
    ('≥', "geq"),
    ('∞', "infty"),
    ('Γ', "Gamma"),
    ('Δ', "Delta"),
    ('Σ', "Sigma"),
    ('Ω', "Omega"),
];

/// A number for a CSV file.
pub(crate) fn number(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| format!("{value:.5}"))
}

/// The distinct `values`, in the order in which they first come.
pub(crate) fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    for value in values {
        if !all.contains(&value) {
            all.push(value);
        }
    }
    all
}

use std::path::{Path, PathBuf};

use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::render::render::Scene;

use crate::Panel;
use crate::panel::literal;

/// A figure's width in pixels, and the least that a panel gets. A PNG has twice as many.
const WIDTH: f64 = 960.0;
const NARROWEST: f64 = 380.0;

/// Why a figure cannot be saved.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: String,
}

/// Panels in rows, under one title and over one legend.
#[derive(Clone, Debug)]
pub struct Figure {
    title: String,
    columns: usize,
    panels: Vec<Panel>,
}

impl Figure {
    /// A figure with at most `columns` panels side by side.
    pub fn new(title: impl Into<String>, columns: usize, panels: Vec<Panel>) -> Self {
        Self { title: title.into(), columns: columns.min(panels.len()).max(1), panels }
    }

    /// The same figure under another title.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Fails unless `path` ends in `.svg` or `.png`. Ask before the work, not after.
    pub fn check_name(path: &Path) -> Result<(), Error> {
        let known = has_extension(path, "svg") || has_extension(path, "png");
        known.then_some(()).ok_or_else(|| Error {
            path: path.into(),
            cause: "a figure's name must end in .svg or .png".into(),
        })
    }

    /// Writes the figure, as SVG or PNG by the name of the file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let bytes = self.render(path)?;
        store::replace(path, &bytes)
            .map_err(|error| Error { path: path.into(), cause: error.to_string() })
    }

    /// What [`Self::save`] would write to `path`.
    pub fn render(&self, path: &Path) -> Result<Vec<u8>, Error> {
        Self::check_name(path)?;
        if has_extension(path, "svg") {
            return Ok(self.svg().into_bytes());
        }
        let png = RasterBackend::new().with_scale(2.0).render_scene(&self.scene());
        png.map_err(|cause| Error { path: path.into(), cause })
    }

    /// The figure as SVG.
    pub fn svg(&self) -> String {
        SvgBackend::new().render_scene(&self.scene())
    }

    fn scene(&self) -> Scene {
        let mut legend = Vec::new();
        for entry in self.panels.iter().flat_map(Panel::legend) {
            if legend.iter().all(|other: &kuva::prelude::LegendEntry| other.label != entry.label) {
                legend.push(entry);
            }
        }
        let width = (WIDTH / self.columns as f64).max(NARROWEST);
        let shape = |panel: &Panel| {
            panel
                .view
                .map_or(0.68, |view| (view.height() / view.width() * 0.8 + 0.15).clamp(0.45, 1.0))
        };
        let height =
            (width * self.panels.iter().map(shape).fold(0.0, f64::max)).clamp(290.0, 520.0);
        let (plots, layouts) = self.panels.iter().map(Panel::draw).unzip();
        let figure = kuva::prelude::Figure::new(
            self.panels.len().div_ceil(self.columns).max(1),
            self.columns,
        )
        .with_title(literal(&self.title))
        .with_title_size(16)
        .with_cell_size(width, height)
        .with_plots(plots)
        .with_layouts(layouts);
        if legend.is_empty() {
            figure
        } else {
            figure.with_shared_legend_entries(legend).with_shared_legend()
        }
        .render()
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

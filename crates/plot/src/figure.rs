use std::path::{Path, PathBuf};

use kuva::backend::svg::SvgBackend;
use kuva::render::render::Scene;
use survey::{Bounds, Plan};

use crate::panel::literal;
use crate::{Panel, convert, underlay};

/// A figure's width in pixels, and the least that a panel gets.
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
    plans: Vec<Plan>,
}

impl Figure {
    /// A figure with at most `columns` panels side by side.
    pub fn new(title: impl Into<String>, columns: usize, panels: Vec<Panel>) -> Self {
        Self {
            title: title.into(),
            columns: columns.min(panels.len()).max(1),
            panels,
            plans: Vec::new(),
        }
    }

    /// The same figure under another title.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The same figure with each map drawn on the plan of its floor.
    pub fn on_plans(self, plans: &[Plan]) -> Self {
        Self { plans: plans.into(), ..self }
    }

    /// The endings of the files that a figure can be saved as.
    pub const FORMATS: [&str; 3] = ["svg", "png", "pdf"];

    /// Fails unless `path` ends in one of the [`Self::FORMATS`]. Ask before the work, not after.
    pub fn check_name(path: &Path) -> Result<(), Error> {
        let known = Self::FORMATS.iter().any(|format| has_extension(path, format));
        known.then_some(()).ok_or_else(|| Error {
            path: path.into(),
            cause: "a figure's name must end in .svg, .png or .pdf".into(),
        })
    }

    /// Writes the figure, as SVG, PNG or PDF by the name of the file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        self.save_for(path, &store::Readers::default())
    }

    /// Like [`Self::save`], for a figure that shows private things: only `readers` may read it.
    pub fn save_for(&self, path: &Path, readers: &store::Readers) -> Result<(), Error> {
        let bytes = self.render(path)?;
        store::replace_for(path, readers, &bytes)
            .map_err(|error| Error { path: path.into(), cause: error.to_string() })
    }

    /// What [`Self::save`] would write to `path`.
    pub fn render(&self, path: &Path) -> Result<Vec<u8>, Error> {
        Self::check_name(path)?;
        let bytes = if has_extension(path, "png") {
            convert::png(&self.svg())
        } else if has_extension(path, "pdf") {
            convert::pdf(&self.svg())
        } else {
            Ok(self.svg().into_bytes())
        };
        bytes.map_err(|cause| Error { path: path.into(), cause: cause.to_string() })
    }

    /// The figure as SVG.
    pub fn svg(&self) -> String {
        let underlay = |panel: &Panel| panel.view.zip(Plan::of(&self.plans, panel.floor.as_ref()?));
        let underlays: Vec<_> = self.panels.iter().map(underlay).collect();
        underlay::svg(self.scene(&underlays), &underlays, |scene| {
            SvgBackend::new().render_scene(scene)
        })
    }

    fn scene(&self, underlays: &[Option<(Bounds, &Plan)>]) -> Scene {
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
        let (mut plots, layouts): (Vec<Vec<_>>, _) = self.panels.iter().map(Panel::draw).unzip();
        for ((number, plots), underlay) in (0..=u8::MAX).zip(&mut plots).zip(underlays) {
            plots.splice(0..0, underlay.map(|(view, _)| underlay::marker(number, view)));
        }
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

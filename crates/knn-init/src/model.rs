use std::borrow::Cow;
use std::num::NonZero;

#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::metric::Row;
use crate::tree::{self, Tree};
use crate::{
    Distance, Error, Index, Inverted, Neighbour, Neighbours, Point, Scan, Settings, Window,
};

/// Fewer rows than this are searched faster than a tree is walked.
const TREE_FROM_ROWS: usize = 2000;

/// A scan: a slice, array or vector of dBm with NaN for "not heard", or a sparse [`Scan`].
pub trait Fingerprint: Sync {
    /// The number of columns, for a dense row.
    fn width(&self) -> Option<usize>;
    /// The readings.
    fn scan(&self) -> Cow<'_, Scan>;
}

impl Fingerprint for Scan {
    fn width(&self) -> Option<usize> {
        None
    }

    fn scan(&self) -> Cow<'_, Scan> {
        Cow::Borrowed(self)
    }
}

impl<F: Fingerprint + ?Sized> Fingerprint for &F {
    fn width(&self) -> Option<usize> {
        F::width(self)
    }

    fn scan(&self) -> Cow<'_, Scan> {
        F::scan(self)
    }
}

macro_rules! dense {
    ($row:ty $(, $length:ident)?) => {
        impl<T: Into<f64> + Copy + Sync $(, const $length: usize)?> Fingerprint for $row {
            fn width(&self) -> Option<usize> {
                Some(self.len())
            }

            fn scan(&self) -> Cow<'_, Scan> {
                Cow::Owned((0..).zip(self.iter().map(|&dbm| dbm.into() as f32)).collect())
            }
        }
    };
}
dense!([T]);
dense!(Vec<T>);
dense!([T; N], N);

/// Training scans, indexed. [`Settings::fit`] makes one.
pub struct Model {
    settings: Settings,
    width: Option<usize>,
    rows: Vec<Row>,
    positions: Vec<Point>,
    inverted: Inverted,
    tree: Option<Tree>,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut model = f.debug_struct("Model");
        model
            .field("settings", &self.settings)
            .field("rows", &self.rows.len())
            .finish_non_exhaustive()
    }
}

impl Model {
    pub(crate) fn new<F: Fingerprint>(
        settings: Settings,
        scans: &[F],
        positions: Vec<Point>,
    ) -> Result<Self, Error> {
        if scans.len() != positions.len() {
            return Err(Error::Lengths { scans: scans.len(), positions: positions.len() });
        }
        if let Some(row) = positions.iter().position(|position| !position.is_finite()) {
            return Err(Error::Position(row));
        }
        let width = scans.first().and_then(F::width);
        let rows: Vec<Row> =
            scans.iter().map(|scan| scaled(&settings, width, scan)).collect::<Result<_, _>>()?;
        if rows.iter().all(Vec::is_empty) {
            return Err(Error::Empty);
        }
        let inverted = Inverted::new(&rows, settings.distance);
        let mut model = Self { settings, width, rows, positions, inverted, tree: None };
        let wants_tree = match settings.index {
            Index::Auto => settings.distance == Distance::Euclidean && model.is_dense(),
            index => index == Index::Tree,
        };
        model.tree = wants_tree.then(|| Tree::new(&model.rows)).flatten();
        Ok(model)
    }

    /// The index in use: [`Index::Tree`] or [`Index::Inverted`].
    pub fn index(&self) -> Index {
        if self.tree.is_some() { Index::Tree } else { Index::Inverted }
    }

    /// The position of `scan`, or `None` if it heard no known access point.
    pub fn locate<F: Fingerprint + ?Sized>(&self, scan: &F) -> Result<Option<Point>, Error> {
        Ok(self.neighbours(scan)?.map(|neighbours| neighbours.position()))
    }

    /// The window of `radius` around the position of `scan`.
    pub fn window<F: Fingerprint + ?Sized>(
        &self,
        scan: &F,
        radius: f64,
    ) -> Result<Option<Window>, Error> {
        survey::setting::positive("radius", radius)?;
        Ok(self.locate(scan)?.map(|centre| Window::new(centre, radius)))
    }

    /// The positions of many scans, found in parallel.
    #[cfg(feature = "parallel")]
    pub fn locate_all<F: Fingerprint>(&self, scans: &[F]) -> Result<Vec<Option<Point>>, Error> {
        scans.par_iter().map(|scan| self.locate(scan)).collect()
    }

    /// The k nearest training rows, or `None` if `scan` heard no known access point.
    pub fn neighbours<F: Fingerprint + ?Sized>(
        &self,
        scan: &F,
    ) -> Result<Option<Neighbours>, Error> {
        self.neighbours_except(scan, &[])
    }

    /// The same, as if the training `rows` of these numbers were not there.
    pub fn neighbours_except<F: Fingerprint + ?Sized>(
        &self,
        scan: &F,
        rows: &[usize],
    ) -> Result<Option<Neighbours>, Error> {
        let mut query = scaled(&self.settings, self.width, scan)?;
        query.retain(|&(ap, _)| self.inverted.knows(ap));
        Ok(self.search(&query, rows))
    }

    /// The readings of training row `number`, as a [`Neighbour`] names it.
    pub fn row(&self, number: usize) -> Scan {
        self.rows[number]
            .iter()
            .map(|&(ap, value)| (ap, self.settings.scale.invert(value)))
            .collect()
    }

    /// The position of each training row, from the rows other than itself.
    #[cfg(feature = "parallel")]
    pub fn leave_one_out(&self) -> Vec<Option<Point>> {
        let locate = |(row, query)| Some(self.search(query, &[row])?.position());
        self.rows.par_iter().enumerate().map(locate).collect()
    }

    fn search(&self, query: &Row, without: &[usize]) -> Option<Neighbours> {
        if query.is_empty() {
            return None;
        }
        let Settings { k, distance, weights, .. } = self.settings;
        let wanted = NonZero::new(k.saturating_add(without.len()).min(self.rows.len()))?;
        let candidates = match &self.tree {
            Some(tree) => tree.candidates(&self.rows, query, wanted),
            None => self.inverted.candidates(query, wanted.get()),
        };
        let measure = |row: usize| {
            let distance = distance.between(&self.rows[row], query);
            Neighbour { row, position: self.positions[row], distance }
        };
        let mut nearest: Vec<_> =
            candidates.into_iter().filter(|row| !without.contains(row)).map(measure).collect();
        nearest.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.row.cmp(&b.row)));
        nearest.truncate(k);
        (!nearest.is_empty()).then_some(Neighbours { nearest, weights })
    }

    /// Whether a tree will beat the inverted index, which gains only from the access points that a row
    /// does not hear. A tree gains only where 16 axes keep most of the distance between rows.
    fn is_dense(&self) -> bool {
        let readings: usize = self.rows.iter().map(Vec::len).sum();
        let heard = self.inverted.access_points();
        self.rows.len() >= TREE_FROM_ROWS
            && heard <= 2 * tree::AXES
            && 2 * readings >= self.rows.len() * heard
    }
}

fn scaled<F: Fingerprint + ?Sized>(
    settings: &Settings,
    width: Option<usize>,
    scan: &F,
) -> Result<Row, Error> {
    if let Some((expected, found)) = width.zip(scan.width()).filter(|(a, b)| a != b) {
        return Err(Error::Width { expected, found });
    }
    let scan = scan.scan();
    match scan.readings().iter().find(|reading| reading.dbm > 0.0) {
        Some(reading) => Err(Error::NotDbm { ap: reading.ap, value: reading.dbm }),
        None => {
            let heard = scan.readings().iter().filter(|reading| reading.strength() > 0.0);
            Ok(heard.map(|&reading| (reading.ap, settings.scale.apply(reading))).collect())
        }
    }
}
